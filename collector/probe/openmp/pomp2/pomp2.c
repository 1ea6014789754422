/*
 * The front end for programs that OPARI2 has instrumented. It needs nothing of the runtime but its public routines, so
 * it also serves static executables (linked_in.c). Each function has a twin under Fortran's name.
 */
#include <string.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/front_ends.h"
#include "collector/probe/openmp/pomp2/description.h"
#include "collector/probe/openmp/runtime.h"
#include "collector/probe/user/annotations.h"

enum { NR_FORKS = 1024 };

/* Members learn of their team here, by the thread numbers of those that forked it. */
static struct {
    _Atomic uint64_t key;
    Team *_Atomic team;
} forks[NR_FORKS];

static PER_THREAD struct {
    Team *team;
    uint64_t key; /* 0 if it found no place */
} own_forks[MOST_NESTED_STRANDS];
static PER_THREAD size_t nr_own_forks;

static uint64_t key_of_fork(const Region *region, int level, const void *caller)
{
    uint64_t key = mix(region->hash, (uint64_t)level);
    for (int outer = 1; outer <= level; outer++)
        key = mix(key, (uint64_t)REAL(omp_get_ancestor_thread_num, caller)(outer));
    return key | 1;
}

static size_t find_fork(uint64_t key)
{
    for (size_t i = 0; i < MOST_NESTED_STRANDS; i++)
        if (forks[(key / 2 + i) % NR_FORKS].key == key)
            return (key / 2 + i) % NR_FORKS;
    return NR_FORKS;
}

/* Two threads outside teams that fork the same region at once cannot be told apart, so no more members join either. */
static bool announce(uint64_t key, Team *team)
{
    if (find_fork(key) < NR_FORKS) {
        forks[find_fork(key) % NR_FORKS].team = NULL;
        return false;
    }
    for (size_t i = 0; i < MOST_NESTED_STRANDS; i++) {
        uint64_t none = 0;
        if (atomic_compare_exchange_strong(&forks[(key / 2 + i) % NR_FORKS].key, &none, key)) {
            forks[(key / 2 + i) % NR_FORKS].team = team;
            return true;
        }
    }
    return false;
}

static void parallel_fork(const Region *region, int nr_threads, const void *caller, Registers call)
{
    HOLD(thread, region ? thread_attach() : NULL);
    if (!thread || nr_own_forks++ >= MOST_NESTED_STRANDS)
        return;
    Team *team = team_fork(thread, FRONT_POMP2, ROW_PARALLEL, region_site(thread, region), site_of_call(thread, caller),
                           (uint32_t)nr_threads);
    team_note_call(team, call);
    const uint64_t key = key_of_fork(region, REAL(omp_get_level, caller)(), caller);
    own_forks[nr_own_forks - 1].team = team;
    own_forks[nr_own_forks - 1].key = announce(key, team) ? key : 0;
    has_forked = true;
}

static void parallel_begin(const Region *region, const void *caller)
{
    HOLD(thread, region ? thread_attach() : NULL);
    const int index = REAL(omp_get_thread_num, caller)();
    if (!thread || (index == 0 && nr_own_forks > MOST_NESTED_STRANDS))
        return;
    has_forked = false;
    const size_t fork = index ? find_fork(key_of_fork(region, REAL(omp_get_level, caller)() - 1, caller)) : NR_FORKS;
    Team *team = index == 0 ? own_forks[nr_own_forks - 1].team : fork < NR_FORKS ? forks[fork].team : NULL;
    team_begin(thread, team, (uint32_t)index, (uint32_t)REAL(omp_get_num_threads, caller)());
}

static void parallel_join(const Region *region)
{
    HOLD(thread, this_thread);
    if (!region || !thread || nr_own_forks == 0 || --nr_own_forks >= MOST_NESTED_STRANDS)
        return;
    if (own_forks[nr_own_forks].key)
        forks[find_fork(own_forks[nr_own_forks].key) % NR_FORKS].key = 0;
    team_join(thread, own_forks[nr_own_forks].team);
}

