/* libgomp's parallel regions. The outlined function is wrapped, which gives each member's own times. */
#include "collector/probe/core/scopes.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/front_ends.h"
#include "collector/probe/openmp/gomp/gomp.h"

/* The worksharing construct that a combined one opens. */
typedef struct {
    RowKind kind; /* ROW_PARALLEL for none */
    uint64_t nr_iterations;
    Schedule schedule; /* unknown for schedule(runtime) */
    long chunk_size;
} Combined;

typedef struct {
    uintptr_t *reductions; /* GOMP_parallel_reductions reads this from the start of the data */
    void (*body)(void *);
    void *data;
    const Runtime *runtime;
    Team *team;
    bool is_reported; /* by POMP2 */
    Combined combined;
    Thread *master;
} Fork;

/* Gives whether the thread has become a recorded member. */
static bool begin_member(const Fork *fork)
{
    HOLD(thread, fork->is_reported ? NULL : thread_attach());
    if (!thread)
        return false;
    has_forked = false;
    team_begin(thread, fork->team, (uint32_t)REAL_IN(fork->runtime, omp_get_thread_num, fork->body)(),
               (uint32_t)REAL_IN(fork->runtime, omp_get_num_threads, fork->body)());
    const Combined *combined = &fork->combined;
    if (thread->strand && combined->kind != ROW_PARALLEL) {
        construct_begin(thread, combined->kind, fork->team->group.site, combined->nr_iterations, false);
        describe_gomp_loop(thread, combined->schedule, combined->chunk_size, fork->body);
    }
    return thread->strand != NULL;
}

static void run_member(void *argument)
{
    const Fork *fork = argument;
    const bool is_member = begin_member(fork);
    fork->body(fork->data);
    /* A cancellation jumps past POMP2's closing barrier. */
    HOLD(thread, is_member ? thread_in_team(FRONT_ANY) : fork->is_reported ? thread_in_team(FRONT_POMP2) : NULL);
    if (thread)
        barrier_arrive(thread, BARRIER_CLOSING, 0);
}

/* It is inlined, to see the stack of the wrapper's caller. */
__attribute__((always_inline)) static inline Fork begin_fork(void (*body)(void *), void *data, unsigned nr_threads,
                                                             Combined combined, const void *caller)
{
    HOLD(thread, thread_attach());
    Fork fork = {.body = body, .data = data, .runtime = runtime_for(body), .combined = combined, .master = thread};
    fork.is_reported = thread && has_forked;
    if (!thread || fork.is_reported)
        return fork;
    if (thread->nr_scopes)
        scopes_unwind(thread, (StackCall){.stack = CALLERS_STACK});
    if (nr_threads == 0)
        nr_threads = (unsigned)REAL_IN(fork.runtime, omp_get_max_threads, body)();
    module_publish(fork.runtime ? fork.runtime->gomp_module : NULL, thread->process);
    fork.team = team_fork(thread, FRONT_GOMP, ROW_PARALLEL, site_of_entry(thread, body), site_of_call(thread, caller),
                          nr_threads);
    team_note_call(fork.team, CALLERS_REGISTERS);
    if (fork.team && fork.team->runtime != fork.runtime)
        fork.team->runtime = fork.runtime;
    has_forked = true; /* LLVM's runtime has these entry points too */
    return fork;
}

/* A stack is written all the time, so each worker would fetch the fork from there anew. */
static Fork *shared_copy(Fork *fork)
{
    static PER_THREAD struct {
        _Alignas(CACHE_LINE_SIZE) Fork fork;
    } outermost;
    if (!fork->team || !fork->team->is_top_level)
        return fork;
    Fork *copy = &outermost.fork;
    UPDATE(copy->body, fork->body);
    UPDATE(copy->data, fork->data);
    UPDATE(copy->runtime, fork->runtime);
    UPDATE(copy->team, fork->team);
    UPDATE(copy->combined.kind, fork->combined.kind);
    return copy;
}

static void end_fork(const Fork *fork)
{
    HOLD(thread, fork->is_reported ? NULL : fork->master);
    if (thread)
        team_join(thread, fork->team);
}

EXPORTED void GOMP_parallel(void (*body)(void *), void *data, unsigned nr_threads, unsigned flags)
{
    Fork fork = begin_fork(body, data, nr_threads, (Combined){.kind = ROW_PARALLEL}, CALLER);
    REAL_IN(fork.runtime, GOMP_parallel, body)(run_member, shared_copy(&fork), nr_threads, flags);
    end_fork(&fork);
}

