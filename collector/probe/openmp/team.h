/* What the probe keeps of OpenMP teams and their members. */
#ifndef COLLECTOR_PROBE_OPENMP_TEAM_H
#define COLLECTOR_PROBE_OPENMP_TEAM_H

#include "collector/probe/core/thread.h"

enum { PREFETCH_REACH = 4096, MOST_BRIEF_TASKS = 4 };

typedef enum { FRONT_ANY, FRONT_GOMP, FRONT_OMPT, FRONT_POMP2 } FrontEnd;

/* One is read while the other is written. A CPU prefetches within a page, and would take its neighbour's lines. */
typedef struct {
    _Alignas(PREFETCH_REACH) IntervalReport of_parity[2];
} IntervalReports;

typedef struct {
    /* Members read this part, which changes as little as can be, and most of the time only its first cache line. */
    Group group;
    uint64_t first_ordinal;
    uint32_t outer_width;
    uint32_t capacity;
    FrontEnd front_end;
    IntervalReports *reports;          /* by member */
    _Atomic uint64_t task_ordinal;     /* the latest interval in which a task was created */
    _Atomic uint64_t eventful_ordinal; /* the latest whose reports hold more than times */
    const struct Runtime *runtime;
    uint64_t serial; /* only while events are observed */
    _Atomic bool has_detached_tasks;
    const struct Member *master, *outer; /* the latter: the master's part in the enclosing team, or NULL */

    _Alignas(64) _Atomic int64_t longest_chains[2]; /* of tasks, by the parity of the interval */

    /* The master's own. */
    _Alignas(PREFETCH_REACH) RowKind kind;
    Site caller;
    ForkPoint fork;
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

/* A task construct whose creations are so brief that timing each would change how the runtime schedules them. */
typedef struct {
    const void *entry;
    Row *row;
    uint32_t countdown;
    int64_t ctrl; /* the mean of the timed ones */
} BriefTask;

/* A task's creation that is under way. libomp's takes two calls. */
typedef struct {
    const void *entry;
    int64_t start; /* 0 unless it is timed */
    const BriefTask *untimed;
    struct TaskLink *link; /* for libomp's event */
} TaskCreation;

/* A thread's part in a team. */
typedef struct Member {
    Strand strand;
    Team *team;
    uint64_t ordinal;        /* of its interval */
    uint64_t last_construct; /* its path, if it began in this interval */
    BarrierRole role;        /* of the barrier that it is in, as is the site */
    Site barrier_site;
    const void *barrier_caller;
    uint64_t barrier_scope;
    TaskCreation creation;
    BriefTask brief_tasks[MOST_BRIEF_TASKS]; /* of this interval */
} Member;

/* One thread's. */
typedef struct {
    bool counts_regions; /* its last one was only counted, so the last fork's cost serves for the next */
    int64_t fork_cost;
    Row *last_gap;                     /* NULL if the last serial code was more than that */
    Team *forked[MOST_NESTED_STRANDS]; /* by depth, as are the next */
    Member members[MOST_NESTED_STRANDS];
    struct History *recent_histories[NR_RECENT_SITES]; /* by site */
} Teams;

extern StateKey teams_key;

/* NULL until the thread has forked or joined a team. */
static inline Teams *teams_of(const Thread *thread)
{
    return thread_state_if_any(thread, &teams_key);
}

/* NULL outside recorded teams. */
static inline Member *member_of(const Thread *thread)
{
    return (Member *)thread->strand;
}

/* Even within a team that is not recorded. NULL in serial code. */
static inline Member *innermost_member(const Thread *thread)
{
    return thread->depth ? &teams_of(thread)->members[thread->depth - 1] : NULL;
}

/* The thread, if it is in a team that this front end records. */
static inline Thread *thread_in_team(FrontEnd front_end)
{
    Thread *thread = this_thread;
    return thread && thread->strand && (front_end == FRONT_ANY || thread->strand->front_end == front_end) ? thread
                                                                                                          : NULL;
}

#endif
