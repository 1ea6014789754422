#include "engine/import/tau/timers.h"

#include <string.h>

#include "base/number.h"

typedef struct {
    const char *words;
    Timer timer;
} Meaning;

/* OPARI's, as in "parallelfor (barrier enter/exit)". The first that fits counts. */
static const Meaning OPARI_KINDS[] = {
    {"parallelfor", {.kind = "parallel for"}},
    {"paralleldo", {.kind = "parallel for"}},
    {"parallelworkshare", {.kind = "parallel for"}},
    {"parallelsections", {.kind = "parallel sections"}},
    {"parallel", {.kind = "parallel"}},
    {"for", {.kind = "for"}},
    {"do", {.kind = "for"}},
    {"workshare", {.kind = "for"}},
    {"section", {.kind = "sections"}},
    {"single", {.kind = "single"}},
    {"master", {.kind = "master"}},
    {"critical", {.kind = "critical"}},
    {"ordered", {.kind = "ordered"}},
    {"atomic", {.kind = "atomic"}},
    {"barrier", {.kind = "barrier"}},
    {"taskwait", {.kind = "taskwait"}},
    {"task", {.kind = "task"}},
    {"untied", {.kind = "task"}},
    {"", {0}},
};
static const Meaning OPARI_PARTS[] = {
    {"barrier enter", {.bucket = BUCKET_region_wait}},
    {"taskwait", {.bucket = BUCKET_region_wait}},
    {"critical enter", {.bucket = BUCKET_cross_thread_dep_wait}},
    {"ordered enter", {.bucket = BUCKET_cross_thread_dep_wait}},
    {"critical begin", {.is_held = true, .is_uncounted = true}},
    {"ordered begin", {.is_held = true, .is_uncounted = true}},
    {"single begin", {.is_held = true, .is_uncounted = true}},
    {"master begin", {.is_held = true}},
    {"section begin", {.is_uncounted = true}},
    {"parallel fork", {.bucket = BUCKET_region_ctrl, .is_uncounted = true}},
    {"task create", {.bucket = BUCKET_region_ctrl, .is_uncounted = true}},
    {"untied task create", {.bucket = BUCKET_region_ctrl, .is_uncounted = true}},
    {"", {0}},
};
/* After "OpenMP_". What TAU calls an implicit task is a worker's part of a parallel region. */
static const Meaning OMPT_TIMERS[] = {
    {"Parallel_Region", {.kind = "parallel"}},
    {"Work_Loop", {.kind = "for"}},
    {"Loop", {.kind = "for"}},
    {"Work_Workshare", {.kind = "for"}},
    {"Work_Sections", {.kind = "sections"}},
    {"Work_Single_Executor", {"single", .is_held = true}},
    {"Work_Single", {.kind = "single"}},
    {"Master", {"master", .is_held = true}},
    {"Masked", {"master", .is_held = true}},
    {"Sync_Region_Taskwait", {"taskwait", .bucket = BUCKET_region_wait}},
    {"Sync_Region_Barrier", {"barrier", .bucket = BUCKET_region_wait}},
    {"Mutex_Waiting_Critical", {"critical", .bucket = BUCKET_cross_thread_dep_wait}},
    {"Mutex_Waiting_Ordered", {"ordered", .bucket = BUCKET_cross_thread_dep_wait}},
    {"Mutex_Waiting_Lock", {"lock", .bucket = BUCKET_cross_thread_dep_wait}},
    {"Mutex_Waiting_Nest_Lock", {"lock", .bucket = BUCKET_cross_thread_dep_wait}},
    {"Task ", {.kind = "task"}},
    {"Thread_Type", {.is_thread = true}},
    {"Idle", {.is_thread = true}},
    {"", {0}},
};

static Timer meaning_of(const Meaning *meanings, const char *words)
{
    while (strncasecmp(words, meanings->words, strlen(meanings->words)) != 0)
        meanings++;
    return meanings->timer;
}

/* As in "name [{file} {line,column}-{line,column}]". Gives the name. */
static const char *split_place(CallTree *tree, const char *text, Timer *place)
{
    const char *start = strstr(text, "[{"), *end = start ? strstr(start, "} {") : NULL;
    size_t length = end ? (size_t)(start - text) : strlen(text);
    place->line = end ? scan_line_number(end + strlen("} {")) : 0;
    place->file = place->line ? intern_bytes(tree->interner, start + 2, (size_t)(end - start - 2)) : NULL;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    length -= length > 3 && strncmp(text + length - 3, ") C", 3) == 0 ? strlen(" C") : 0;
    return intern_bytes(tree->interner, text, length);
}

