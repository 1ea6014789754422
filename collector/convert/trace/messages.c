/* Writes what happens within an MPI call. The probe knows only handles, so requests are followed here. */
#include <string.h>
#include <strings.h>

#include "collector/convert/trace/writer.h"

typedef struct {
    Event event;
    OTF2_CommRef communicator;
    OTF2_CollectiveOp operation;
    uint64_t id; /* 0 unless it is under way */
} TracedRequest;

static OTF2_CollectiveOp operation_of(const char *function)
{
    static const char *const names[] = {"barrier",
                                        "bcast",
                                        "gather",
                                        "gatherv",
                                        "scatter",
                                        "scatterv",
                                        "allgather",
                                        "allgatherv",
                                        "alltoall",
                                        "alltoallv",
                                        "alltoallw",
                                        "allreduce",
                                        "reduce",
                                        "reduce_scatter",
                                        "scan",
                                        "exscan",
                                        "reduce_scatter_block"};
    const char *name = starts_with(function, "MPI_") ? function + strlen("MPI_") : function;
    const char *blocking = name + (name[0] == 'I');
    const size_t length = strlen(blocking) - (ends_with_ignoring_case(name, "_init") ? strlen("_init") : 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncasecmp(blocking, names[i], length) == 0)
            return (OTF2_CollectiveOp)(OTF2_COLLECTIVE_OP_BARRIER + i);
    return strcmp(name, "Finalize") == 0 ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE : OTF2_COLLECTIVE_OP_CREATE_HANDLE;
}

static bool is_rank(const EventWriter *events, const TracedRequest *request, int32_t rank)
{
    return rank >= 0 && (size_t)rank < events->writer->groups.items[request->communicator].members.count;
}

static uint32_t root_of(const EventWriter *events, const TracedRequest *request)
{
    return is_rank(events, request, request->event.peer) ? (uint32_t)request->event.peer : OTF2_COLLECTIVE_ROOT_NONE;
}

static void start(EventWriter *events, TracedRequest *request)
{
    const Event *event = &request->event;
    request->id = ++events->nr_requests;
    if (event->kind == EVENT_SEND)
        OTF2_EvtWriter_MpiIsend(events->out, NULL, tick_of(events), (uint32_t)event->peer, request->communicator,
                                (uint32_t)event->tag, event->detail, request->id);
    else if (event->kind == EVENT_RECEIVE)
        OTF2_EvtWriter_MpiIrecvRequest(events->out, NULL, tick_of(events), request->id);
    else
        OTF2_EvtWriter_NonBlockingCollectiveRequest(events->out, NULL, tick_of(events), request->id);
}

/* A cancelled receive's status names no sender. MPICH gives an exchange no status, so that keeps what it asked for. */
static void complete(EventWriter *events, TracedRequest *request, const Event *status)
{
    const Event *event = &request->event;
    status = event->detail && event->peer >= 0 && event->tag >= 0 ? event : status;
    if (event->kind == EVENT_SEND)
        OTF2_EvtWriter_MpiIsendComplete(events->out, NULL, tick_of(events), request->id);
    else if (event->kind == EVENT_COLLECTIVE)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(events->out, NULL, tick_of(events), request->operation,
                                                     request->communicator, root_of(events, request), event->detail,
                                                     event->detail, request->id);
    else if (is_rank(events, request, status->peer))
        OTF2_EvtWriter_MpiIrecv(events->out, NULL, tick_of(events), (uint32_t)status->peer, request->communicator,
                                (uint32_t)status->tag, status->detail, request->id);
    else
        OTF2_EvtWriter_MpiRequestCancelled(events->out, NULL, tick_of(events), request->id);
    request->id = 0;
}

static void write_blocking(EventWriter *events, const TracedRequest *request)
{
    const Event *event = &request->event;
    if (event->kind == EVENT_COLLECTIVE) {
        OTF2_EvtWriter_MpiCollectiveBegin(events->out, NULL, tick_of(events));
        events->now = event->time > events->now ? event->time : events->now;
        OTF2_EvtWriter_MpiCollectiveEnd(events->out, NULL, tick_of(events), request->operation, request->communicator,
                                        root_of(events, request), event->detail, event->detail);
    } else if (is_rank(events, request, event->peer)) {
        (event->kind == EVENT_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            events->out, NULL, tick_of(events), (uint32_t)event->peer, request->communicator, (uint32_t)event->tag,
            event->detail);
    }
}

void write_mpi_event(EventWriter *events, const Event *event)
{
    const uint32_t *group =
        event->number ? map_get(&events->writer->communicators, events->process, event->number) : &(uint32_t){0};
    TracedRequest *known = event->subject ? map_get(&events->requests, event->subject, 0) : NULL;
    if (event->kind == EVENT_START && known)
        start(events, known);
    if (event->kind == EVENT_COMPLETE && known && known->id)
        complete(events, known, event);
    if (event->kind < EVENT_SEND || event->kind > EVENT_COLLECTIVE || !group)
        return;
    const TracedRequest request = {*event, *group, event->kind == EVENT_COLLECTIVE ? operation_of(events->function) : 0,
                                   0};
    if (!event->subject) {
        write_blocking(events, &request);
        return;
    }
    if (event->kind == EVENT_SEND && !is_rank(events, &request, event->peer))
        return;
    /* Sends that are over at once all get the same handle. */
    if (known && known->id && known->event.kind == EVENT_SEND)
        complete(events, known, event);
    if (!known)
        map_put(&events->requests, event->subject, 0,
                known = ARENA_NEW(events->writer->conversion->arena, TracedRequest));
    *known = request;
    if (!event->is_persistent)
        start(events, known);
}
