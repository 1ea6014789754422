/*
 * Wrappers beside OMPT, for what it does not tell: the outlined functions, whose addresses give exact lines and survive
 * tail calls, return addresses that the runtime loses, schedules and chunks, and the time that creating a task takes.
 */
#include "collector/probe/core/frames.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/thread.h"
#include "collector/probe/host/modules.h"
#include "collector/probe/host/process.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/runtime.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the runtime's own names

static void note_caller(const void *caller)
{
    Thread *thread = thread_in_team(FRONT_OMPT);
    if (thread)
        thread->caller = caller;
}

/*
 * libomp stores the return address of these calls for their events. But any thread that leaves a critical section
 * clears what is stored for the initial thread, whose event then has no address or one in the runtime.
 */

EXPORTED void __kmpc_barrier(void *place, int32_t id)
{
    note_caller(CALLER);
    REAL(__kmpc_barrier, CALLER)(place, id);
}

EXPORTED void __kmpc_critical(void *place, int32_t id, void *name)
{
    note_caller(CALLER);
    REAL(__kmpc_critical, CALLER)(place, id, name);
}

EXPORTED void __kmpc_ordered(void *place, int32_t id)
{
    note_caller(CALLER);
    REAL(__kmpc_ordered, CALLER)(place, id);
}

EXPORTED int32_t __kmpc_omp_taskwait(void *place, int32_t id)
{
    note_caller(CALLER);
    return REAL(__kmpc_omp_taskwait, CALLER)(place, id);
}

#ifdef __x86_64__

static void *prepare_fork(EntryPoint entry, const void *outlined, const void *const *return_slot)
{
    void *real = runtime_entry(runtime_for(outlined), entry, *return_slot);
    note_caller(*return_slot);
    Thread *thread = thread_attach();
    if (thread) {
        if (thread->nr_scopes)
            scopes_unwind(thread, (StackCall){.stack = return_slot + 1});
        process_flag(thread->process, PROCESS_CALLED_KMP);
        thread->outlined = outlined;
    }
    return real;
}

__attribute__((used)) static void *prepare_fork_call(const void *outlined, const void *const *return_slot)
{
    return prepare_fork(ENTRY___kmpc_fork_call, outlined, return_slot);
}

__attribute__((used)) static void *prepare_fork_teams(const void *outlined, const void *const *return_slot)
{
    return prepare_fork(ENTRY___kmpc_fork_teams, outlined, return_slot);
}

