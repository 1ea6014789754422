#include "collector/probe/mpi/wrappers/tracing.h"

#include <stdlib.h>
#include <string.h>

#include "collector/probe/mpi/wrappers/communicators.h"
#include "collector/probe/mpi/wrappers/requests.h"

static bool is_ignored(const Arguments *arguments, Word status)
{
    const Library *library = arguments->library;
    bool is_found = !arguments->is_fortran && status == library->ignored_status;
    for (size_t i = 0; arguments->is_fortran && i < sizeof library->ignored_in_fortran / sizeof(Word *); i++)
        is_found |= library->ignored_in_fortran[i] && *library->ignored_in_fortran[i] == status;
    return is_found;
}

/* The call gets the address of the handle, also in C. */
static Word comm_behind(const Arguments *arguments, int position)
{
    const Library *library = arguments->library;
    const void *place = word_at(arguments, position);
    Word comm = library->has_pointer_handles && !arguments->is_fortran
                    ? *(const Word *)place
                    : library->comm_from_fortran(*(const int *)place);
    return comm == library->no_comm ? NULL : comm;
}

void trace_before_call(Tracing *tracing, Arguments *arguments)
{
    const MpiFunction *function = arguments->function;
    const bool has_requests = function->requests && word_at(arguments, function->requests);
    const int given = !has_requests ? 0 : function->nr_requests ? int_at(arguments, function->nr_requests) : 1;
    const size_t count = given > 0 ? (size_t)given : 0;
    void *statuses = tracing->room.statuses;
    tracing->allocated =
        count > FEW_REQUESTS ? malloc(count * (sizeof(Event) + sizeof(uintptr_t) + 3 * sizeof(int64_t))) : NULL;
    tracing->events = tracing->allocated ? tracing->allocated : tracing->room.events;
    tracing->handles = tracing->allocated ? (uintptr_t *)(tracing->events + count) : tracing->room.handles;
    statuses = tracing->allocated ? tracing->handles + count : statuses;
    tracing->nr_events = 0;
    tracing->nr_handles = count <= FEW_REQUESTS || tracing->allocated ? (int)count : 0;
    for (int i = 0; i < tracing->nr_handles; i++)
        tracing->handles[i] = request_at(arguments, function->requests, i);
    if (function->status && (size_t)tracing->nr_handles == count &&
        is_ignored(arguments, word_at(arguments, function->status)))
        arguments->words[function->status - 1] = statuses;
    if (function->new_comm && !function->comm && word_at(arguments, function->new_comm) &&
        comm_behind(arguments, function->new_comm))
        communicator_forget(comm_behind(arguments, function->new_comm));
}

static void add(Tracing *tracing, Event event)
{
    tracing->events[tracing->nr_events++] = event;
}

/* Fortran's statuses are laid out as C's are, in both libraries. */
static void read_status(const Arguments *arguments, int index, Event *event)
{
    const Library *library = arguments->library;
    int64_t status[3] = {0}, bytes = 0;
    int fields[2];
    memcpy(status, word_at(arguments, arguments->function->status) + (ptrdiff_t)index * library->status_size,
           (size_t)library->status_size);
    memcpy(fields, (const char *)status + library->source_index * sizeof(int), sizeof fields);
    event->peer = fields[0];
    event->tag = fields[1];
    if (library->elements_in((Word)status, library->byte, &bytes) == 0 && bytes > 0)
        event->detail = (uint64_t)bytes;
}

static void add_completion(Tracing *tracing, const Arguments *arguments, int index, int status)
{
    Event event = {EVENT_COMPLETE, .subject = index >= 0 && index < tracing->nr_handles ? tracing->handles[index] : 0,
                   .peer = -1};
    Request request;
    if (event.subject && (!request_find(event.subject, &request) || request.awaited == AWAITS_SENDER ||
                          request.awaited == AWAITS_PARTNERS))
        read_status(arguments, status, &event);
    if (event.subject)
        add(tracing, event);
}

/* Fortran counts from 1, but MPICH 4.0's mpi_f08 does not. A request that has been freed shows which is meant. */
static int completed_index(const Tracing *tracing, const Arguments *arguments, int given)
{
    const bool is_freed = given >= 0 && given < tracing->nr_handles &&
                          request_at(arguments, arguments->function->requests, given) != tracing->handles[given];
    const bool is_other_freed =
        given > 0 && given <= tracing->nr_handles &&
        request_at(arguments, arguments->function->requests, given - 1) != tracing->handles[given - 1];
    return !arguments->is_fortran || given < 0 || (is_freed && !is_other_freed) ? given : given - 1;
}

