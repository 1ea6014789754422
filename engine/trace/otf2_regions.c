/* What the regions of Score-P, of EZTrace and of aslcheck itself stand for. Other tools are read like Score-P. */
#include <string.h>

#include "engine/import/own_trace.h"
#include "engine/import/scorep_timers.h"
#include "engine/trace/otf2.h"

static Usage usage_of_mpi(const char *name)
{
    static const char *const local[] = {"MPI_Reduce_local", "MPI_Alloc_mem", "MPI_Test_cancelled"};
    static const char *const tests[] = {"MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Win_test",
                                        "MPI_Request_get_status"};
    static const char *const blocking[] = {
        "Send",       "Ssend",         "Rsend",       "Recv",     "Wait",         "Probe",
        "Mprobe",     "Barrier",       "Bcast",       "All",      "Reduce",       "Gather",
        "Scatter",    "Scan",          "Exscan",      "Neighbor", "Win_",         "Comm_dup",
        "Comm_split", "Comm_create",   "Cart_create", "Cart_sub", "Graph_create", "Dist_graph_create",
        "Intercomm_", "Buffer_detach", "Finalize"};
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if (starts_with(name, local[i]) || memmem(name, strcspn(name, " "), "_init", strlen("_init")))
            return USAGE_MPI_LOCAL;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (starts_with(name, tests[i]))
            return USAGE_MPI_TEST;
    for (size_t i = 0; i < COUNT_OF(blocking); i++)
        if (starts_with(name, "MPI_") && starts_with(name + strlen("MPI_"), blocking[i]))
            return USAGE_MPI_BLOCKING;
    return USAGE_MPI_LOCAL;
}

static Usage usage_of_timer(const Timer *timer)
{
    if (timer_is(timer, "mpi"))
        return usage_of_mpi(timer->name);
    if (timer->bucket == BUCKET_region_wait && (!timer->kind || timer->is_uncounted || timer_is(timer, "barrier")))
        return USAGE_BARRIER;
    if (timer->bucket == BUCKET_cross_thread_dep_wait)
        return timer_is(timer, "lock") ? USAGE_LOCK : USAGE_MUTEX;
    if (timer->bucket == BUCKET_region_ctrl)
        return USAGE_CREATION;
    if (timer->is_held && !timer->kind)
        return USAGE_BLOCK;
    return timer->kind && (starts_with(timer->kind, "parallel") || timer_is(timer, "teams")) ? USAGE_TEAM : USAGE_OTHER;
}

/* A barrier and a creation are parts of the construct whose fingerprint they have. */
static Timer own_timer(CallTree *tree, const RegionDefinition *definition)
{
    const size_t length = strcspn(definition->description, TRACE_KIND_SEPARATOR);
    const char *function = definition->description + length + (definition->description[length] != '\0');
    Timer timer = {intern_bytes(tree->interner, definition->description, length),
                   definition->name,
                   definition->canonical_name,
                   *definition->file ? definition->file : NULL,
                   *function ? intern(tree->interner, function) : NULL,
                   definition->line,
                   .fingerprint = definition->canonical_name};
    const bool is_part =
        definition->role == OTF2_REGION_ROLE_IMPLICIT_BARRIER || definition->role == OTF2_REGION_ROLE_TASK_CREATE;
    if (definition->role == OTF2_REGION_ROLE_CRITICAL_SBLOCK || definition->role == OTF2_REGION_ROLE_SINGLE_SBLOCK)
        return (Timer){.is_held = true};
    if (is_part && strstr(timer.name, " of "))
        timer.name = intern(tree->interner, strstr(timer.name, " of ") + strlen(" of "));
    timer.is_uncounted = is_part;
    timer.is_held = !is_part && timer_is(&timer, "master");
    if (is_part)
        timer.bucket = definition->role == OTF2_REGION_ROLE_TASK_CREATE ? BUCKET_region_ctrl : BUCKET_region_wait;
    else if (definition->role == OTF2_REGION_ROLE_TASK_WAIT)
        timer.bucket = BUCKET_region_wait;
    else if (timer_is(&timer, "critical") || timer_is(&timer, "ordered") || timer_is(&timer, "atomic") ||
             timer_is(&timer, "lock"))
        timer.bucket = BUCKET_cross_thread_dep_wait;
    else if (timer_is(&timer, "mpi"))
        timer.bucket = BUCKET_mpi;
    else if (timer_is(&timer, "wait") || timer_is(&timer, "join"))
        timer.bucket = BUCKET_sleeping;
    return timer;
}

/* Its OpenMP regions have no places, so all constructs of a kind are one. */
static TraceRegion eztrace_region(CallTree *tree, const char *name)
{
    const bool is_openmp = starts_with(name, "OpenMP ");
    const char *words = is_openmp ? intern_lowercase(tree->interner, name + strlen("OpenMP ")) : "";
    if (strcmp(name, "Working") == 0 || starts_with(name, "EZTrace ") || starts_with(name, "pthread_create"))
        return (TraceRegion){NULL, USAGE_IGNORED};
    if (strcmp(words, "implicit task") == 0)
        return (TraceRegion){add_timer(tree, (Timer){"parallel", .name = "OpenMP parallel"}), USAGE_IMPLICIT_TASK};
    if (strcmp(words, "acquire mutex") == 0)
        return (TraceRegion){add_timer(tree, (Timer){"critical", name, .bucket = BUCKET_cross_thread_dep_wait}),
                             USAGE_LOCK};
    if (strcmp(words, "critical") == 0) /* it spans the block too */
        return (TraceRegion){add_timer(tree, (Timer){"user", .name = name, .identity = name}), USAGE_OTHER};
    const char *directive = intern_format(tree->interner, "!$omp %s", strcmp(words, "loop") == 0 ? "for" : words);
    Timer timer = *scorep_timer(tree, &(ScorepRegion){is_openmp ? directive : name, "", "", "", 0}, false);
    timer.name = timer.name ? timer.name : name;
    return (TraceRegion){add_timer(tree, timer), usage_of_timer(&timer)};
}

TraceRegion interpret_region(CallTree *tree, const RegionDefinition *definition, TraceWriter writer)
{
    if (writer == WRITER_EZTRACE)
        return eztrace_region(tree, definition->name);
    const ScorepRegion region = {definition->name, definition->paradigm == OTF2_PARADIGM_USER ? "user" : "",
                                 definition->role == OTF2_REGION_ROLE_PARALLEL ? "parallel" : "", definition->file,
                                 definition->line};
    const Timer *timer =
        writer == WRITER_ASLCHECK ? add_timer(tree, own_timer(tree, definition)) : scorep_timer(tree, &region, false);
    return (TraceRegion){timer, usage_of_timer(timer)};
}