EXPORTED unsigned GOMP_parallel_reductions(void (*body)(void *), void *data, unsigned nr_threads, unsigned flags)
{
    Fork fork = begin_fork(body, data, nr_threads, (Combined){.kind = ROW_PARALLEL}, CALLER);
    fork.reductions = *(uintptr_t **)data;
    const unsigned size = REAL_IN(fork.runtime, GOMP_parallel_reductions, body)(run_member, &fork, nr_threads, flags);
    end_fork(&fork);
    return size;
}

EXPORTED void GOMP_parallel_sections(void (*body)(void *), void *data, unsigned nr_threads, unsigned count,
                                     unsigned flags)
{
    Fork fork =
        begin_fork(body, data, nr_threads,
                   (Combined){.kind = ROW_SECTIONS, .nr_iterations = count, .schedule = SCHEDULE_DYNAMIC}, CALLER);
    REAL_IN(fork.runtime, GOMP_parallel_sections, body)(run_member, &fork, nr_threads, count, flags);
    end_fork(&fork);
}

#define PARALLEL_LOOP(name, schedule)                                                                          \
    EXPORTED void GOMP_parallel_loop_##name(void (*body)(void *), void *data, unsigned nr_threads, long start, \
                                            long end, long step, long chunk_size, unsigned flags)              \
    {                                                                                                          \
        const Combined loop = {ROW_LOOP, count_iterations(start, end, step), schedule, chunk_size};            \
        Fork fork = begin_fork(body, data, nr_threads, loop, CALLER);                                          \
        REAL_IN(fork.runtime, GOMP_parallel_loop_##name, body)                                                 \
        (run_member, &fork, nr_threads, start, end, step, chunk_size, flags);                                  \
        end_fork(&fork);                                                                                       \
    }

#define PARALLEL_RUNTIME_LOOP(name)                                                                            \
    EXPORTED void GOMP_parallel_loop_##name(void (*body)(void *), void *data, unsigned nr_threads, long start, \
                                            long end, long step, unsigned flags)                               \
    {                                                                                                          \
        const Combined loop = {ROW_LOOP, count_iterations(start, end, step), SCHEDULE_UNKNOWN, 0};             \
        Fork fork = begin_fork(body, data, nr_threads, loop, CALLER);                                          \
        REAL_IN(fork.runtime, GOMP_parallel_loop_##name, body)                                                 \
        (run_member, &fork, nr_threads, start, end, step, flags);                                              \
        end_fork(&fork);                                                                                       \
    }

UNORDERED_SCHEDULES(PARALLEL_LOOP)
UNORDERED_RUNTIME_SCHEDULES(PARALLEL_RUNTIME_LOOP)

/* libgomp runs the teams of a host league one after the other, on the calling thread. */
EXPORTED void GOMP_teams_reg(void (*body)(void *), void *data, unsigned nr_teams, unsigned thread_limit, unsigned flags)
{
    const Runtime *runtime = runtime_for(body);
    HOLD(thread, runtime && !runtime->entries[ENTRY___kmpc_fork_teams] ? thread_attach() : NULL);
    Team *team =
        thread ? team_fork(thread, FRONT_GOMP, ROW_TEAMS, site_of_entry(thread, body), site_of_call(thread, CALLER), 1)
               : NULL;
    team_note_call(team, CALLERS_REGISTERS);
    if (team)
        team->runtime = runtime;
    if (thread)
        team_begin(thread, team, 0, 1);
    OUTSIDE(thread, REAL_IN(runtime, GOMP_teams_reg, body)(body, data, nr_teams, thread_limit, flags));
    if (thread)
        team_join(thread, team);
}

EXPORTED void GOMP_target_ext(int device, void (*body)(void *), size_t nr_maps, void **addresses, size_t *sizes,
                              unsigned short *kinds, unsigned flags, void **dependences, void **arguments)
{
    enum { NOWAIT = 1 };
    HOLD(thread, thread_attach());
    if (thread)
        process_flag(thread->process, PROCESS_OFFLOADS);
    const bool is_in_team = thread && thread->strand;
    if (is_in_team && flags & NOWAIT)
        task_note_detached(thread);
    /* Without a device the region runs here, as a team of its own whose barriers are not the enclosing team's. */
    if (is_in_team)
        team_fork_unrecorded(thread);
    OUTSIDE(thread,
            REAL(GOMP_target_ext, body)(device, body, nr_maps, addresses, sizes, kinds, flags, dependences, arguments));
    if (is_in_team)
        team_join(thread, NULL);
}
