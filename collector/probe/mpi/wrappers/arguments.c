#include "collector/probe/mpi/wrappers/arguments.h"

#include "collector/probe/mpi/wrappers/communicators.h"
#include "collector/probe/mpi/wrappers/requests.h"

static _Thread_local __attribute__((tls_model("initial-exec"))) int64_t bytes_since_fence;

Word word_at(const Arguments *arguments, int position)
{
    return arguments->words[position - 1];
}

int int_at(const Arguments *arguments, int position)
{
    return arguments->is_fortran ? *(const int *)word_at(arguments, position)
                                 : (int)(intptr_t)word_at(arguments, position);
}

Word handle_at(const Arguments *arguments, int position, Word (*from_fortran)(int), Word null)
{
    const bool is_number = arguments->is_fortran || !arguments->library->has_pointer_handles;
    Word handle = is_number ? from_fortran(int_at(arguments, position)) : word_at(arguments, position);
    return handle == null ? NULL : handle;
}

static bool has_holes(const Library *library, Word type, int64_t size, int64_t count)
{
    int64_t start = 0, extent = 0;
    return (library->type_true_extent(type, &start, &extent) == 0 && extent != size) ||
           (count > 1 && library->type_extent(type, &start, &extent) == 0 && extent != size);
}

/* That of a partitioned call is always large. */
static int64_t count_at(const Arguments *arguments, int position)
{
    if (!arguments->has_large_counts && !arguments->function->partitions)
        return int_at(arguments, position);
    return arguments->is_fortran ? *(const int64_t *)word_at(arguments, position)
                                 : (intptr_t)word_at(arguments, position);
}

int64_t bytes_in(const Arguments *arguments, Buffer buffer, MpiCall *call)
{
    enum { SMALLEST_SLOW_TO_PACK = 256 };
    const Library *library = arguments->library;
    const uint32_t group_size = call->group_size;
    if (!buffer.count)
        return 0;
    const int partitions = arguments->function->partitions;
    const int64_t factor = buffer.is_for_each ? group_size : partitions ? (uint32_t)int_at(arguments, partitions) : 1;
    int64_t count = 0;
    if (!buffer.has_counts && __builtin_mul_overflow(count_at(arguments, buffer.count), factor, &count))
        return 0;
    const void *counts = word_at(arguments, buffer.count);
    for (uint32_t rank = 0; buffer.has_counts && counts && rank < group_size; rank++)
        count += arguments->has_large_counts ? ((const int64_t *)counts)[rank] : ((const int *)counts)[rank];
    Word type = count > 0 ? handle_at(arguments, buffer.type, library->type_from_fortran, library->no_type) : NULL;
    int64_t size = 0, bytes = 0;
    if (!type || library->type_size(type, &size) != 0 || size <= 0 || __builtin_mul_overflow(count, size, &bytes))
        return 0;
    call->is_scattered |= bytes >= SMALLEST_SLOW_TO_PACK && has_holes(library, type, size, count);
    return bytes;
}

static bool has_peer(const Arguments *arguments, int position)
{
    return !position || int_at(arguments, position) != arguments->library->no_process;
}

static void read_collective(const Arguments *arguments, MpiCall *call)
{
    const MpiFunction *function = arguments->function;
    const Library *library = arguments->library;
    Word comm =
        function->comm ? handle_at(arguments, function->comm, library->comm_from_fortran, library->no_comm) : NULL;
    int size = 0, rank = -1, is_between_groups = 0;
    call->awaited = AWAITS_GROUP;
    if (!comm || library->comm_size(comm, &size) != 0)
        return;
    call->group_size = (uint32_t)size;
    /* Between two groups, other arguments are significant, and arrays have other lengths. */
    if (!function->buffer.count)
        return;
    if (library->is_intercomm(comm, &is_between_groups) != 0 || is_between_groups) {
        call->awaited = AWAITS_UNSEEN;
        return;
    }
    const bool is_root =
        function->peer && library->comm_rank(comm, &rank) == 0 && rank == int_at(arguments, function->peer);
    if (function->use == USE_FROM_ROOT && !is_root)
        call->awaited = AWAITS_ROOT;
    if (function->use == USE_TO_ROOT && is_root)
        call->awaited = AWAITS_AS_ROOT;
    call->nr_messages = 1;
    call->bytes = call->bytes_completed = bytes_in(arguments, is_root ? function->second : function->buffer, call);
}

