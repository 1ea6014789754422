/* Adds the rows of all processes up by construct, thread and call path, so that every thread-second has one place. */
#ifndef COLLECTOR_CONVERT_ROWS_H
#define COLLECTOR_CONVERT_ROWS_H

#include "collector/constructs/placement.h"
#include "collector/convert/timeline.h"

/* The probe's figures, and those that only the launcher can know. */
typedef struct {
    Times times;
    int64_t idle, induced_idle, unmeasured, mpi_wait;
} Sums;

typedef struct {
    uint32_t process, thread;
    Sums sums;
} ThreadSums;

/* A construct may have rows of all three sorts, which cover the same time and the same executions. */
typedef enum { SORT_REGION = 1, SORT_INTERVAL = 2, SORT_FRAME = 4 } RowSort;

typedef struct {
    unsigned sorts;
    Sums sums;
    uint64_t nr_executions, nr_iterations, nr_chunks, nr_tasks;
    bool has_iterations, is_sampled, is_throttled;
    Schedule schedule;
    int64_t chunk_size;
    uint32_t least_team, largest_team;
    double team_seconds, thread_seconds; /* their quotient is the mean team size */
    double lost_wall, lost;              /* and theirs the width */
    VECTOR(ThreadSums *) threads;
    InstanceList instances;
} Account;

typedef struct {
    Sums sums;
    uint64_t nr_executions;
    bool is_used;
} PathAccount;

typedef struct {
    Account *accounts;  /* by the construct's index */
    PathAccount *paths; /* by the context's index */
    Map contexts;       /* by a process's index and a row's path */
    Map threads;        /* their sums, by account, and process and thread */
} Ledger;

/* All but the maps lives in the placer's arena. */
Ledger make_ledger(Placer *placer, const RecordedRun *run, const Timeline *timeline);

void ledger_book(Ledger *ledger, Arena *arena, const CallPath *context, uint32_t process, uint32_t thread,
                 const Sums *sums);
void ledger_free(Ledger *ledger);

/* In thinning.c: keeps the extremes and an even sample of the rest, with the same total weight, in order of start. */
void thin_instances(InstanceList *instances);

#endif
