/* What the probe keeps for each thread and team. It is private to the process, unlike the tables. */
#ifndef COLLECTOR_PROBE_CORE_STATE_H
#define COLLECTOR_PROBE_CORE_STATE_H

#include "collector/probe/host/basics.h"

enum {
    PREFETCH_REACH = 4096,
    MOST_NESTED_TEAMS = 16,
    MOST_FRAMES = 4096,
    MOST_CAUSES = 6,
    MOST_HELD_LOCKS = 16,
    MOST_BRIEF_TASKS = 4,
    MOST_SCOPES = 512,
    NR_RECENT_SITES = 64,
};

typedef enum { FRONT_GOMP, FRONT_OMPT, FRONT_POMP2, FRONT_ANY } FrontEnd;

/* Time by which a thread was held up, and for which others may wait at the next barrier. */
typedef struct {
    const Row *row;
    int64_t amount;
} Cause;

/* Figures for an interval or for serial code, whose row is known only when it has ended. */
typedef struct {
    uint32_t count;
    struct PendingTable *table;
} PendingFigures;

/* What one member reports of one interval. The master reads it once the barrier has released the team. */
typedef struct {
    _Alignas(64) uint64_t ordinal;
    int64_t begin, arrival, finish; /* finish: the end of its last task in the barrier, else its arrival */
    int64_t nested, nested_in_barrier;
    int64_t own_no_cpu, own_probe, own_io; /* outside nested constructs */
    int64_t no_cpu, probe;                 /* with them */
    int64_t construct_work, construct_ctrl;
    int64_t after_single; /* from skipping a single to the next construct */
    uint32_t nr_tasks;
    int32_t cpu;
    uint8_t is_new_thread, nr_causes;
    PendingFigures pending;
    Cause causes[MOST_CAUSES];
} IntervalReport;

/* One is read while the other is written. A CPU prefetches within a page, and would take its neighbour's lines. */
typedef struct {
    _Alignas(PREFETCH_REACH) IntervalReport of_parity[2];
} IntervalReports;

typedef struct {
    /* Members read this part, which changes as little as can be, and most of the time only its first cache line. */
    uint64_t path, first_ordinal;
    Site site;
    uint32_t outer_width;
    uint32_t capacity;
    FrontEnd front_end;
    const struct Runtime *runtime;
    IntervalReports *reports;          /* by member */
    _Atomic uint64_t task_ordinal;     /* the latest interval in which a task was created */
    _Atomic uint64_t eventful_ordinal; /* the latest whose reports hold more than times */
    uint64_t user_region, serial;      /* the latter only while tracing */
    _Atomic bool has_detached_tasks, was_crowded;
    const struct Member *master, *outer; /* the latter: the master's part in the enclosing team, or NULL */
    struct Window *_Atomic window;       /* page sampling's own */

    /* The master's own. */
    _Alignas(PREFETCH_REACH) RowKind kind;
    Site caller;
    uint64_t parent_path, scope;
    bool is_top_level;
    uint32_t size;
    uint64_t ordinal;
    int64_t forked, released;
    Row *row, *previous_row; /* the region's, and that of the barrier that released the present interval */
    Instance previous;       /* complete only when the members have left that barrier */
    uint64_t previous_count; /* that it stands for; 0 if that interval was only counted */
    int64_t previous_latency;
    bool previous_goes_on;
    Times fork_times;
    struct History *history; /* if the region was forked by the shortcut */
} Team;

typedef enum {
    FRAME_MEMBER,
    FRAME_BARRIER,
    FRAME_CONSTRUCT,
    FRAME_MUTEX,
    FRAME_TASK,
    FRAME_CREATION,
    FRAME_TASK_WAIT,
    FRAME_MPI
} FrameKind;

