/*
 * The runtime's entry points that the probe stands in for, and the way to the real ones. A call goes where it would
 * have gone without the probe, also when libraries bring private copies of a runtime.
 */
#ifndef COLLECTOR_PROBE_OPENMP_RUNTIME_H
#define COLLECTOR_PROBE_OPENMP_RUNTIME_H

#include "collector/probe/core/sites.h"

/* clang-format off */
#define UNORDERED_SCHEDULES(X) \
    X(static, SCHEDULE_STATIC) X(dynamic, SCHEDULE_DYNAMIC) X(guided, SCHEDULE_GUIDED) \
    X(nonmonotonic_dynamic, SCHEDULE_DYNAMIC) X(nonmonotonic_guided, SCHEDULE_GUIDED)
#define UNORDERED_RUNTIME_SCHEDULES(X) X(runtime) X(nonmonotonic_runtime) X(maybe_nonmonotonic_runtime)
#define ORDERED_SCHEDULES(X) \
    X(ordered_static, SCHEDULE_STATIC) X(ordered_dynamic, SCHEDULE_DYNAMIC) X(ordered_guided, SCHEDULE_GUIDED)
#define DOACROSS_SCHEDULES(X) X(static, SCHEDULE_STATIC) X(dynamic, SCHEDULE_DYNAMIC) X(guided, SCHEDULE_GUIDED)