static void add_completions(Tracing *tracing, const Arguments *arguments)
{
    const MpiFunction *function = arguments->function;
    /* Where there is an array of indices, their number comes before it. */
    const bool lists_some = function->indices == 4;
    const int *indices = function->indices ? (const int *)word_at(arguments, function->indices) : NULL;
    const int count = !indices ? tracing->nr_handles : lists_some ? *(const int *)word_at(arguments, 3) : 1;
    for (int i = 0; i < count && i < tracing->nr_handles; i++)
        add_completion(tracing, arguments, indices ? completed_index(tracing, arguments, indices[i]) : i, i);
}

static bool find_communicator(Tracing *tracing, const Arguments *arguments, Word comm, uint32_t *number)
{
    Event event;
    const bool is_known = communicator_find(arguments->library, comm, &event);
    if (event.kind == EVENT_COMMUNICATOR)
        add(tracing, event);
    *number = event.number;
    return is_known;
}

static void add_messages(Tracing *tracing, const Arguments *arguments, Event event)
{
    const MpiFunction *function = arguments->function;
    const bool sends = function->use != USE_RECEIVE && function->buffer.count,
               receives = !sends || function->use == USE_EXCHANGE;
    event.kind = EVENT_SEND;
    event.peer = int_at(arguments, function->peer);
    event.tag = int_at(arguments, function->peer + 1);
    if (sends && event.peer >= 0) {
        event.detail = (uint64_t)bytes_in(arguments, function->buffer, &(MpiCall){0});
        add(tracing, event);
        if (receives) /* the one request of an exchange stands for its receive */
            tracing->events[tracing->nr_events - 1].subject = 0;
    }
    event.kind = EVENT_RECEIVE;
    event.detail = 0;
    if (function->second_peer && function->new_request) {
        event.peer = int_at(arguments, function->second_peer);
        event.tag = int_at(arguments, function->second_peer + 1);
        event.detail = (uint64_t)bytes_in(arguments, function->second, &(MpiCall){0});
    }
    if (receives && function->status)
        read_status(arguments, 0, &event);
    if (receives && (function->status ? event.peer >= 0 : event.peer != arguments->library->no_process))
        add(tracing, event);
}

static bool is_among_neighbours(const MpiFunction *function)
{
    return strstr(function->name, "eighbor_") != NULL;
}

void trace_after_call(Tracing *tracing, const Arguments *arguments, MpiCall *call)
{
    const MpiFunction *function = arguments->function;
    const Library *library = arguments->library;
    const bool has_root = function->use == USE_FROM_ROOT || function->use == USE_TO_ROOT;
    const bool is_among_some = strcmp(function->name, "MPI_Comm_create_group") == 0;
    Word comm =
        function->comm ? handle_at(arguments, function->comm, library->comm_from_fortran, library->no_comm) : NULL;
    Event event = {EVENT_COLLECTIVE, function->is_persistent,
                   .subject = function->new_request ? request_at(arguments, function->new_request, 0) : 0,
                   .detail = (uint64_t)call->bytes, .peer = has_root ? int_at(arguments, function->peer) : -1};
    const bool is_known = call->awaited != AWAITS_IN_VAIN && find_communicator(tracing, arguments, comm, &event.number);
    for (int i = 0; function->use == USE_START && i < tracing->nr_handles; i++)
        add(tracing, (Event){EVENT_START, .subject = tracing->handles[i]});
    if (function->requests && function->use != USE_START && call->awaited != AWAITS_IN_VAIN)
        add_completions(tracing, arguments);
    else if (is_known && function->peer && !has_root)
        add_messages(tracing, arguments, event);
    else if ((is_known && !is_among_some && !is_among_neighbours(function)) || function->use == USE_FINALIZE)
        add(tracing, event);
    if (function->new_comm && function->comm) {
        Word made = comm_behind(arguments, function->new_comm);
        communicator_derive(library, comm, made, !is_among_some);
        if (!function->new_request)
            find_communicator(tracing, arguments, made, &event.number);
    }
    call->events = tracing->events;
    call->nr_events = tracing->nr_events;
}

void trace_end(Tracing *tracing)
{
    free(tracing->allocated);
}
