/*
 * Threads that share a CPU hardly meet at a lock. On the modelled machine they queue for their first turns, and an
 * interval lasts at least as long as its busiest lock is held. Times count from the start of an interval.
 */
#ifndef COLLECTOR_PROBE_SIMULATION_QUEUEING_H
#define COLLECTOR_PROBE_SIMULATION_QUEUEING_H

#include "collector/probe/simulation/dealing.h"

enum { MOST_TALLIED_LOCKS = 8 };

typedef struct {
    uint64_t lock;
    const Row *row, *outer; /* of the longest turn, and of the construct around it or NULL */
    int64_t nr_turns, held, longest;
    int64_t first_turn, last_release;
    bool is_in_pieces; /* so that any thread may come to take it */
} LockTally;

/* One thread's. With more locks than fit, the least held gives way. */
typedef struct {
    uint32_t count;
    LockTally items[MOST_TALLIED_LOCKS];
} LockTallies;

typedef struct {
    LockTallies locks;
    int64_t end;  /* of its own code, which the pieces are no part of */
    int64_t wait; /* the result */
} LockUser;

void tally_turns(LockTallies *tallies, const LockTally *turns);
/* The processors have had their pieces, and the scratch has room for one of each. Gives the busiest lock, if any. */
LockTally queue_for_lock(LockUser *users, const Processor *processors, uint32_t count, Piece *scratch);

#endif