/* These take any number of arguments, which C cannot pass on: save the registers, prepare, restore, and jump. */
#define FORK_TRAMPOLINE(name)                                                                                     \
    __asm__(".pushsection .text\n.globl __kmpc_" #name "\n.type __kmpc_" #name ", @function\n__kmpc_" #name ":\n" \
            ".cfi_startproc\nendbr64\n"                                                                           \
            "push %rdi\npush %rsi\npush %rdx\npush %rcx\npush %r8\npush %r9\npush %rax\n"                         \
            ".cfi_adjust_cfa_offset 56\n"                                                                         \
            "mov %rdx, %rdi\nlea 56(%rsp), %rsi\ncall prepare_" #name "\nmov %rax, %r11\n"                        \
            "pop %rax\npop %r9\npop %r8\npop %rcx\npop %rdx\npop %rsi\npop %rdi\n"                                \
            ".cfi_adjust_cfa_offset -56\n"                                                                        \
            "jmp *%r11\n.cfi_endproc\n.size __kmpc_" #name ", . - __kmpc_" #name "\n.popsection")

FORK_TRAMPOLINE(fork_call);
FORK_TRAMPOLINE(fork_teams);

#endif

/* The runtime's codes begin at 33, those of ordered loops 32 later, and modifiers sit in the high bits. */
static void describe_loop(int32_t code, int64_t chunk_size, const void *caller)
{
    enum { STATIC_CHUNKED = 1, STATIC, DYNAMIC, GUIDED, RUNTIME, AUTO, NR_CODES };
    static const Schedule schedules[NR_CODES] = {[STATIC_CHUNKED] = SCHEDULE_STATIC,
                                                 [STATIC] = SCHEDULE_STATIC,
                                                 [DYNAMIC] = SCHEDULE_DYNAMIC,
                                                 [GUIDED] = SCHEDULE_GUIDED,
                                                 [AUTO] = SCHEDULE_AUTO};
    Thread *thread = thread_in_team(FRONT_OMPT);
    const int32_t plain = code % 32;
    if (thread && plain == RUNTIME)
        loop_describe_runtime_schedule(thread, caller);
    else if (thread)
        loop_describe(thread, plain > 0 && plain < NR_CODES ? schedules[plain] : SCHEDULE_UNKNOWN,
                      plain == STATIC || plain == AUTO ? 0 : chunk_size);
}

#define DISPATCH(size, Index, Step)                                                                           \
    EXPORTED void __kmpc_dispatch_init_##size(void *place, int32_t id, int32_t code, Index first, Index last, \
                                              Step step, Step chunk)                                          \
    {                                                                                                         \
        note_caller(CALLER);                                                                                  \
        REAL(__kmpc_dispatch_init_##size, CALLER)(place, id, code, first, last, step, chunk);                 \
        describe_loop(code, chunk, CALLER);                                                                   \
    }                                                                                                         \
                                                                                                              \
    EXPORTED int __kmpc_dispatch_next_##size(void *place, int32_t id, void *is_last, void *first, void *last, \
                                             void *step)                                                      \
    {                                                                                                         \
        __typeof__(&__kmpc_dispatch_next_##size) const real = REAL(__kmpc_dispatch_next_##size, CALLER);      \
        ChunkCall call = chunk_begin(thread_in_team(FRONT_OMPT), false);                                      \
        const int got_chunk = real(place, id, is_last, first, last, step);                                    \
        call.start = got_chunk ? call.start : 0; /* the last call holds the event that ends the loop */       \
        chunk_end(call, got_chunk);                                                                           \
        return got_chunk;                                                                                     \
    }

DISPATCH(4, int32_t, int32_t)
DISPATCH(4u, uint32_t, int32_t)
DISPATCH(8, int64_t, int64_t)
DISPATCH(8u, uint64_t, int64_t)

/* An iteration of an ordered loop that skips its ordered block waits for its turn in here. */
#define ITERATION_END(size)                                            \
    EXPORTED void __kmpc_dispatch_fini_##size(void *place, int32_t id) \
    {                                                                  \
        Thread *thread = thread_in_team(FRONT_OMPT);                   \
        if (thread)                                                    \
            mutex_ask(thread);                                         \
        REAL(__kmpc_dispatch_fini_##size, CALLER)(place, id);          \
        if (thread)                                                    \
            turn_passed(thread);                                       \
    }

ITERATION_END(4)
ITERATION_END(4u)
ITERATION_END(8)
ITERATION_END(8u)

EXPORTED void __kmpc_doacross_wait(void *place, int32_t id, const int64_t *indices)
{
    Thread *thread = thread_in_team(FRONT_OMPT);
    if (thread)
        mutex_ask(thread);
    REAL(__kmpc_doacross_wait, CALLER)(place, id, indices);
    if (thread)
        dependence_met(thread, site_of_call(thread, CALLER));
}

EXPORTED void *__kmpc_omp_task_alloc(void *place, int32_t id, int32_t flags, size_t size, size_t shared_size,
                                     void *entry)
{
    enum { DETACHABLE = 1 << 6 };
    __typeof__(&__kmpc_omp_task_alloc) const real = REAL(__kmpc_omp_task_alloc, CALLER);
    Thread *thread = thread_in_team(FRONT_OMPT);
    if (thread) {
        if (flags & DETACHABLE)
            task_note_detached(thread);
        thread->task_entry = entry;
        thread->creation_start = task_creation_skips(thread, entry) ? 0 : clock_now();
    }
    return real(place, id, flags, size, shared_size, entry);
}

/* An untied task queues its own next part with the same call, but without allocating. */
static Frame *begin_creation(Thread *thread)
{
    if (!thread || !thread->creation_start)
        return NULL;
    const int64_t start = thread->creation_start;
    thread->creation_start = 0;
    return task_creation_begin(thread, ROW_TASK, site_of_entry(thread, thread->task_entry), start);
}

EXPORTED int32_t __kmpc_omp_task(void *place, int32_t id, void *task)
{
    Thread *thread = thread_in_team(FRONT_OMPT);
    const void *entry = thread ? thread->task_entry : NULL;
    Frame *frame = begin_creation(thread);
    const int32_t result = REAL(__kmpc_omp_task, CALLER)(place, id, task);
    task_creation_end(thread, frame, entry);
    return result;
}

EXPORTED int32_t __kmpc_omp_task_with_deps(void *place, int32_t id, void *task, int32_t count, void *dependences,
                                           int32_t nr_unaliased, void *unaliased)
{
    Thread *thread = thread_in_team(FRONT_OMPT);
    const void *entry = thread ? thread->task_entry : NULL;
    Frame *frame = begin_creation(thread);
    const int32_t result =
        REAL(__kmpc_omp_task_with_deps, CALLER)(place, id, task, count, dependences, nr_unaliased, unaliased);
    task_creation_end(thread, frame, entry);
    return result;
}

typedef struct {
    Thread *thread;
    Frame *frame;
    const void *entry;
    bool is_creating;
} DependenceWait;

/* For taskwait with depend, and before an undeferred task with dependences. */
static DependenceWait begin_dependence_wait(const void *caller)
{
    Thread *thread = thread_in_team(FRONT_OMPT);
    if (!thread)
        return (DependenceWait){0};
    DependenceWait wait = {thread, NULL, thread->task_entry, thread->creation_start || thread->untimed_creation};
    thread->untimed_creation = NULL;
    thread->creation_start = 0;
    wait.frame = task_wait_begin(thread, ROW_TASKWAIT, site_of_call(thread, caller));
    return wait;
}

static void end_dependence_wait(DependenceWait wait)
{
    if (!wait.thread)
        return;
    frame_leave(wait.thread, wait.frame, clock_now());
    wait.thread->task_entry = wait.entry;
    wait.thread->creation_start = wait.is_creating ? clock_now() : 0;
}

EXPORTED void __kmpc_omp_wait_deps(void *place, int32_t id, int32_t count, void *dependences, int32_t nr_unaliased,
                                   void *unaliased)
{
    const DependenceWait wait = begin_dependence_wait(CALLER);
    REAL(__kmpc_omp_wait_deps, CALLER)(place, id, count, dependences, nr_unaliased, unaliased);
    end_dependence_wait(wait);
}

/* From libomp 16 on. There the older function calls this one. */
EXPORTED void __kmpc_omp_taskwait_deps_51(void *place, int32_t id, int32_t count, void *dependences,
                                          int32_t nr_unaliased, void *unaliased, int32_t has_nowait)
{
    const DependenceWait wait =
        is_probe_or_runtime(module_at(CALLER)) ? (DependenceWait){0} : begin_dependence_wait(CALLER);
    REAL(__kmpc_omp_taskwait_deps_51, CALLER)(place, id, count, dependences, nr_unaliased, unaliased, has_nowait);
    end_dependence_wait(wait);
}

// NOLINTEND(bugprone-reserved-identifier)