static TauTimer opari_timer(CallTree *tree, const char *name, const char *location)
{
    const char *bracket = strchr(name, '('), *part = location && bracket && bracket < location ? bracket + 1 : name;
    const char *lines = location ? strrchr(location, '<') : NULL, *file = location ? strstr(location, "file:") : NULL;
    Timer timer = meaning_of(OPARI_PARTS, part);
    timer.kind = meaning_of(OPARI_KINDS, name).kind;
    if (file && lines && lines > file + strlen("file:")) {
        timer.file = intern_bytes(tree->interner, file + strlen("file:"), (size_t)(lines - file) - strlen("file:") - 1);
        timer.line = scan_line_number(lines + 1);
    }
    const bool is_parallel = timer.kind && starts_with(timer.kind, "parallel");
    timer.is_uncounted |= part != name && (is_parallel ? !starts_with(part, "parallel begin")
                                                       : starts_with(part, "barrier") && !timer_is(&timer, "barrier"));
    return (TauTimer){add_timer(tree, timer), location ? TAU_OPARI : TAU_GENERIC,
                      .opens_team = starts_with(part, "parallel fork")};
}

static TauTimer ompt_timer(CallTree *tree, const char *name, Timer place)
{
    const char *words = name + strlen("OpenMP_"), *blank = strchr(words, ' ');
    Timer timer = meaning_of(OMPT_TIMERS, words);
    timer.file = place.file;
    timer.line = place.line;
    if (blank && !place.file)
        timer.identity = intern(tree->interner, blank + 1);
    else if (blank && !strstr(blank, "omp_outlined") && !strstr(blank, "_omp_fn"))
        timer.function = function_timer(tree, blank + 1, NULL, 0).name;
    const bool may_close = timer_is(&timer, "barrier") && !strcasestr(words, "Explicit");
    return (TauTimer){add_timer(tree, timer), may_close ? TAU_OMPT_BARRIER : TAU_OMPT,
                      .opens_team = timer_is(&timer, "parallel")};
}

TauTimer tau_timer(CallTree *tree, const char *name)
{
    const char *location = strstr(name, "[OpenMP location:");
    if (location || (ends_with_ignoring_case(name, "[OpenMP]") && !starts_with(name, "omp_")))
        return opari_timer(tree, name, location);
    Timer place = {0};
    name = split_place(tree, name, &place);
    if (starts_with(name, "OpenMP_"))
        return ompt_timer(tree, name, place);
    if (starts_with(name, "omp_"))
        name = intern_bytes(tree->interner, name, strcspn(name, " "));
    Timer timer = function_timer(tree, name, place.file, place.line);
    timer.is_thread = strcmp(name, ".TAU application") == 0 || starts_with(name, "[PTHREAD]");
    return (TauTimer){.timer = add_timer(tree, timer)};
}

/* OMPT's barrier is beside its loop, often on another line. It takes the nearest construct that ran as often. */
static void close_construct(TauTimer *barrier, TauTimerList timers)
{
    enum { FARTHEST_LINES = 40 };
    Timer *own = barrier->timer;
    const Timer *closed = NULL;
    int nearest = FARTHEST_LINES + 1;
    EACH (other, timers) {
        const Timer *timer = (*other)->timer;
        const bool is_worksharing = timer_is(timer, "for") || timer_is(timer, "sections");
        const int distance = abs(timer->line - own->line);
        if ((*other)->source != TAU_OMPT || timer->file != own->file || timer->identity != own->identity)
            continue;
        if ((*other)->opens_team ? distance == 0 && nearest > 0
                                 : distance < nearest && ((is_worksharing && (*other)->nr_calls == barrier->nr_calls) ||
                                                          (timer_is(timer, "single") && distance <= 2))) {
            closed = timer;
            nearest = distance;
        }
    }
    if (closed)
        *own = (Timer){closed->kind,
                       NULL,
                       closed->identity,
                       closed->file,
                       closed->function,
                       closed->line,
                       BUCKET_region_wait,
                       .is_uncounted = true,
                       .is_beside = !timer_is(closed, "parallel")};
    else
        own->has_uncertain_end = true;
}

void tau_relate_timers(CallTree *tree, TauTimerList timers)
{
    TauTimerList of_ompt = {0};
    bool has_places = false, has_opari = false, has_locks = false, is_throttled = false;
    EACH (timer, timers) {
        has_places |= (*timer)->source == TAU_OPARI;
        has_opari |= (*timer)->source == TAU_OPARI || (*timer)->source == TAU_GENERIC;
        has_locks |= (*timer)->timer->bucket == BUCKET_cross_thread_dep_wait;
        is_throttled |= (*timer)->timer->is_throttled;
        if ((*timer)->source == TAU_OMPT)
            PUSH_IN(&tree->arena, of_ompt, *timer);
    }
    EACH (timer, timers) {
        if ((*timer)->source == TAU_GENERIC && has_places)
            *(*timer)->timer = (Timer){0};
        if ((*timer)->source == TAU_OMPT_BARRIER)
            close_construct(*timer, of_ompt);
    }
    tree->is_measured[BUCKET_cross_thread_dep_wait] = has_opari || !of_ompt.count;
    if (of_ompt.count && !has_opari && !has_locks)
        PUSH_IN(&tree->arena, tree->remarks,
                "TAU has no timers for locks and critical sections here, so waiting for one counts as work, and may "
                "appear as imbalance.");
    if (is_throttled)
        PUSH_IN(&tree->arena, tree->remarks,
                "TAU has throttled some timers. Their figures are lower bounds, and the rest is their callers' time.");
}
