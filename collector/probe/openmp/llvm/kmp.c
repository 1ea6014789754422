/*
 * Wrappers beside OMPT, for what it does not tell: the outlined functions, whose addresses give exact lines and survive
 * tail calls, return addresses that the runtime loses, schedules and chunks, and the time that creating a task takes.
 */
#include "collector/probe/openmp/llvm/kmp.h"

#include <string.h>

#include "collector/probe/core/attach.h"
#include "collector/probe/core/frames.h"
#include "collector/probe/core/names.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/host/modules.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/runtime.h"
#include "collector/probe/threads/waits.h"

PER_THREAD const void *noted_caller, *noted_outlined;
PER_THREAD Registers noted_fork;
PER_THREAD bool will_hear_release;

// NOLINTBEGIN(bugprone-reserved-identifier): the runtime's own names

/* The runtime's ident_t. With -g its text is ";FILE;FUNCTION;LINE;COLUMN;;", which stripping the binary leaves in. */
typedef struct {
    int32_t reserved, flags, more_reserved[2];
    const char *text;
} SourceIdentity;

RARE static void publish_place(Thread *thread, const SourceIdentity *place, Site site)
{
    const char *file = place && place->text && *place->text == ';' ? place->text + 1 : "";
    const char *function = strchr(file, ';'), *line = function ? strchr(function + 1, ';') : NULL;
    const size_t nr_digits = line && line[1] != '0' ? strspn(line + 1, "0123456789") : 0;
    char text[PATH_SIZE];
    if (!nr_digits || nr_digits + 1 + (size_t)(function - file) > sizeof text)
        return;
    memcpy(text, line + 1, nr_digits);
    text[nr_digits] = ':';
    memcpy(text + nr_digits + 1, file, (size_t)(function - file));
    name_publish(thread, id_of_told_place(site), text, nr_digits + 1 + (size_t)(function - file), NULL);
}

static inline void note_place(Thread *thread, const void *place, const void *code, bool is_entry)
{
    static PER_THREAD const void *recent[NR_RECENT_SITES];
    const void **known = &recent[(uintptr_t)code / 4 % NR_RECENT_SITES];
    if (*known == code)
        return;
    *known = code;
    publish_place(thread, place, is_entry ? site_of_entry(thread, code) : site_of_call(thread, code));
}

static void note_caller(const void *place, const void *caller)
{
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (!thread)
        return;
    noted_caller = caller;
    note_place(thread, place, caller, false);
    observe_around_runtime(thread, MOMENT_WORKED);
}

/*
 * libomp stores the return address of these calls for their events. But beside a tool that asks for releases, any
 * thread that leaves a critical section clears what is stored for the initial thread, whose event then has no address.
 */

EXPORTED void __kmpc_barrier(void *place, int32_t id)
{
    note_caller(place, CALLER);
    REAL(__kmpc_barrier, CALLER)(place, id);
}

static void note_mutex(const void *place, const void *caller)
{
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (!thread || will_hear_release) /* one of these functions may call another */
        return;
    will_hear_release = true;
    noted_caller = caller;
    note_place(thread, place, caller, false);
}

static void note_release(void)
{
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (thread)
        mutex_leave(thread);
}

EXPORTED void __kmpc_critical(void *place, int32_t id, void *name)
{
    note_mutex(place, CALLER);
    LibraryWait wait;
    critical_begin(&wait, true, name, CALLER);
    REAL(__kmpc_critical, CALLER)(place, id, name);
    critical_end(&wait);
}

EXPORTED void __kmpc_critical_with_hint(void *place, int32_t id, void *name, uint32_t hint)
{
    note_mutex(place, CALLER);
    LibraryWait wait;
    critical_begin(&wait, true, name, CALLER);
    REAL(__kmpc_critical_with_hint, CALLER)(place, id, name, hint);
    critical_end(&wait);
}

EXPORTED void __kmpc_end_critical(void *place, int32_t id, void *name)
{
    if (this_plain_thread)
        wait_release_if_held(name);
    REAL(__kmpc_end_critical, CALLER)(place, id, name);
    note_release();
}

EXPORTED void __kmpc_ordered(void *place, int32_t id)
{
    note_mutex(place, CALLER);
    REAL(__kmpc_ordered, CALLER)(place, id);
}

EXPORTED void __kmpc_end_ordered(void *place, int32_t id)
{
    REAL(__kmpc_end_ordered, CALLER)(place, id);
    note_release();
}

EXPORTED int32_t __kmpc_omp_taskwait(void *place, int32_t id)
{
    note_caller(place, CALLER);
    return REAL(__kmpc_omp_taskwait, CALLER)(place, id);
}

