/* What the MPI wrappers tell the probe. They are a library of their own, and look these functions up by name. */
#ifndef COLLECTOR_PROBE_MPI_CALLS_H
#define COLLECTOR_PROBE_MPI_CALLS_H

#include <stddef.h>

#include "collector/tables/trace_events.h"

enum { MOST_POLLED_SITES = 4 };

/*
 * A test that finds nothing takes less time than recording it. So once a thread's tests keep failing, the wrappers only
 * count most of them, and time the others closely. The probe says which, and books the counted ones at their mean.
 */
typedef struct {
    uint32_t nr_left; /* to be counted before the next is timed */
    struct PolledSite {
        const void *caller;
        Row *row;
        Figures *figures;
        uint32_t nr_unbooked;
    } sites[MOST_POLLED_SITES];
} Polling;

typedef struct {
    const char *name; /* a literal, whose address stands for it */
    const void *caller;
    bool is_test;
    Polling *polling; /* the thread's */

    /* Needed only when it has ended. */
    Awaited awaited;
    uint32_t group_size, nr_requests;
    int64_t nr_messages, bytes; /* that it has sent, started or received */
    int64_t bytes_completed;
    int64_t nr_under_way, bytes_under_way; /* other requests, whose data the library may move meanwhile */
    bool is_scattered;                     /* some of the data is not contiguous */

    int64_t length;      /* of a test: between two readings of the clock around the library's own function; else 0 */
    bool may_count_next; /* no large transfer is under way, which would make some tests long */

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
void aslcheck_mpi_send(int receiver, int64_t bytes); /* the rank in MPI_COMM_WORLD, or -1 */
int64_t aslcheck_mpi_clock(void);
bool aslcheck_mpi_is_traced(void);
void aslcheck_mpi_reach(MpiStage stage, int rank, int nr_ranks);

#endif
