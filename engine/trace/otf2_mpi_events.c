/* Reads the sides of messages and of collective operations. */
#include "engine/trace/otf2_events.h"

static uint32_t process_with(const EventReader *reader, OTF2_CommRef id, uint32_t rank)
{
    const Communicator *communicator = map_get(&reader->archive->communicators, id, 0);
    const uint32_t thread = !communicator                        ? NONE
                            : !communicator->threads.count       ? reader->thread
                            : rank < communicator->threads.count ? communicator->threads.items[rank]
                                                                 : NONE;
    return thread == NONE ? NONE : reader->events->threads.items[thread].process;
}

static uint32_t begin_endpoint(const EventReader *reader, EndpointList *list)
{
    const uint32_t visit = present_visit(reader);
    PUSH(*list, (Endpoint){reader->events->visits.items[visit].start, visit, NONE, NONE, NONE, 0, 0, 0});
    return (uint32_t)list->count - 1;
}

static uint32_t completing_visit(const EventReader *reader)
{
    reader->events->visits.items[present_visit(reader)].nr_failures = 0;
    return present_visit(reader);
}

/* The index of what the request stands for, or NONE. */
static uint32_t take_request(const EventReader *reader, uint64_t request, unsigned kind)
{
    Pending *pending = map_get(&reader->requests, request, 0);
    if (!pending || pending->kind != kind)
        return NONE;
    pending->kind = PENDING_NOTHING;
    return pending->index;
}

static uint32_t add_send(const EventReader *reader, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                         uint64_t size)
{
    const uint32_t index = begin_endpoint(reader, &reader->events->sends);
    Endpoint *send = &reader->events->sends.items[index];
    *send = (Endpoint){send->start,
                       send->call,
                       NONE,
                       process_of(reader->events, send->call),
                       process_with(reader, communicator, receiver),
                       communicator,
                       tag,
                       size};
    return index;
}

static OTF2_CallbackCode on_send(EVENT, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag, uint64_t size)
{
    const EventReader *reader = advance(context, tick);
    const uint32_t index = add_send(reader, receiver, communicator, tag, size);
    if (usage_of(reader->events, present_visit(reader)) == USAGE_MPI_BLOCKING)
        reader->events->sends.items[index].completion = present_visit(reader);
    return outcome(reader);
}

static OTF2_CallbackCode on_send_start(EVENT, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag, uint64_t size,
                                       uint64_t request)
{
    EventReader *reader = advance(context, tick);
    *entry_in(reader, &reader->requests, request) =
        (Pending){PENDING_SEND, add_send(reader, receiver, communicator, tag, size)};
    return outcome(reader);
}

static OTF2_CallbackCode on_send_end(EVENT, uint64_t request)
{
    const EventReader *reader = advance(context, tick);
    const uint32_t index = take_request(reader, request, PENDING_SEND), visit = completing_visit(reader);
    if (index != NONE)
        reader->events->sends.items[index].completion = visit;
    return outcome(reader);
}

static OTF2_CallbackCode on_receive_start(EVENT, uint64_t request)
{
    EventReader *reader = advance(context, tick);
    *entry_in(reader, &reader->requests, request) =
        (Pending){PENDING_RECEIVE, begin_endpoint(reader, &reader->events->receives)};
    reader->nr_open_receives++;
    return outcome(reader);
}

static void end_receive(const EventReader *reader, uint32_t index, uint32_t sender, OTF2_CommRef communicator,
                        uint32_t tag, uint64_t size)
{
    Events *events = reader->events;
    index = index == NONE ? begin_endpoint(reader, &events->receives) : index;
    Endpoint *receive = &events->receives.items[index];
    *receive = (Endpoint){receive->start,
                          receive->call,
                          completing_visit(reader),
                          process_with(reader, communicator, sender),
                          process_of(events, receive->call),
                          communicator,
                          tag,
                          size};
}

