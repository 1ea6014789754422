/* libgomp's loops, sections and single. gcc compiles a static loop inline, so only its barrier is seen. */
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/gomp/gomp.h"

typedef unsigned long long Wide;

static uint64_t count_wide_iterations(bool rises, Wide start, Wide end, Wide step)
{
    if (rises)
        return start < end ? count_steps(end - start, step) : 0;
    return start > end ? count_steps(start - end, -step) : 0;
}

/* The entry points for any schedule take omp_sched_t's numbers with a flag above them; 0 and 4 mean runtime. */
static Schedule schedule_of(long code)
{
    code &= 0xff;
    return code <= SCHEDULE_GUIDED ? (Schedule)code : SCHEDULE_UNKNOWN;
}

static ChunkCall begin_loop(uint64_t nr_iterations, Schedule schedule, int64_t chunk_size, const void *caller)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    if (thread) {
        construct_begin(thread, ROW_LOOP, site_of_call(thread, caller), nr_iterations, false);
        describe_gomp_loop(thread, schedule, chunk_size, caller);
    } else {
        orphaned_loop_begin(caller);
    }
    return chunk_begin(thread, true);
}

#define UNWRAP(...) __VA_ARGS__

#define LOOP_START(name, parameters, arguments, nr_iterations, schedule, chunk_size)               \
    EXPORTED bool name(UNWRAP parameters)                                                          \
    {                                                                                              \
        const ChunkCall call = begin_loop(nr_iterations, schedule, (int64_t)(chunk_size), CALLER); \
        const bool got_chunk = REAL(name, CALLER)(UNWRAP arguments);                               \
        chunk_end(call, got_chunk);                                                                \
        return got_chunk;                                                                          \
    }

#define LOOP_NEXT(name, Index, may_wait)                      \
    EXPORTED bool name(Index first[], Index last[])           \
    {                                                         \
        __typeof__(&name) const real = REAL(name, CALLER);    \
        HOLD(thread, thread_in_team(FRONT_GOMP));             \
        const ChunkCall call = chunk_begin(thread, may_wait); \
        if (may_wait && thread)                               \
            mutex_ask(thread);                                \
        bool got_chunk = false;                               \
        OUTSIDE(thread, got_chunk = real(first, last));       \
        if (may_wait && thread)                               \
            turn_passed(thread);                              \
        chunk_end(call, got_chunk);                           \
        return got_chunk;                                     \
    }

/* clang-format off */
#define RANGE long start, long end, long step
#define WIDE_RANGE bool rises, Wide start, Wide end, Wide step
#define COUNT count_iterations(start, end, step)
#define WIDE_COUNT count_wide_iterations(rises, start, end, step)

