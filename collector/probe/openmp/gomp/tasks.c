/*
 * libgomp's tasks. To time a task its function must be wrapped, but its data must stay as it is: the runtime writes
 * event handles, loop bounds and reductions into it. So each task function gets one of a pool of stand-ins, which
 * know from their own number whom to call.
 */
#include <string.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/gomp/gomp.h"
#include "collector/probe/openmp/prediction.h"

typedef void (*Body)(void *data);
typedef void (*Copier)(void *to, void *from);
typedef void (*TaskCall)(Body, void *, Copier, long, long, bool, unsigned, void **, int, void *);

enum {
    NR_STAND_INS = 1024,
    LARGEST_FOLLOWED = 2048,
    TASK_FINAL = 1 << 1,
    TASK_DEPEND = 1 << 3,
    TASKLOOP_NOGROUP = 1 << 11,
    TASK_DETACH = 1 << 13
};

static _Atomic Body bodies[NR_STAND_INS];
static _Atomic bool is_taskloop[NR_STAND_INS];

static inline void run_body(Body body, void *data, RowKind kind, TaskLink *link)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    Frame *frame = NULL;
    if (thread)
        frame = member_of(thread)->creation.untimed ? task_begin_at_once(thread)
                                                    : task_begin(thread, kind, site_of_entry(thread, body));
    if (frame && (link || modelled_clock))
        task_follow(thread, frame, link);
    OUTSIDE(thread, body(data));
    if (frame)
        task_end(thread, frame, true);
}

__attribute__((noinline)) static void run_task(void *data, size_t number)
{
    run_body(atomic_load_explicit(&bodies[number], memory_order_relaxed), data,
             atomic_load_explicit(&is_taskloop[number], memory_order_relaxed) ? ROW_TASKLOOP : ROW_TASK, NULL);
}