#ifdef VARIADIC_TRAMPOLINE

/* The trampoline leaves the frame pointer as the program has it. */
static void *prepare_fork(EntryPoint entry, const void *outlined, const void *const *return_slot, const void *place,
                          uint64_t frame_pointer)
{
    void *real = runtime_entry(runtime_for(outlined), entry, *return_slot);
    HOLD(thread, thread_attach());
    if (thread) {
        if (thread_in_team(FRONT_OMPT))
            noted_caller = *return_slot;
        if (thread->nr_scopes)
            scopes_unwind(thread, (StackCall){.stack = return_slot + 1});
        process_flag(thread->process, PROCESS_CALLED_KMP);
        noted_outlined = outlined;
        noted_fork = (Registers){(uintptr_t)*return_slot, (uintptr_t)(return_slot + 1), frame_pointer, 0};
        note_place(thread, place, outlined, true);
    }
    return real;
}

__attribute__((used)) static void *prepare_fork_call(const void *outlined, const void *const *return_slot,
                                                     const void *place)
{
    return prepare_fork(ENTRY___kmpc_fork_call, outlined, return_slot, place, CALLERS_REGISTERS.fp);
}

__attribute__((used)) static void *prepare_fork_teams(const void *outlined, const void *const *return_slot,
                                                      const void *place)
{
    return prepare_fork(ENTRY___kmpc_fork_teams, outlined, return_slot, place, CALLERS_REGISTERS.fp);
}