#define ENTRIES_OF_LOOP(name, ...) \
    ENTRY(GOMP_loop_##name##_start) ENTRY(GOMP_loop_##name##_next) \
    ENTRY(GOMP_loop_ull_##name##_start) ENTRY(GOMP_loop_ull_##name##_next)
#define ENTRIES_OF_PARALLEL_LOOP(name, ...) ENTRY(GOMP_parallel_loop_##name)
#define ENTRIES_OF_DOACROSS(name, ...) ENTRY(GOMP_loop_doacross_##name##_start) ENTRY(GOMP_loop_ull_doacross_##name##_start)
#define ENTRIES_OF_DISPATCH(size) \
    ENTRY(__kmpc_dispatch_init_##size) ENTRY(__kmpc_dispatch_next_##size) ENTRY(__kmpc_dispatch_fini_##size) \
    ENTRY(__kmpc_for_static_init_##size)
#define ENTRIES_OF_LOCK(kind) \
    ENTRY(omp_set_##kind) ENTRY(omp_unset_##kind) ENTRY(omp_test_##kind) \
    ENTRY(omp_set_##kind##_) ENTRY(omp_unset_##kind##_) ENTRY(omp_test_##kind##_) \
    ENTRY(omp_init_##kind) ENTRY(omp_destroy_##kind) ENTRY(omp_init_##kind##_) ENTRY(omp_destroy_##kind##_)

#define ENTRIES \
    ENTRY(GOMP_parallel) ENTRY(GOMP_parallel_reductions) ENTRY(GOMP_parallel_sections) ENTRY(GOMP_teams_reg) \
    ENTRY(GOMP_target_ext) ENTRY(GOMP_barrier) ENTRY(GOMP_barrier_cancel) \
    ENTRY(GOMP_barrier_ext) ENTRY(GOMP_barrier_cancel_ext) ENTRY(GOMP_reduction_start) ENTRY(GOMP_reduction_end) \
    UNORDERED_SCHEDULES(ENTRIES_OF_PARALLEL_LOOP) UNORDERED_RUNTIME_SCHEDULES(ENTRIES_OF_PARALLEL_LOOP) \
    UNORDERED_SCHEDULES(ENTRIES_OF_LOOP) UNORDERED_RUNTIME_SCHEDULES(ENTRIES_OF_LOOP) \
    ORDERED_SCHEDULES(ENTRIES_OF_LOOP) ENTRIES_OF_LOOP(ordered_runtime) \
    DOACROSS_SCHEDULES(ENTRIES_OF_DOACROSS) ENTRIES_OF_DOACROSS(runtime) \
    ENTRY(GOMP_loop_start) ENTRY(GOMP_loop_ordered_start) ENTRY(GOMP_loop_doacross_start) \
    ENTRY(GOMP_loop_ull_start) ENTRY(GOMP_loop_ull_ordered_start) ENTRY(GOMP_loop_ull_doacross_start) \
    ENTRY(GOMP_loop_end) ENTRY(GOMP_loop_end_nowait) ENTRY(GOMP_loop_end_cancel) \
    ENTRY(GOMP_sections_start) ENTRY(GOMP_sections_next) ENTRY(GOMP_sections2_start) \
    ENTRY(GOMP_sections_end) ENTRY(GOMP_sections_end_nowait) ENTRY(GOMP_sections_end_cancel) \
    ENTRY(GOMP_single_start) ENTRY(GOMP_single_start_with_end) ENTRY(GOMP_single_copy_start) ENTRY(GOMP_single_copy_end) \
    ENTRY(GOMP_critical_start) ENTRY(GOMP_critical_end) ENTRY(GOMP_critical_name_start) ENTRY(GOMP_critical_name_end) \
    ENTRY(GOMP_atomic_start) ENTRY(GOMP_atomic_end) ENTRY(GOMP_ordered_start) ENTRY(GOMP_ordered_end) \
    ENTRY(GOMP_doacross_wait) ENTRY(GOMP_doacross_ull_wait) \
    ENTRY(GOMP_task) ENTRY(GOMP_taskloop) ENTRY(GOMP_taskloop_ull) \
    ENTRY(GOMP_taskwait) ENTRY(GOMP_taskwait_depend) ENTRY(GOMP_taskgroup_end) \
    ENTRY(__kmpc_fork_call) ENTRY(__kmpc_fork_teams) ENTRY(__kmpc_doacross_wait) \
    ENTRY(__kmpc_omp_task_alloc) ENTRY(__kmpc_omp_task) ENTRY(__kmpc_omp_task_with_deps) ENTRY(__kmpc_omp_wait_deps) \
    ENTRY(__kmpc_omp_taskwait_deps_51) ENTRY(__kmpc_omp_taskwait) \
    ENTRY(__kmpc_barrier) ENTRY(__kmpc_critical) ENTRY(__kmpc_critical_with_hint) ENTRY(__kmpc_end_critical) \
    ENTRY(__kmpc_ordered) ENTRY(__kmpc_end_ordered) \
    ENTRIES_OF_DISPATCH(4) ENTRIES_OF_DISPATCH(4u) ENTRIES_OF_DISPATCH(8) ENTRIES_OF_DISPATCH(8u) \
    ENTRIES_OF_LOCK(lock) ENTRIES_OF_LOCK(nest_lock) \
    ENTRY(omp_get_thread_num) ENTRY(omp_get_num_threads) ENTRY(omp_get_max_threads) ENTRY(omp_get_schedule) \
    ENTRY(omp_get_level) ENTRY(omp_get_ancestor_thread_num)

typedef enum {
#define ENTRY(name) ENTRY_##name,
    ENTRIES
#undef ENTRY
    NR_ENTRIES
} EntryPoint;
/* clang-format on */

typedef struct Runtime {
    void *entries[NR_ENTRIES];
    Module *gomp_module;
} Runtime;

/* The probe only calls these, and does not define them. */
int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_get_level(void);
int omp_get_ancestor_thread_num(int level);
void omp_get_schedule(unsigned *kind, int *chunk_size);

/* For constructors: whether the program has a runtime already, as opposed to none or one that it loads later. */
bool has_initial_runtime(void);
bool is_wrapped_entry(const char *name);

/* A runtime that the program started with comes first for every library, so then no call needs a search. */
extern const Runtime *_Atomic initial_runtime;
const Runtime *search_runtime(const void *code);
RARE void *search_entry(EntryPoint entry, const void *code);

/* The runtime that the code at an address calls. */
static inline const Runtime *runtime_for(const void *code)
{
    const Runtime *runtime = atomic_load_explicit(&initial_runtime, memory_order_acquire);
    return runtime ? runtime : search_runtime(code);
}

/* Ends the process, as the loader would have, if no library has that entry point. */
static inline void *runtime_entry(const Runtime *runtime, EntryPoint entry, const void *code)
{
    void *function = runtime ? runtime->entries[entry] : NULL;
    return function ? function : search_entry(entry, code);
}

/* For schedule(runtime), after the loop has begun. */
void loop_describe_runtime_schedule(Thread *thread, const void *caller);

#ifdef LINKED_IN
#define REAL(name, code) ((void)(code), name)
#else
#define REAL_IN(runtime, name, code) ((__typeof__(&name))runtime_entry(runtime, ENTRY_##name, code))
#define REAL(name, code) ((__typeof__(&name))runtime_entry(runtime_for(code), ENTRY_##name, code))
#endif

#endif