static void begin_construct(Thread *thread, const Region *region, RowKind kind)
{
    construct_begin(thread, kind, region_site(thread, region), region->nr_sections,
                    kind == ROW_SINGLE || kind == ROW_MASTER);
    if (kind == ROW_LOOP)
        loop_describe(thread, region->schedule, region->chunk_size);
}

/* The barrier after it is the single's for every thread, not only for the one that runs it. */
static void meet_single(Thread *thread, const Region *region)
{
    member_of(thread)->last_construct =
        row_for(thread, ROW_SINGLE, region_site(thread, region), thread->top->path)->key.path;
}

static void leave(Thread *thread, FrameKind kind)
{
    frame_leave(thread, frame_find(thread, kind), clock_now());
}

/* OPARI2 ends a region with a barrier of its own, which stands for the runtime's. */
static void leave_implicit_barrier(Thread *thread, const Region *region)
{
    if (!region->is_parallel)
        barrier_leave(thread);
}

#define SITE region_site(thread, region)

/* X(C's name, Fortran's, the parameters between the handle and the description, what to do) */
/* clang-format off */
#define DESCRIBED_EVENTS(X) \
    X(For_enter, do_enter, NONE, begin_construct(thread, region, ROW_LOOP)) \
    X(Workshare_enter, workshare_enter, NONE, begin_construct(thread, region, ROW_LOOP)) \
    X(Sections_enter, sections_enter, NONE, begin_construct(thread, region, ROW_SECTIONS)) \
    X(Master_begin, master_begin, NONE, begin_construct(thread, region, ROW_MASTER)) \
    X(Single_enter, single_enter, NONE, meet_single(thread, region)) \
    X(Critical_enter, critical_enter, NONE, (is_at_reported_critical = true, mutex_ask(thread))) \
    X(Ordered_enter, ordered_enter, NONE, mutex_ask(thread)) \
    X(Barrier_enter, barrier_enter, TASK, barrier_arrive(thread, BARRIER_EXPLICIT, SITE)) \
    X(Taskwait_begin, taskwait_begin, TASK, task_wait_begin(thread, ROW_TASKWAIT, SITE)) \
    X(Task_create_begin, task_create_begin, TASKS, task_creation_begin(thread, ROW_TASK, SITE, 0)) \
    X(Untied_task_create_begin, untied_task_create_begin, TASKS, task_creation_begin(thread, ROW_TASK, SITE, 0))

#define OTHER_EVENTS(X) \
    X(For_exit, do_exit, construct_end(thread)) \
    X(Workshare_exit, workshare_exit, construct_end(thread)) \
    X(Sections_exit, sections_exit, construct_end(thread)) \
    X(Master_end, master_end, construct_end(thread)) \
    X(Single_begin, single_begin, begin_construct(thread, region, ROW_SINGLE)) \
    X(Single_end, single_end, construct_end(thread)) \
    X(Critical_begin, critical_begin, \
      (is_at_reported_critical = false, mutex_enter(thread, ROW_CRITICAL, SITE, 0))) \
    X(Critical_exit, critical_exit, mutex_leave(thread)) \
    X(Ordered_begin, ordered_begin, mutex_enter(thread, ROW_ORDERED, SITE, 0)) \
    X(Ordered_exit, ordered_exit, mutex_leave(thread)) \
    X(Barrier_exit, barrier_exit, barrier_leave(thread)) \
    X(Implicit_barrier_enter, implicit_barrier_enter, \
      barrier_arrive(thread, region->is_parallel ? BARRIER_CLOSING : BARRIER_IMPLICIT, SITE)) \
    X(Implicit_barrier_exit, implicit_barrier_exit, leave_implicit_barrier(thread, region)) \
    X(Taskwait_end, taskwait_end, leave(thread, FRAME_TASK_WAIT)) \
    X(Task_create_end, task_create_end, leave(thread, FRAME_CREATION)) \
    X(Untied_task_create_end, untied_task_create_end, leave(thread, FRAME_CREATION)) \
    X(Task_begin, task_begin, task_begin(thread, ROW_TASK, SITE)) \
    X(Task_end, task_end, leave(thread, FRAME_TASK))