static OTF2_CallbackCode on_receive(EVENT, uint32_t sender, OTF2_CommRef communicator, uint32_t tag, uint64_t size)
{
    end_receive(advance(context, tick), NONE, sender, communicator, tag, size);
    return outcome(context);
}

static OTF2_CallbackCode on_receive_end(EVENT, uint32_t sender, OTF2_CommRef communicator, uint32_t tag, uint64_t size,
                                        uint64_t request)
{
    EventReader *reader = advance(context, tick);
    const uint32_t index = take_request(reader, request, PENDING_RECEIVE);
    reader->nr_open_receives -= index != NONE;
    end_receive(reader, index, sender, communicator, tag, size);
    return outcome(reader);
}

static OTF2_CallbackCode on_cancelled(EVENT, uint64_t request)
{
    EventReader *reader = advance(context, tick);
    const uint32_t send = take_request(reader, request, PENDING_SEND);
    if (send != NONE)
        reader->events->sends.items[send].to = NONE;
    reader->nr_open_receives -= take_request(reader, request, PENDING_RECEIVE) != NONE;
    return outcome(reader);
}

/* Without data, an operation need not wait for anybody. */
static Dependence dependence_of(OTF2_CollectiveOp operation, bool has_data)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return NEEDS_ALL;
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        return has_data ? NEEDS_ALL : NEEDS_OTHER;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return NEEDS_ROOT;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return ROOT_NEEDS_ALL;
    default:
        return NEEDS_OTHER;
    }
}

static uint32_t begin_arrival(const EventReader *reader)
{
    const uint32_t visit = present_visit(reader);
    PUSH(reader->events->arrivals, (Arrival){reader->events->visits.items[visit].start, visit, .completion = NONE});
    return (uint32_t)reader->events->arrivals.count - 1;
}

static void end_arrival(const EventReader *reader, uint32_t index, OTF2_CollectiveOp operation,
                        OTF2_CommRef communicator, uint32_t root, uint64_t size)
{
    Arrival *arrival = &reader->events->arrivals.items[index];
    arrival->completion = completing_visit(reader);
    arrival->communicator = map_get(&reader->archive->communicators, communicator, 0);
    arrival->dependence = dependence_of(operation, size > 0);
    arrival->is_root = process_with(reader, communicator, root) == process_of(reader->events, arrival->call);
    arrival->size = size;
}

static OTF2_CallbackCode on_collective(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef communicator, uint32_t root,
                                       uint64_t sent, uint64_t received)
{
    const EventReader *reader = advance(context, tick);
    if (usage_of(reader->events, present_visit(reader)) == USAGE_MPI_BLOCKING)
        end_arrival(reader, begin_arrival(reader), operation, communicator, root, sent > received ? sent : received);
    return outcome(reader);
}

static OTF2_CallbackCode on_collective_start(EVENT, uint64_t request)
{
    EventReader *reader = advance(context, tick);
    *entry_in(reader, &reader->requests, request) = (Pending){PENDING_COLLECTIVE, begin_arrival(reader)};
    return outcome(reader);
}

static OTF2_CallbackCode on_collective_end(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef communicator, uint32_t root,
                                           uint64_t sent, uint64_t received, uint64_t request)
{
    const EventReader *reader = advance(context, tick);
    const uint32_t index = take_request(reader, request, PENDING_COLLECTIVE);
    if (index != NONE)
        end_arrival(reader, index, operation, communicator, root, sent > received ? sent : received);
    return outcome(reader);
}

void set_mpi_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
    ON(MpiSend, on_send);
    ON(MpiIsend, on_send_start);
    ON(MpiIsendComplete, on_send_end);
    ON(MpiRecv, on_receive);
    ON(MpiIrecvRequest, on_receive_start);
    ON(MpiIrecv, on_receive_end);
    ON(MpiRequestCancelled, on_cancelled);
    ON(MpiCollectiveEnd, on_collective);
    ON(NonBlockingCollectiveRequest, on_collective_start);
    ON(NonBlockingCollectiveComplete, on_collective_end);
}