#define LOOP(name, schedule, may_wait) \
    LOOP_START(GOMP_loop_##name##_start, (RANGE, long chunk, long *first, long *last), \
               (start, end, step, chunk, first, last), COUNT, schedule, chunk) \
    LOOP_START(GOMP_loop_ull_##name##_start, (WIDE_RANGE, Wide chunk, Wide *first, Wide *last), \
               (rises, start, end, step, chunk, first, last), WIDE_COUNT, schedule, chunk) \
    LOOP_NEXT(GOMP_loop_##name##_next, long, may_wait) \
    LOOP_NEXT(GOMP_loop_ull_##name##_next, Wide, may_wait)

#define RUNTIME_LOOP(name, may_wait) \
    LOOP_START(GOMP_loop_##name##_start, (RANGE, long *first, long *last), \
               (start, end, step, first, last), COUNT, SCHEDULE_UNKNOWN, 0) \
    LOOP_START(GOMP_loop_ull_##name##_start, (WIDE_RANGE, Wide *first, Wide *last), \
               (rises, start, end, step, first, last), WIDE_COUNT, SCHEDULE_UNKNOWN, 0) \
    LOOP_NEXT(GOMP_loop_##name##_next, long, may_wait) \
    LOOP_NEXT(GOMP_loop_ull_##name##_next, Wide, may_wait)

/* With task reductions, scans and conditional lastprivate. Without "first" the call only sets those up. */
#define GENERAL_LOOP(name) \
    LOOP_START(GOMP_loop_##name, (RANGE, long code, long chunk, long *first, long *last, uintptr_t *reductions, void **memory), \
               (start, end, step, code, chunk, first, last, reductions, memory), first ? COUNT : 0, schedule_of(code), chunk) \
    LOOP_START(GOMP_loop_ull_##name, (WIDE_RANGE, long code, Wide chunk, Wide *first, Wide *last, uintptr_t *reductions, void **memory), \
               (rises, start, end, step, code, chunk, first, last, reductions, memory), first ? WIDE_COUNT : 0, schedule_of(code), chunk)

#define DOACROSS(name, schedule) \
    LOOP_START(GOMP_loop_doacross_##name##_start, (unsigned depth, long *counts, long chunk, long *first, long *last), \
               (depth, counts, chunk, first, last), (uint64_t)counts[0], schedule, chunk) \
    LOOP_START(GOMP_loop_ull_doacross_##name##_start, (unsigned depth, Wide *counts, Wide chunk, Wide *first, Wide *last), \
               (depth, counts, chunk, first, last), counts[0], schedule, chunk)

#define OTHER_DOACROSS(prefix, Index) \
    LOOP_START(prefix##_doacross_runtime_start, (unsigned depth, Index counts[], Index first[], Index last[]), \
               (depth, counts, first, last), (uint64_t)counts[0], SCHEDULE_UNKNOWN, 0) \
    LOOP_START(prefix##_doacross_start, (unsigned depth, Index counts[], long code, Index chunk, Index first[], Index last[], \
                                         uintptr_t *reductions, void **memory), \
               (depth, counts, code, chunk, first, last, reductions, memory), (uint64_t)counts[0], schedule_of(code), chunk)

/* In an ordered loop the call for the next chunk may wait its turn, so its time is not the runtime's cost. */
#define UNORDERED_LOOP(name, schedule) LOOP(name, schedule, false)
#define UNORDERED_RUNTIME_LOOP(name) RUNTIME_LOOP(name, false)
#define ORDERED_LOOP(name, schedule) LOOP(name, schedule, true)

UNORDERED_SCHEDULES(UNORDERED_LOOP)
UNORDERED_RUNTIME_SCHEDULES(UNORDERED_RUNTIME_LOOP)
ORDERED_SCHEDULES(ORDERED_LOOP)
RUNTIME_LOOP(ordered_runtime, true)
GENERAL_LOOP(start)
GENERAL_LOOP(ordered_start)
DOACROSS_SCHEDULES(DOACROSS)
OTHER_DOACROSS(GOMP_loop, long)
OTHER_DOACROSS(GOMP_loop_ull, Wide)
/* clang-format on */

static void end_construct(void)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    if (thread)
        construct_end(thread);
    else
        orphaned_loop_end(NULL);
}

EXPORTED void GOMP_loop_end_nowait(void)
{
    REAL(GOMP_loop_end_nowait, CALLER)();
    end_construct();
}

EXPORTED void GOMP_sections_end_nowait(void)
{
    REAL(GOMP_sections_end_nowait, CALLER)();
    end_construct();
}

static ChunkCall begin_construct(RowKind kind, unsigned count, bool is_executor, const void *caller)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    if (thread)
        construct_begin(thread, kind, site_of_call(thread, caller), count, is_executor);
    return modelled_clock && kind == ROW_SECTIONS ? chunk_begin(thread, true) : (ChunkCall){0};
}

/* Only a model needs to know where one section ends and the next begins. */
static unsigned begin_section(ChunkCall call, unsigned number)
{
    chunk_end(call, number != 0);
    return number;
}

EXPORTED unsigned GOMP_sections_start(unsigned count)
{
    const ChunkCall call = begin_construct(ROW_SECTIONS, count, false, CALLER);
    return begin_section(call, REAL(GOMP_sections_start, CALLER)(count));
}

EXPORTED unsigned GOMP_sections2_start(unsigned count, uintptr_t *reductions, void **memory)
{
    const ChunkCall call = begin_construct(ROW_SECTIONS, count, false, CALLER);
    return begin_section(call, REAL(GOMP_sections2_start, CALLER)(count, reductions, memory));
}

static ChunkCall ask_for_section(void)
{
    HOLD(thread, modelled_clock ? thread_in_team(FRONT_GOMP) : NULL);
    return chunk_begin(thread, true);
}

EXPORTED unsigned GOMP_sections_next(void)
{
    const ChunkCall call = ask_for_section();
    return begin_section(call, REAL(GOMP_sections_next, CALLER)());
}

#define SINGLE(name)                                         \
    EXPORTED bool name(void)                                 \
    {                                                        \
        const bool is_executor = REAL(name, CALLER)();       \
        begin_construct(ROW_SINGLE, 0, is_executor, CALLER); \
        return is_executor;                                  \
    }

SINGLE(GOMP_single_start)
SINGLE(GOMP_single_start_with_end) /* after gcc 16, with -fopenmp-ompt */

/* With copyprivate the other threads wait in here, and only the result tells which thread is the executor. */
EXPORTED void *GOMP_single_copy_start(void)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    if (thread) {
        construct_begin(thread, ROW_SINGLE, site_of_call(thread, CALLER), 0, false);
        barrier_arrive(thread, BARRIER_INTERNAL, site_of_call(thread, CALLER));
    }
    void *data = NULL;
    OUTSIDE(thread, data = REAL(GOMP_single_copy_start, CALLER)());
    if (thread && data) {
        barrier_leave(thread);
    } else if (thread) {
        barrier_abandon(thread);
        construct_begin(thread, ROW_SINGLE, site_of_call(thread, CALLER), 0, true);
    }
    return data;
}

EXPORTED void GOMP_single_copy_end(void *data)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    const bool has_arrived = thread && barrier_arrive(thread, BARRIER_INTERNAL, site_of_call(thread, CALLER));
    OUTSIDE(thread, REAL(GOMP_single_copy_end, CALLER)(data));
    if (has_arrived)
        barrier_leave(thread);
}