static void ask_for_statuses(Arguments *arguments, int count)
{
    const int position = arguments->function->status;
    if (!position || arguments->is_fortran || count > MOST_STATUSES || arguments->function->indices ||
        !(arguments->function->buffer.count || arguments->function->requests))
        return;
    arguments->nr_statuses = count;
    if (word_at(arguments, position) == arguments->library->ignored_status)
        arguments->words[position - 1] = (Word)arguments->scratch->statuses;
}

static void read_messages(Arguments *arguments, MpiCall *call)
{
    const MpiFunction *function = arguments->function;
    const bool only_receives = function->use == USE_RECEIVE;
    const bool sends = !only_receives && function->buffer.count && has_peer(arguments, function->peer);
    const bool receives = (only_receives || function->use == USE_EXCHANGE) &&
                          has_peer(arguments, only_receives ? function->peer : function->second_peer);
    call->nr_messages = sends;
    call->bytes = sends ? bytes_in(arguments, function->buffer, call) : 0;
    if (sends && function->peer && function->comm)
        arguments->receiver = world_rank(
            arguments->library,
            handle_at(arguments, function->comm, arguments->library->comm_from_fortran, arguments->library->no_comm),
            int_at(arguments, function->peer));
    const int64_t room = receives ? bytes_in(arguments, only_receives ? function->buffer : function->second, call) : 0;
    arguments->scratch->room_to_receive[0] = room;
    call->bytes_completed = call->bytes + room;
    call->nr_requests = sends + receives;
    if (function->use != USE_LOCAL && function->use != USE_ONE_SIDED)
        call->awaited = sends && receives ? AWAITS_PARTNERS
                        : sends           ? AWAITS_RECEIVER
                        : receives        ? AWAITS_SENDER
                                          : AWAITS_NOBODY;
    if (receives)
        ask_for_statuses(arguments, 1);
}

uintptr_t request_at(const Arguments *arguments, int position, int index)
{
    const void *handles = word_at(arguments, position);
    const bool is_pointer = arguments->library->has_pointer_handles && !arguments->is_fortran;
    return is_pointer ? ((const uintptr_t *)handles)[index] : ((const uint32_t *)handles)[index];
}

static Awaited awaited_by_both(Awaited a, Awaited b)
{
    if (a == b || !a || !b)
        return a ? a : b;
    if (a == AWAITS_UNSEEN || b == AWAITS_UNSEEN)
        return AWAITS_UNSEEN;
    return a <= AWAITS_PARTNERS && b <= AWAITS_PARTNERS ? AWAITS_PARTNERS : AWAITS_GROUP;
}

static void add_started(const Arguments *arguments, MpiCall *call, Request request)
{
    if (request.receiver != NO_RECEIVER)
        arguments->note_send(request.receiver, request.bytes);
    const bool sends = request.awaited == AWAITS_RECEIVER || (request.awaited >= AWAITS_GROUP && request.bytes > 0);
    call->nr_messages += sends;
    call->bytes += sends ? request.bytes : 0;
    under_way_add(request);
}

/* Of a call that completes any one of its requests, the largest stands for that one. */
static void add_awaited(MpiCall *call, Request request, bool completes_one)
{
    call->awaited = awaited_by_both(call->awaited, request.awaited);
    call->is_scattered |= request.is_scattered;
    call->nr_requests = completes_one ? 1 : call->nr_requests + 1;
    if (!completes_one || request.bytes > call->bytes_completed)
        call->bytes_completed = request.bytes + (completes_one ? 0 : call->bytes_completed);
}

