/* What the core keeps for each thread. Front ends and observers keep their own state beside it. */
#ifndef COLLECTOR_PROBE_CORE_THREAD_H
#define COLLECTOR_PROBE_CORE_THREAD_H

#include "collector/probe/core/strand.h"
#include "collector/probe/host/process.h"

enum { MOST_FRAMES = 4096, MOST_SCOPES = 512, MOST_HELD_LOCKS = 16, NR_RECENT_SITES = 64, MOST_STATES = 8 };

/* A call on a thread's stack: the stack pointer within it, and where it returns to. */
typedef struct {
    const void *const *stack;
    const void *caller;
    const void *entry; /* the call of the hook */
} StackCall;

#define CALLERS_STACK ((const void *const *)__builtin_dwarf_cfa())

/* A user's region or an instrumented function that a thread is in. Unlike a frame, it goes on through barriers. */
typedef struct Scope {
    Site id;
    RowKind kind;
    Row *row;             /* NULL if it is not recorded */
    struct Scope *active; /* itself, else the innermost recorded one, or NULL */
    const Frame *frame;   /* in which it began */
    uint32_t level;       /* the thread's depth */
    StackCall call;       /* of a function */
    bool is_recursive, begins_task;
    int64_t start, nested, foreign; /* as in a frame */
    Times times;                    /* of a user's region in serial code: its buckets */
} Scope;

typedef struct {
    const void *id;
    Row *row;
    int64_t since;
    uint32_t depth;
} HeldLock;

typedef struct {
    int64_t asked_at, last_failed_test;
    const void *tested;
    uint32_t nr_held;
    HeldLock held[MOST_HELD_LOCKS];
} Locks;

typedef struct {
    uint64_t hash;
    void *record;
} IndexEntry;

/* Of the thread's records in the tables. */
typedef struct {
    IndexEntry *entries;
    size_t count, capacity, nr_names;
    char *free_bytes;
    size_t nr_free_bytes;
} RecordIndex;

typedef struct {
    CpuReading last;
    int64_t known_delay;   /* its time without a CPU so far */
    int64_t calm_time;     /* of brief intervals, since a reading last found much */
    uint64_t nr_intervals; /* the thread's, at the last reading */
    bool works_long;       /* a reading fell due since its last wait */
    int64_t unbooked[NR_KERNEL_VALUES];
} CpuHistory;

/* The serial code since the last region. */
typedef struct {
    bool is_own; /* this thread ended that region, and so runs it */
    int64_t probe, io;
    Site orphaned_loop;     /* whose directive has begun outside any team, or 0 */
    int64_t orphaned_since; /* the start or the end of the last such loop */
    Instance unscoped;
    PendingFigures pending;
} SerialCode;

typedef struct Thread {
    Strand *strand; /* NULL in serial code, and in what is not recorded */
    Frame *top;
    uint32_t depth, nr_unrecorded; /* the strands that it is in, and the teams that are not recorded within those */
    bool is_held, is_in_mpi;
    bool is_in_runtime; /* or in the probe, until it next reads the clock; only a modelled clock asks, and clears it */
    bool is_plain;      /* it counts for a run of plain threads */
    ProcessRecord *process;
    CpuHistory cpu;
    size_t nr_scopes;
    uint64_t random, nr_strands, nr_intervals;
    bool is_new;
    void *states[MOST_STATES];
    SerialCode serial;
    RecordIndex index;
    Row *overflow_row; /* stands in when the tables are full, so that enclosing constructs still add up */
    ThreadRecord *record;
    struct Thread *next_free;
    Locks locks;
    Row *recent_rows[NR_RECENT_SITES]; /* by site */
    Scope scopes[MOST_SCOPES];
    Frame frames[MOST_FRAMES];
} Thread;

extern PER_THREAD Thread *this_thread;
extern PER_THREAD bool is_first_thread;

/* For the front end of plain threads, once the process has any; else NULL. */
typedef struct {
    void (*step_aside)(bool is_aside); /* around I/O that may wait for another process */
    void (*end_thread)(Thread *thread), (*end_process)(Thread *thread);
    void (*after_fork)(void);
} ThreadHooks;

extern const ThreadHooks *_Atomic thread_hooks;

/*
 * A signal handler may enter the probe while that is changing the thread's state, and so may code of the program's that
 * the probe calls, such as its malloc. So every entry point holds the thread, and one that gets NULL records nothing.
 */
static inline Thread *thread_hold(Thread *thread)
{
    if (!thread || __builtin_expect(thread->is_held, false))
        return NULL;
    thread->is_held = true;
    atomic_signal_fence(memory_order_seq_cst);
    return thread;
}

static inline void thread_let_go(Thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (thread)
        thread->is_held = false;
}

static inline void thread_let_go_at(Thread *const *variable)
{
    thread_let_go(*variable);
}

/* Declares the variable, and holds the thread until its block ends. */
#define HOLD(variable, thread) __attribute__((cleanup(thread_let_go_at))) Thread *const variable = thread_hold(thread)

/* For a call of the runtime, which may wait, run the program's code, or never return. */
#define OUTSIDE(thread, ...)   \
    do {                       \
        thread_let_go(thread); \
        __VA_ARGS__;           \
        thread_hold(thread);   \
    } while (0)

Thread *thread_create(ProcessRecord *process); /* NULL without memory */
void thread_note_affinity(Thread *thread);
/* Charges a cost of the probe's to what the thread is in. */
void thread_add_probe(Thread *thread, int64_t cost);

/* For up to MOST_STATES - 1 parts of the probe: so many bytes, which start as zero and pass on with the Thread. */
typedef struct {
    size_t size;
    _Atomic unsigned slot; /* 0 until it is first used */
} StateKey;

RARE void *thread_create_state(Thread *thread, StateKey *key);

static inline void *thread_state_if_any(const Thread *thread, StateKey *key)
{
    return thread->states[atomic_load_explicit(&key->slot, memory_order_relaxed)];
}

/* NULL without memory. */
static inline void *thread_state(Thread *thread, StateKey *key)
{
    void *state = thread_state_if_any(thread, key);
    return state ? state : thread_create_state(thread, key);
}

static inline Scope *active_scope(const Thread *thread)
{
    return thread->nr_scopes ? thread->scopes[thread->nr_scopes - 1].active : NULL;
}

/* The path of the innermost scope, if no construct has begun within it; else 0. */
static inline uint64_t present_scope(const Thread *thread)
{
    const Scope *scope = active_scope(thread);
    return scope && scope->level == thread->depth && (!scope->level || scope->frame >= thread->top)
               ? scope->row->key.path
               : 0;
}

static inline bool is_in_barrier(const Thread *thread)
{
    return thread->top > thread->strand->base && thread->strand->base[1].kind == FRAME_BARRIER;
}

/* From 0 to below the limit. The probe has no floating point, which would raise the program's flags. */
static inline uint64_t thread_random(Thread *thread, uint64_t limit)
{
    thread->random = thread->random * 6364136223846793005U + 1442695040888963407U;
    return (uint64_t)((unsigned __int128)thread->random * limit >> 64);
}

#endif
