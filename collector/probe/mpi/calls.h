/* What the MPI wrappers tell the probe. They are a library of their own, and look these functions up by name. */
#ifndef COLLECTOR_PROBE_MPI_CALLS_H
#define COLLECTOR_PROBE_MPI_CALLS_H

#include <stddef.h>

#include "collector/tables/trace_events.h"

typedef struct {
    const char *name; /* a literal, whose address stands for it */
    const void *caller;
    bool is_test;

    /* Needed only when it has ended. */
    Awaited awaited;
    uint32_t group_size, nr_requests;
    int64_t nr_messages, bytes; /* that it has sent, started or received */
    int64_t bytes_completed;
    int64_t nr_under_way, bytes_under_way; /* other requests, whose data the library may move meanwhile */
    bool is_scattered;                     /* some of the data is not contiguous */

    const Event *events; /* for a trace; the probe gives them their times */
    size_t nr_events;

    /* The probe's own. */
    Row *row;
    void *frame;
    int64_t start;
    bool is_deferred; /* a test of which only the start has been noted */
} MpiCall;

typedef enum { STAGE_STARTED, STAGE_FINALISED, STAGE_UNKNOWN_LIBRARY, STAGE_NEVER_STARTED } MpiStage;

void aslcheck_mpi_enter(MpiCall *call);
void aslcheck_mpi_leave(const MpiCall *call);
bool aslcheck_mpi_is_traced(void);
void aslcheck_mpi_reach(MpiStage stage, int rank, int nr_ranks);

#endif
