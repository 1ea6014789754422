#include "engine/import/scorep_timers.h"

#include <string.h>

/* The first that a name begins with. */
static const struct {
    const char *words;
    Timer timer;
} constructs[] = {
    {"implicit barrier", {.bucket = BUCKET_region_wait}},
    {"ibarrier", {.bucket = BUCKET_region_wait}},
    {"barrier", {"barrier", .bucket = BUCKET_region_wait}},
    {"parallel", {.kind = "parallel"}},
    {"for", {.kind = "for"}},
    {"do", {.kind = "for"}},
    {"workshare", {.kind = "for"}},
    {"sections", {.kind = "sections"}},
    {"single", {.kind = "single"}},
    {"master", {"master", .is_held = true}},
    {"masked", {"master", .is_held = true}},
    {"critical", {"critical", .bucket = BUCKET_cross_thread_dep_wait}},
    {"ordered", {"ordered", .bucket = BUCKET_cross_thread_dep_wait}},
    {"atomic", {.kind = "atomic"}},
    {"create task", {"task", .bucket = BUCKET_region_ctrl, .is_uncounted = true}},
    {"taskwait", {"taskwait", .bucket = BUCKET_region_wait}},
    {"task untied", {.kind = "task"}},
    {"untied task", {.kind = "task"}},
    {"task ", {.kind = "task"}},
};

static Timer construct_timer(const ScorepRegion *region, const char *words)
{
    const char *place = strchr(words, '@'), *block = strstr(words, "sblock");
    if (block && (!place || block < place))
        return (Timer){.is_held = true};
    for (size_t i = 0; i < COUNT_OF(constructs); i++)
        if (starts_with(words, constructs[i].words) || (strcmp(words, "task") == 0 && i + 1 == COUNT_OF(constructs)))
            return constructs[i].timer;
    return (Timer){.kind = strcmp(region->role, "parallel") == 0 ? "parallel" : NULL};
}

const Timer *scorep_timer(CallTree *tree, const ScorepRegion *region, bool is_root)
{
    const char *file = *region->file && region->line ? region->file : NULL, *place = strrchr(region->name, '@');
    const bool is_directive = starts_with(region->name, "!$omp ");
    Timer timer = function_timer(tree, region->name, file, region->line);
    if (is_directive || strcmp(region->role, "parallel") == 0) {
        timer = construct_timer(region, region->name + (is_directive ? strlen("!$omp ") : 0));
        timer.file = file;
        timer.line = region->line;
        timer.identity = !file && place ? intern(tree->interner, place + 1) : NULL;
    } else if (strcmp(region->paradigm, "user") == 0 && timer_is(&timer, "function")) {
        timer.kind = "user";
        timer.name = region->name;
        timer.function = NULL;
    }
    /* Score-P has each task where it ran, and once more, with what it called, below this root. */
    timer.is_duplicate = is_root && strcmp(region->name, "TASKS") == 0;
    return add_timer(tree, timer);
}
