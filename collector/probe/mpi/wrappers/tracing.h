/* Turns a call into the events of a trace: whom it sends to, whose message it gets, and which requests it completes. */
#ifndef COLLECTOR_PROBE_MPI_WRAPPERS_TRACING_H
#define COLLECTOR_PROBE_MPI_WRAPPERS_TRACING_H

#include "collector/probe/mpi/wrappers/arguments.h"

enum { FEW_REQUESTS = 16 };

/* What is kept for each request while the call runs. */
typedef struct {
    Event events[FEW_REQUESTS + 4];
    uintptr_t handles[FEW_REQUESTS];
    int64_t statuses[3 * FEW_REQUESTS];
} TraceRoom;

typedef struct {
    Event *events;
    size_t nr_events;
    uintptr_t *handles; /* as they were before */
    int nr_handles;
    void *allocated; /* where there are more than a few */
    TraceRoom room;
} Tracing;

/* Before read_before_call. It replaces ignored statuses. */
void trace_before_call(Tracing *tracing, Arguments *arguments);
/* Only if it has succeeded, and after read_after_call. The call's events last until the end. */
void trace_after_call(Tracing *tracing, const Arguments *arguments, MpiCall *call);
void trace_end(Tracing *tracing);

#endif