VARIADIC_TRAMPOLINE(__kmpc_fork_call, prepare_fork_call);
VARIADIC_TRAMPOLINE(__kmpc_fork_teams, prepare_fork_teams);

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
    HOLD(thread, thread_in_team(FRONT_OMPT));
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
        note_caller(place, CALLER);                                                                           \
        REAL(__kmpc_dispatch_init_##size, CALLER)(place, id, code, first, last, step, chunk);                 \
        describe_loop(code, chunk, CALLER);                                                                   \
    }                                                                                                         \
                                                                                                              \
    EXPORTED int __kmpc_dispatch_next_##size(void *place, int32_t id, void *is_last, void *first, void *last, \
                                             void *step)                                                      \
    {                                                                                                         \
        __typeof__(&__kmpc_dispatch_next_##size) const real = REAL(__kmpc_dispatch_next_##size, CALLER);      \
        HOLD(thread, thread_in_team(FRONT_OMPT));                                                             \
        observe_around_runtime(thread, MOMENT_WORKED);                                                        \
        ChunkCall call = chunk_begin(thread, false);                                                          \
        int got_chunk = 0;                                                                                    \
        OUTSIDE(thread, got_chunk = real(place, id, is_last, first, last, step));                             \
        call.start = got_chunk ? call.start : 0; /* the last call holds the event that ends the loop */       \
        chunk_end(call, got_chunk);                                                                           \
        observe_around_runtime(thread, MOMENT_WAITED);                                                        \
        return got_chunk;                                                                                     \
    }

DISPATCH(4, int32_t, int32_t)
DISPATCH(4u, uint32_t, int32_t)
DISPATCH(8, int64_t, int64_t)
DISPATCH(8u, uint64_t, int64_t)

/* flang does not say what kind of construct it divides, and beside a tool libomp would print a warning about that. */
static void *describe_static_loop(void *place, const void *caller)
{
    enum { OF_COMPILER = 0x2, LOOP = 0x200, SECTIONS = 0x400, DISTRIBUTE = 0x800 };
    static SourceIdentity plain_loop = {.flags = OF_COMPILER | LOOP, .text = ";unknown;unknown;0;0;;"};
    const int32_t flags = place ? ((const SourceIdentity *)place)->flags : LOOP;
    if (!(flags & DISTRIBUTE)) {
        note_caller(place, caller);
        noted_caller = caller; /* also outside a team */
    }
    return flags & (LOOP | SECTIONS | DISTRIBUTE) ? place : &plain_loop;
}

#define STATIC_LOOP(size, Step)                                                                                    \
    EXPORTED void __kmpc_for_static_init_##size(void *place, int32_t id, int32_t code, void *is_last, void *first, \
                                                void *last, void *stride, Step step, Step chunk)                   \
    {                                                                                                              \
        place = describe_static_loop(place, CALLER);                                                               \
        REAL(__kmpc_for_static_init_##size, CALLER)(place, id, code, is_last, first, last, stride, step, chunk);   \
    }

STATIC_LOOP(4, int32_t)
STATIC_LOOP(4u, int32_t)
STATIC_LOOP(8, int64_t)
STATIC_LOOP(8u, int64_t)

/* An iteration of an ordered loop that skips its ordered block waits for its turn in here. */
#define ITERATION_END(size)                                                    \
    EXPORTED void __kmpc_dispatch_fini_##size(void *place, int32_t id)         \
    {                                                                          \
        HOLD(thread, thread_in_team(FRONT_OMPT));                              \
        if (thread)                                                            \
            mutex_ask(thread);                                                 \
        OUTSIDE(thread, REAL(__kmpc_dispatch_fini_##size, CALLER)(place, id)); \
        if (thread)                                                            \
            turn_passed(thread);                                               \
    }

ITERATION_END(4)
ITERATION_END(4u)
ITERATION_END(8)
ITERATION_END(8u)

EXPORTED void __kmpc_doacross_wait(void *place, int32_t id, const int64_t *indices)
{
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (thread)
        mutex_ask(thread);
    OUTSIDE(thread, REAL(__kmpc_doacross_wait, CALLER)(place, id, indices));
    if (thread)
        dependence_met(thread, site_of_call(thread, CALLER));
}

static inline void note_allocation(const void *place, int32_t flags, const void *entry)
{
    enum { DETACHABLE = 1 << 6 };
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (thread) {
        if (flags & DETACHABLE)
            task_note_detached(thread);
        note_place(thread, place, entry, true);
        member_of(thread)->creation.entry = entry;
        member_of(thread)->creation.start = task_creation_skips(thread, entry) ? 0 : clock_now();
    }
}

EXPORTED void *__kmpc_omp_task_alloc(void *place, int32_t id, int32_t flags, size_t size, size_t shared_size,
                                     void *entry)
{
    __typeof__(&__kmpc_omp_task_alloc) const real = REAL(__kmpc_omp_task_alloc, CALLER);
    note_allocation(place, flags, entry);
    return real(place, id, flags, size, shared_size, entry);
}

/* An untied task queues its own next part with the same call, but without allocating. */
static Frame *begin_creation(Thread *thread)
{
    if (!thread || !member_of(thread)->creation.start)
        return NULL;
    const int64_t start = member_of(thread)->creation.start;
    member_of(thread)->creation.start = 0;
    return task_creation_begin(thread, ROW_TASK, site_of_entry(thread, member_of(thread)->creation.entry), start);
}

EXPORTED int32_t __kmpc_omp_task(void *place, int32_t id, void *task)
{
    HOLD(thread, thread_in_team(FRONT_OMPT));
    const void *entry = thread ? member_of(thread)->creation.entry : NULL;
    Frame *frame = begin_creation(thread);
    int32_t result = 0;
    OUTSIDE(thread, result = REAL(__kmpc_omp_task, CALLER)(place, id, task));
    task_creation_end(thread, frame, entry);
    return result;
}

static TaskLink *link_with_dependences(Thread *thread, const void *list, int32_t count)
{
    enum { WRITES = 1 << 1, EXCLUDES = 1 << 2 };
    const struct {
        uintptr_t address;
        size_t size;
        uint8_t flags;
    } *dependences = list;
    TaskLink *link = task_link(thread, true);
    for (int32_t i = 0; link && i < count && i < MOST_DEPENDENCES; i++)
        link_add_dependence(link, dependences[i].address, dependences[i].flags & (WRITES | EXCLUDES));
    return link;
}

EXPORTED int32_t __kmpc_omp_task_with_deps(void *place, int32_t id, void *task, int32_t count, void *dependences,
                                           int32_t nr_unaliased, void *unaliased)
{
    HOLD(thread, thread_in_team(FRONT_OMPT));
    const void *entry = thread ? member_of(thread)->creation.entry : NULL;
    Frame *frame = begin_creation(thread);
    if (thread)
        member_of(thread)->creation.link = link_with_dependences(thread, dependences, count);
    int32_t result = 0;
    OUTSIDE(thread, result = REAL(__kmpc_omp_task_with_deps, CALLER)(place, id, task, count, dependences, nr_unaliased,
                                                                     unaliased));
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
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (!thread)
        return (DependenceWait){0};
    DependenceWait wait = {thread, NULL, member_of(thread)->creation.entry,
                           member_of(thread)->creation.start || member_of(thread)->creation.untimed};
    member_of(thread)->creation.untimed = NULL;
    member_of(thread)->creation.start = 0;
    wait.frame = task_wait_begin(thread, ROW_TASKWAIT, site_of_call(thread, caller));
    return wait;
}

static void end_dependence_wait(DependenceWait wait)
{
    HOLD(thread, wait.thread);
    if (!thread || !thread->strand)
        return;
    task_wait_end(thread, wait.frame);
    member_of(thread)->creation.entry = wait.entry;
    member_of(thread)->creation.start = wait.is_creating ? clock_now() : 0;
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
