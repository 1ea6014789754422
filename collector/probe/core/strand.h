/*
 * A strand is a thread's part in something that runs beside other threads, such as an OpenMP team. Its frames are the
 * constructs that it is in, and they add up into its report. Whoever begins a strand owns it, its group and its report.
 */
#ifndef COLLECTOR_PROBE_CORE_STRAND_H
#define COLLECTOR_PROBE_CORE_STRAND_H

#include "collector/probe/host/basics.h"

enum { MOST_NESTED_STRANDS = 16, MOST_CAUSES = 6 };

typedef enum {
    FRAME_BASE,
    FRAME_BARRIER,
    FRAME_CONSTRUCT,
    FRAME_MUTEX,
    FRAME_TASK,
    FRAME_CREATION,
    FRAME_TASK_WAIT,
    FRAME_MPI,
    FRAME_WAIT /* in the C library */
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
        uint64_t nr_calls;     /* for chunks */
        uint64_t lock;         /* of a mutex */
        struct TaskLink *link; /* of a task that is followed */
    };
    bool is_executor; /* of a single or a master */
    bool is_untied;
    bool may_wait;      /* a creation with dependences */
    bool is_later_part; /* of an untied task */
    const void *task, *resumes;
} Frame;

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

/* What one strand reports of one interval. In a team, the master reads it once the barrier has released all. */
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

/* What the strands that run side by side have in common. */
typedef struct {
    uint64_t path;
    Site site;
    uint64_t user_region;     /* the path of the one around it, or 0 */
    _Atomic bool was_crowded; /* two of them were on one CPU */
} Group;

/* The call that has opened a group. Its part of the stack lasts as long as the group. */
typedef struct ForkPoint {
    Registers call; /* zero if it is not known */
    uint64_t path;
    const struct ForkPoint *outer;
} ForkPoint;

typedef struct {
    const Group *group;
    uint32_t index, team_size;
    uint32_t width;     /* the threads of all groups that run side by side */
    uint32_t front_end; /* a number by which its owner knows it */
    IntervalReport *report;
    Frame *base;
    const ForkPoint *fork;
} Strand;

#endif
