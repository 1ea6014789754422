/* What the members of the modelled team note between two barriers, and what the master makes of it. */
#ifndef COLLECTOR_PROBE_OPENMP_MODELLED_INTERVAL_H
#define COLLECTOR_PROBE_OPENMP_MODELLED_INTERVAL_H

#include "collector/probe/openmp/team.h"
#include "collector/probe/simulation/queueing.h"

enum { MOST_DEALT_ROWS = 32 };

/* Times count from the start of the interval. */
typedef struct {
    _Atomic uint64_t nr_tickets;
    _Atomic int64_t nr_open_tasks, taskloop_start, ordered_release;
    _Atomic bool is_locked; /* for the next five */
    Pieces pieces;
    int64_t longest_path;
    uint32_t nr_rows;
    struct {
        const Row *row;
        int64_t work;
    } rows[MOST_DEALT_ROWS];
    Processor processors[MOST_MODELLED_THREADS];
    int64_t dealt_in_waits[MOST_MODELLED_THREADS];
    LockUser users[MOST_MODELLED_THREADS];
} ModelledInterval;

bool modelled_intervals_create(void);
/* One is read while the next is written. */
ModelledInterval *modelled_interval(uint64_t ordinal);

static inline LockTallies *locks_of(ModelledInterval *interval, const Member *member)
{
    return &interval->users[member->strand.index].locks;
}

/* A piece with a count is dealt later. A row, if there is one, gives up its work so far, to be shared out likewise. */
void note_piece(Thread *thread, ModelledInterval *interval, Piece piece, Row *row);
void note_arrival(ModelledInterval *interval, const Member *member, int64_t at);
/* For a member that waits for all tasks from that time on. Gives when they end, and how long it works on them. */
int64_t deal_so_far(Thread *thread, ModelledInterval *interval, const Member *member, int64_t at, int64_t *worked);
/* In the calling thread's rows for that member, and in its report. The outer construct may be NULL. */
void book_wait(Thread *thread, const Row *row, const Row *outer, uint32_t index, IntervalReport *report, int64_t wait);
/* After the barrier. Gives the time at which the master leaves it. */
int64_t rewrite_reports(Thread *thread, const Member *master, bool closes_region);

#endif