/* clang-format off */
#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define TIMES_64(X, n) TIMES_8(X, n##0) TIMES_8(X, n##1) TIMES_8(X, n##2) TIMES_8(X, n##3) \
                       TIMES_8(X, n##4) TIMES_8(X, n##5) TIMES_8(X, n##6) TIMES_8(X, n##7)
#define TIMES_512(X, n) TIMES_64(X, n##0) TIMES_64(X, n##1) TIMES_64(X, n##2) TIMES_64(X, n##3) \
                        TIMES_64(X, n##4) TIMES_64(X, n##5) TIMES_64(X, n##6) TIMES_64(X, n##7)
#define OCTAL_NUMBERS(X) TIMES_512(X, 00) TIMES_512(X, 01)
#define DEFINE_STAND_IN(n) static void stand_in_##n(void *data) { run_task(data, n); }
#define NAME_STAND_IN(n) stand_in_##n,

OCTAL_NUMBERS(DEFINE_STAND_IN)
static const Body stand_ins[NR_STAND_INS] = {OCTAL_NUMBERS(NAME_STAND_IN)};
/* clang-format on */

static Body stand_in_for(Thread *thread, Body body, RowKind kind)
{
    const size_t first = (size_t)((uintptr_t)body * 0x9e3779b97f4a7c15U >> 40);
    for (size_t tried = 0; tried < NR_STAND_INS; tried++) {
        const size_t number = (first + tried) % NR_STAND_INS;
        Body known = atomic_load(&bodies[number]);
        if (!known && atomic_compare_exchange_strong(&bodies[number], &known, body))
            known = body;
        if (known != body)
            continue;
        if (atomic_load(&is_taskloop[number]) != (kind == ROW_TASKLOOP))
            atomic_store(&is_taskloop[number], kind == ROW_TASKLOOP);
        return stand_ins[number];
    }
    process_flag(thread->process, PROCESS_TASKS_UNSEEN);
    return body;
}

/* A task that is followed has this in front of its data. The runtime writes only into a detached one's. */
typedef struct {
    Body body;
    TaskLink *link;
    size_t offset; /* of the data */
    Copier copy;
    void *original;
} TaskHead;

static void run_followed(void *block)
{
    const TaskHead *head = block;
    run_body(head->body, (char *)block + head->offset, ROW_TASK, head->link);
}

static void copy_followed(void *to, void *from)
{
    const TaskHead *head = from;
    *(TaskHead *)to = *head;
    head->copy((char *)to + head->offset, head->original);
}

/* Their number and that of the written ones; or 0, their number, and those of the written, exclusive and read ones. */
static void add_dependences(TaskLink *link, void *const *list)
{
    enum { OBJECT_READS = 1 };
    const uintptr_t *words = (const uintptr_t *)list;
    const bool is_short = words[0];
    const size_t first = is_short ? 2 : 5, nr_written = is_short ? words[1] : words[2] + words[3];
    for (size_t i = 0; i < words[!is_short] && i < MOST_DEPENDENCES; i++) {
        const uintptr_t *object = !is_short && i >= nr_written + words[4] ? list[first + i] : NULL;
        link_add_dependence(link, object ? object[0] : words[first + i],
                            object ? object[1] != OBJECT_READS : i < nr_written);
    }
}

__attribute__((noinline)) static void create_followed(Thread *thread, TaskCall real, TaskHead head, size_t size,
                                                      size_t alignment, bool is_deferrable, unsigned flags,
                                                      void **dependences, int priority)
{
    alignment = alignment < _Alignof(TaskHead) ? _Alignof(TaskHead) : alignment;
    head.offset = (sizeof head + alignment - 1) / alignment * alignment;
    head.link->is_undeferred |= !is_deferrable;
    head.link->is_final |= (flags & TASK_FINAL) != 0;
    if (flags & TASK_DEPEND)
        add_dependences(head.link, dependences);
    char room[alignment + head.offset + (head.copy ? 0 : size)];
    char *block = room + -(uintptr_t)room % alignment;
    memcpy(block, &head, sizeof head);
    if (!head.copy && size)
        memcpy(block + head.offset, head.original, size);
    OUTSIDE(thread, real(run_followed, block, head.copy ? copy_followed : NULL, (long)(head.offset + size),
                         (long)alignment, is_deferrable, flags, dependences, priority, NULL));
}

EXPORTED void GOMP_task(Body body, void *data, Copier copy, long size, long alignment, bool is_deferrable,
                        unsigned flags, void **dependences, int priority, void *detach)
{
    __typeof__(&GOMP_task) const real = REAL(GOMP_task, body);
    HOLD(thread, thread_in_team(FRONT_GOMP));
    const Body wrapped = thread ? stand_in_for(thread, body, ROW_TASK) : body;
    if (thread && flags & TASK_DETACH)
        task_note_detached(thread);
    const bool is_timed = thread && (flags & TASK_DEPEND || !task_creation_skips(thread, body));
    Frame *frame = is_timed ? task_creation_begin(thread, ROW_TASK, site_of_entry(thread, body), 0) : NULL;
    if (frame)
        frame->may_wait = flags & TASK_DEPEND;
    const bool may_follow = frame && !(flags & TASK_DETACH) && (copy || size + alignment <= LARGEST_FOLLOWED);
    TaskLink *link = may_follow ? task_link(thread, flags & TASK_DEPEND) : NULL;
    if (link)
        create_followed(thread, real, (TaskHead){body, link, 0, copy, data}, (size_t)size, (size_t)alignment,
                        is_deferrable, flags, dependences, priority);
    else
        OUTSIDE(thread,
                real(wrapped, data, copy, size, alignment, is_deferrable, flags, dependences, priority, detach));
    task_creation_end(thread, frame, body);
}

/* Unless it has nogroup, the call also waits for its tasks. */
static Frame *begin_taskloop(Thread *thread, Body body, unsigned flags)
{
    const Site site = site_of_entry(thread, body);
    if (modelled_clock)
        predict_taskloop(thread);
    return flags & TASKLOOP_NOGROUP ? task_creation_begin(thread, ROW_TASKLOOP, site, 0)
                                    : task_wait_begin(thread, ROW_TASKLOOP, site);
}

#define TASKLOOP(name, Index)                                                                                         \
    EXPORTED void name(Body body, void *data, Copier copy, long size, long alignment, unsigned flags,                 \
                       unsigned long nr_tasks, int priority, Index start, Index end, Index step)                      \
    {                                                                                                                 \
        HOLD(thread, thread_in_team(FRONT_GOMP));                                                                     \
        const Body wrapped = thread ? stand_in_for(thread, body, ROW_TASKLOOP) : body;                                \
        Frame *frame = thread ? begin_taskloop(thread, body, flags) : NULL;                                           \
        OUTSIDE(thread,                                                                                               \
                REAL(name, body)(wrapped, data, copy, size, alignment, flags, nr_tasks, priority, start, end, step)); \
        if (frame)                                                                                                    \
            task_wait_end(thread, frame);                                                                             \
    }

TASKLOOP(GOMP_taskloop, long)
TASKLOOP(GOMP_taskloop_ull, unsigned long long)

#define TASK_WAIT(name, kind, parameter, argument)                                                  \
    EXPORTED void name(parameter)                                                                   \
    {                                                                                               \
        HOLD(thread, thread_in_team(FRONT_GOMP));                                                   \
        Frame *frame = thread ? task_wait_begin(thread, kind, site_of_call(thread, CALLER)) : NULL; \
        OUTSIDE(thread, REAL(name, CALLER)(argument));                                              \
        if (frame)                                                                                  \
            task_wait_end(thread, frame);                                                           \
    }

TASK_WAIT(GOMP_taskwait, ROW_TASKWAIT, void, )
TASK_WAIT(GOMP_taskwait_depend, ROW_TASKWAIT, void **dependences, dependences)
TASK_WAIT(GOMP_taskgroup_end, ROW_TASKGROUP, void, )