/* Timing an atomic would take many times as long as it does, and an untied task may end on another thread. */
#define IGNORED_EVENTS(X) \
    X(Assign_handle, assign_handle) X(USER_Assign_handle, user_assign_handle) X(Init, init) X(Finalize, finalize) \
    X(Parallel_end, parallel_end) X(Single_exit, single_exit) X(Section_begin, section_begin) \
    X(Section_end, section_end) X(Critical_end, critical_end) X(Ordered_end, ordered_end) \
    X(Atomic_enter, atomic_enter) X(Atomic_exit, atomic_exit) X(Flush_enter, flush_enter) X(Flush_exit, flush_exit) \
    X(Untied_task_begin, untied_task_begin) X(Untied_task_end, untied_task_end)
/* clang-format on */

#define UNUSED __attribute__((unused))
#define NONE
#define TASK UNUSED void *old_task,
#define TASKS UNUSED void *new_task, UNUSED void *old_task, UNUSED void *condition,
#define TWIN(name, fortran) EXPORTED __typeof__(POMP2_##name) pomp2_##fortran##_ __attribute__((alias("POMP2_" #name)));

/* A description is read even outside a team, since a task that is created there may begin within one. */
#define X(name, fortran, between, action)                                       \
    EXPORTED void POMP2_##name(Handle *handle, between const char *description) \
    {                                                                           \
        const Region *region = region_of(handle, description, CALLER);          \
        HOLD(thread, thread_in_team(FRONT_POMP2));                              \
        if (thread && region)                                                   \
            action;                                                             \
    }                                                                           \
    TWIN(name, fortran)
DESCRIBED_EVENTS(X)
#undef X

#define X(name, fortran, action)                   \
    EXPORTED void POMP2_##name(Handle *handle)     \
    {                                              \
        const Region *region = *handle;            \
        HOLD(thread, thread_in_team(FRONT_POMP2)); \
        if (thread && region)                      \
            action;                                \
    }                                              \
    TWIN(name, fortran)
OTHER_EVENTS(X)
#undef X

#define X(name, fortran)             \
    EXPORTED void POMP2_##name(void) \
    {                                \
    }                                \
    TWIN(name, fortran)
IGNORED_EVENTS(X)
#undef X

EXPORTED void POMP2_Parallel_fork(Handle *handle, UNUSED int condition, int nr_threads, TASK const char *description)
{
    parallel_fork(region_of(handle, description, CALLER), nr_threads, CALLER, CALLERS_REGISTERS);
}

EXPORTED void pomp2_parallel_fork_(Handle *handle, UNUSED const int *condition, const int *nr_threads,
                                   TASK const char *description)
{
    parallel_fork(region_of(handle, description, CALLER), *nr_threads, CALLER, CALLERS_REGISTERS);
}

EXPORTED void POMP2_Parallel_begin(Handle *handle)
{
    parallel_begin(*handle, CALLER);
}
TWIN(Parallel_begin, parallel_begin)

EXPORTED void POMP2_Parallel_join(Handle *handle)
{
    parallel_join(*handle);
}
TWIN(Parallel_join, parallel_join)

EXPORTED int POMP2_Lib_get_max_threads(void)
{
    return REAL(omp_get_max_threads, CALLER)();
}
TWIN(Lib_get_max_threads, lib_get_max_threads)

/* "#pragma pomp inst" marks the user's own regions. */
EXPORTED void POMP2_Begin(Handle *handle, const char *description)
{
    const Region *region = region_of(handle, description, CALLER);
    if (region)
        annotate(ANNOTATION_BEGIN, region->name, strlen(region->name), 0, CALLER);
}
TWIN(Begin, begin)

EXPORTED void POMP2_End(Handle *handle)
{
    const Region *region = *handle;
    if (region)
        annotate(ANNOTATION_END, region->name, strlen(region->name), 0, CALLER);
}
TWIN(End, end)

EXPORTED void POMP2_Off(void)
{
    annotate(ANNOTATION_PAUSE, "", 0, 0, CALLER);
}
TWIN(Off, off)

EXPORTED void POMP2_On(void)
{
    annotate(ANNOTATION_RESUME, "", 0, 0, CALLER);
}
TWIN(On, on)