static void read_requests(Arguments *arguments, MpiCall *call)
{
    const MpiFunction *function = arguments->function;
    const int count = !word_at(arguments, function->requests) ? 0
                      : function->nr_requests                 ? int_at(arguments, function->nr_requests)
                                                              : 1;
    bool receives = false;
    for (int i = 0; i < count; i++) {
        Request request;
        const bool is_known = request_find(request_at(arguments, function->requests, i), &request);
        const bool is_receive = is_known && request.awaited == AWAITS_SENDER;
        receives |= is_receive;
        if (i < MOST_STATUSES)
            arguments->scratch->room_to_receive[i] = is_receive ? request.bytes : -1;
        if (is_known && function->use == USE_START)
            add_started(arguments, call, request);
        else if (is_known)
            add_awaited(call, request, function->completes_one);
    }
    if (receives)
        ask_for_statuses(arguments, count);
}

void read_before_call(Arguments *arguments, MpiCall *call)
{
    if (arguments->function->flag)
        return;
    switch (arguments->function->use) {
    case USE_COLLECTIVE:
    case USE_FROM_ROOT:
    case USE_TO_ROOT:
        read_collective(arguments, call);
        break;
    case USE_FENCE:
        call->awaited = AWAITS_GROUP;
        call->bytes_completed = bytes_since_fence;
        bytes_since_fence = 0;
        break;
    case USE_START:
    case USE_COMPLETION:
        read_requests(arguments, call);
        break;
    case USE_OPAQUE:
        call->awaited = AWAITS_UNSEEN;
        break;
    case USE_FINALIZE:
        call->awaited = AWAITS_END;
        break;
    default:
        read_messages(arguments, call);
        bytes_since_fence += arguments->function->use == USE_ONE_SIDED ? call->bytes : 0;
    }
}

static void read_new_request(const Arguments *arguments, MpiCall *call)
{
    const Request request = {call->awaited, call->bytes_completed, call->is_scattered, arguments->receiver};
    request_remember(request_at(arguments, arguments->function->new_request, 0), request);
    call->awaited = AWAITS_NOBODY;
    call->bytes_completed = call->nr_requests = 0;
    if (arguments->function->is_persistent)
        call->nr_messages = call->bytes = 0;
    else
        under_way_add(request);
}

/* A message may be much smaller than its buffer. */
static void read_statuses(const Arguments *arguments, MpiCall *call)
{
    const Library *library = arguments->library;
    const bool is_completion = arguments->function->use == USE_COMPLETION;
    for (int i = 0; i < arguments->nr_statuses; i++) {
        const int64_t room = arguments->scratch->room_to_receive[i];
        Word status = word_at(arguments, arguments->function->status) + i * library->status_size;
        int64_t received = 0;
        if (room < 0 || library->elements_in(status, library->byte, &received) != 0 || received < 0 || received > room)
            continue;
        call->nr_messages += !is_completion;
        call->bytes += is_completion ? 0 : received;
        call->bytes_completed += received - room;
    }
}

void read_after_call(const Arguments *arguments, MpiCall *call)
{
    const MpiFunction *function = arguments->function;
    if (function->new_comm)
        world_ranks_forget();
    if (arguments->receiver != NO_RECEIVER && !function->is_persistent)
        arguments->note_send(arguments->receiver, call->bytes);
    if (function->new_request) {
        read_new_request(arguments, call);
    } else if (function->flag) {
        call->awaited = *(const int *)word_at(arguments, function->flag) ? AWAITS_NOBODY : AWAITS_IN_VAIN;
        under_way_after_test(call);
    } else if (call->awaited != AWAITS_NOBODY || function->use == USE_COMPLETION) {
        under_way_after_waiting(call, function->use == USE_COMPLETION);
        read_statuses(arguments, call);
    }
}