/* A construct that a thread is in. Its own time is what its nested frames leave. */
typedef struct {
    FrameKind kind;
    Row *row;
    uint64_t path;
    int64_t start;
    int64_t nested;  /* in the frames directly above, with the probe's cost for them */
    int64_t foreign; /* in tasks that merely ran meanwhile, at any depth */
    int64_t no_cpu, io;
    int64_t entry_wait, entry_ctrl;
    int64_t idle_since; /* of a wait: when its last task ended */
    Row *last_task;
    Row *estimated_row; /* the last task whose creation here was only counted, and all such estimates */
    int64_t estimated;
    union {
        uint64_t nr_calls; /* for chunks */
        uint64_t lock;     /* of a mutex */
    };
    bool is_executor; /* of a single or a master */
    bool is_untied;
    bool may_wait;      /* a creation with dependences */
    bool is_later_part; /* of an untied task */
    const void *task, *resumes;
} Frame;

/* A task construct whose creations are so brief that timing each would change how the runtime schedules them. */
typedef struct {
    const void *entry;
    Row *row;
    uint32_t countdown;
    int64_t ctrl; /* the mean of the timed ones */
} BriefTask;

/* A thread's part in a team. */
typedef struct Member {
    Team *team;
    uint32_t index, team_size, width;
    FrontEnd front_end;
    uint64_t ordinal;
    IntervalReport *report;
    Frame *base;
    uint64_t last_construct; /* its path, if it began in this interval */
    BarrierRole role;        /* of the barrier that it is in, as is the site */
    Site barrier_site;
    const void *barrier_caller;
    uint64_t barrier_scope;
    BriefTask brief_tasks[MOST_BRIEF_TASKS]; /* of this interval */
} Member;

typedef struct {
    int64_t at, cpu_time;
    long voluntary, involuntary;
} CpuReading;

typedef struct {
    const void *id;
    Row *row;
    int64_t since;
    uint32_t depth;
} HeldLock;

typedef struct {
    uint64_t hash;
    void *record;
} IndexEntry;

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
    uint32_t level;       /* of teams */
    StackCall call;       /* of a function */
    bool is_recursive, begins_task;
    int64_t start, nested, foreign; /* as in a frame */
    Times times;                    /* of a user's region in serial code: its buckets */
} Scope;

typedef struct Thread {
    Member *member; /* NULL outside teams, and in those that are not recorded */
    Frame *top;
    uint32_t nr_members, nr_unrecorded_teams;
    ProcessRecord *process;
    struct Module *last_module;
    CpuReading cpu;
    int64_t known_delay; /* its time without a CPU so far */
    bool works_long;     /* a reading fell due since its last wait */
    int64_t serial_probe, serial_io;
    Instance unscoped; /* the serial code since the last region that was in no scope */
    size_t nr_scopes, nr_names;
    uint64_t random, nr_teams_joined, nr_intervals;
    bool is_new, ended_last_region, knows_cpu;
    bool counts_regions; /* its last one was only counted, so the last fork's cost serves for the next */
    int64_t fork_cost;
    Row *last_gap; /* NULL if the last serial code was more than that */

    IndexEntry *index; /* of its rows and tallies */
    size_t nr_indexed, index_capacity;
    char *free_bytes;
    size_t nr_free_bytes;
    Row *overflow_row; /* stands in when the tables are full, so that enclosing constructs still add up */
    ThreadRecord *record;
    PendingFigures serial_pending;
    struct Tracer *tracer; /* exact mode's own */
    EventChunk *chunk;

    int64_t asked_for_mutex, last_failed_test, last_failed_poll, nr_failed_polls, last_traced_failure;
    const void *tested_lock;
    HeldLock held[MOST_HELD_LOCKS];
    uint32_t nr_held;

    /* From a wrapper to the OMPT event that follows within it. */
    const void *caller, *outlined, *task_entry;
    int64_t creation_start;
    const BriefTask *untimed_creation; /* under way */
    bool is_in_lock_routine, is_at_reported_critical;
    bool has_forked; /* so that a front end below this one does not report the team again */

    struct Thread *next_free;
    Row *recent_rows[NR_RECENT_SITES]; /* by site, as are the next */
    struct History *recent_histories[NR_RECENT_SITES];
    Team *teams[MOST_NESTED_TEAMS];
    Member members[MOST_NESTED_TEAMS];
    Scope scopes[MOST_SCOPES];
    Frame frames[MOST_FRAMES];
} Thread;

#endif
