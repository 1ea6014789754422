/* Remembers what non-blocking calls have started, for the calls that complete it or move it on. */
#ifndef COLLECTOR_PROBE_MPI_WRAPPERS_REQUESTS_H
#define COLLECTOR_PROBE_MPI_WRAPPERS_REQUESTS_H

#include "collector/probe/mpi/calls.h"

enum { NO_RECEIVER = -2 };

typedef struct {
    Awaited awaited;
    int64_t bytes;
    bool is_scattered;
    int receiver; /* of a send: its rank in MPI_COMM_WORLD, or -1 */
} Request;

void request_remember(uintptr_t handle, Request request);
/* False if it is not known. */
bool request_find(uintptr_t handle, Request *request);

/* These keep track of what the calling thread has under way, and tell each call what it may have had to move. */
void under_way_add(Request request);
void under_way_after_waiting(MpiCall *call, bool is_completion);
void under_way_after_test(MpiCall *call);

#endif
