/*
 * Tells waiting from transfer by the calls' lengths alone, so that no message, trace or common clock is needed. Among
 * calls of one kind and size, on all ranks, some have waited for nobody: those show what such a call costs by itself.
 */
#ifndef COLLECTOR_CONVERT_MPI_WAITING_H
#define COLLECTOR_CONVERT_MPI_WAITING_H

#include "collector/constructs/placement.h"
#include "collector/recording/network.h"

/* The calls of one thread at one site that are alike in kind, size and length. Times are nanoseconds. */
typedef struct {
    const CallPath *path;
    uint32_t process, thread;
    MpiSubject subject;
    double of[NR_MPI_VALUES];
    double wait, certain_wait; /* the latter: even if the network is slow */
    double possible_wait;      /* besides that wait, if the network is fast */
} Calls;

typedef VECTOR(Calls) CallList;

void estimate_waiting(CallList all, const Network *network, uint32_t nr_ranks, bool spans_nodes);

#endif
