#include "collector/mpi/arguments.h"

enum { REQUEST_INDEX_BITS = 16, BYTE_BITS = 37, AWAITED_BITS = 3 };

/* Of each request: a tag, whom it awaits, and its bytes. One that shares a slot is forgotten, and then awaits nobody.
 */
static _Atomic uint64_t requests[1 << REQUEST_INDEX_BITS];
static _Thread_local __attribute__((tls_model("initial-exec"))) int64_t bytes_since_fence;

static Word word_at(const Arguments *arguments, int position)
{
    return arguments->words[position - 1];
}

static int int_at(const Arguments *arguments, int position)
{
    return arguments->is_fortran ? *(const int *)word_at(arguments, position)
                                 : (int)(intptr_t)word_at(arguments, position);
}

/* NULL for a null handle, of which asking anything would be an error. */
static Word handle_at(const Arguments *arguments, int position, Word (*from_fortran)(int), Word null)
{
    const bool is_number = arguments->is_fortran || !arguments->library->has_pointer_handles;
    Word handle = is_number ? from_fortran(int_at(arguments, position)) : word_at(arguments, position);
    return handle == null ? NULL : handle;
}

/* Arguments that MPI ignores may hold anything, so only significant ones may get here. */
static int64_t bytes_in(const Arguments *arguments, Buffer buffer, uint32_t group_size)
{
    const Library *library = arguments->library;
    if (!buffer.count)
        return 0;
    int64_t count =
        buffer.has_counts ? 0 : (int64_t)int_at(arguments, buffer.count) * (buffer.is_for_each ? group_size : 1);
    const int *counts = (const int *)word_at(arguments, buffer.count);
    for (uint32_t rank = 0; buffer.has_counts && counts && rank < group_size; rank++)
        count += counts[rank];
    Word type = count > 0 ? handle_at(arguments, buffer.type, library->type_from_fortran, library->no_type) : NULL;
    int64_t size = 0, bytes = 0;
    return type && library->type_size(type, &size) == 0 && size > 0 && !__builtin_mul_overflow(count, size, &bytes)
               ? bytes
               : 0;
}

static bool has_peer(const Arguments *arguments, int position)
{
    return !position || int_at(arguments, position) != arguments->library->no_process;
}

static void read_collective(const Arguments *arguments, MpiCall *call)
{
    const Function *function = arguments->function;
    const Library *library = arguments->library;
    Word comm =
        function->comm ? handle_at(arguments, function->comm, library->comm_from_fortran, library->no_comm) : NULL;
    int size = 0, rank = -1, is_between_groups = 0;
    call->awaited = AWAITS_GROUP;
    if (!comm || library->comm_size(comm, &size) != 0)
        return;
    call->group_size = (uint32_t)size;
    /* Between two groups, other arguments are significant, and arrays have other lengths. */
    if (!function->buffer.count || library->is_intercomm(comm, &is_between_groups) != 0 || is_between_groups)
        return;
    const bool is_root =
        function->peer && library->comm_rank(comm, &rank) == 0 && rank == int_at(arguments, function->peer);
    if (function->use == USE_FROM_ROOT && !is_root)
        call->awaited = AWAITS_ROOT;
    if (function->use == USE_TO_ROOT && is_root)
        call->awaited = AWAITS_AS_ROOT;
    call->nr_messages = 1;
    call->bytes = call->bytes_completed =
        bytes_in(arguments, is_root ? function->second : function->buffer, call->group_size);
}

static void read_messages(Arguments *arguments, MpiCall *call)
{
    const Function *function = arguments->function;
    const bool only_receives = function->use == USE_RECEIVE;
    const bool sends = !only_receives && function->buffer.count && has_peer(arguments, function->peer);
    const bool receives = (only_receives || function->use == USE_EXCHANGE) &&
                          has_peer(arguments, only_receives ? function->peer : function->second_peer);
    call->nr_messages = sends;
    call->bytes = sends ? bytes_in(arguments, function->buffer, 0) : 0;
    arguments->room_to_receive =
        receives ? bytes_in(arguments, only_receives ? function->buffer : function->second, 0) : 0;
    call->bytes_completed = call->bytes + arguments->room_to_receive;
    call->nr_requests = sends + receives;
    if (function->use != USE_LOCAL && function->use != USE_ONE_SIDED)
        call->awaited = sends && receives ? AWAITS_PARTNERS
                        : sends           ? AWAITS_RECEIVER
                        : receives        ? AWAITS_SENDER
                                          : AWAITS_NOBODY;
    if (receives && function->status && !arguments->is_fortran &&
        word_at(arguments, function->status) == arguments->library->ignored_status)
        arguments->words[function->status - 1] = (Word)arguments->own_status;
}

static uint64_t hash_of_request(const Arguments *arguments, int position, int index)
{
    const void *handles = word_at(arguments, position);
    const bool is_pointer = arguments->library->has_pointer_handles && !arguments->is_fortran;
    const uint64_t hash = (is_pointer ? ((const uintptr_t *)handles)[index] : ((const uint32_t *)handles)[index] + 1) *
                          0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

static _Atomic uint64_t *slot_of(uint64_t hash)
{
    return &requests[hash >> (64 - REQUEST_INDEX_BITS)];
}

static uint64_t tag_of(uint64_t hash)
{
    return hash >> 16 << (BYTE_BITS + AWAITED_BITS);
}

static Awaited awaited_by_both(Awaited a, Awaited b)
{
    if (a == b || !a || !b)
        return a ? a : b;
    return a <= AWAITS_PARTNERS && b <= AWAITS_PARTNERS ? AWAITS_PARTNERS : AWAITS_GROUP;
}

static void read_requests(const Arguments *arguments, MpiCall *call)
{
    const Function *function = arguments->function;
    const int count = !word_at(arguments, function->requests) ? 0
                      : function->nr_requests                 ? int_at(arguments, function->nr_requests)
                                                              : 1;
    for (int i = 0; i < count; i++) {
        const uint64_t hash = hash_of_request(arguments, function->requests, i);
        const uint64_t entry = atomic_load_explicit(slot_of(hash), memory_order_relaxed) ^ tag_of(hash);
        const Awaited awaited = (Awaited)(entry >> BYTE_BITS);
        const int64_t bytes = (int64_t)(entry % (UINT64_C(1) << BYTE_BITS));
        if (entry >> (BYTE_BITS + AWAITED_BITS))
            continue;
        if (function->use == USE_START) {
            call->nr_messages += awaited == AWAITS_RECEIVER;
            call->bytes += awaited == AWAITS_RECEIVER ? bytes : 0;
            continue;
        }
        call->awaited = awaited_by_both(call->awaited, awaited);
        call->nr_requests = function->completes_one ? 1 : call->nr_requests + 1;
        if (!function->completes_one || bytes > call->bytes_completed)
            call->bytes_completed = bytes + (function->completes_one ? 0 : call->bytes_completed);
    }
}

void read_before_call(Arguments *arguments, MpiCall *call)
{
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
    case USE_FINALIZE:
        call->awaited = AWAITS_END;
        break;
    default:
        read_messages(arguments, call);
        bytes_since_fence += arguments->function->use == USE_ONE_SIDED ? call->bytes : 0;
    }
}

static void remember_request(const Arguments *arguments, MpiCall *call)
{
    const uint64_t hash = hash_of_request(arguments, arguments->function->new_request, 0),
                   most = (UINT64_C(1) << BYTE_BITS) - 1;
    const uint64_t bytes = (uint64_t)call->bytes_completed < most ? (uint64_t)call->bytes_completed : most;
    atomic_store_explicit(slot_of(hash), tag_of(hash) | (uint64_t)call->awaited << BYTE_BITS | bytes,
                          memory_order_relaxed);
    call->awaited = AWAITS_NOBODY;
    call->bytes_completed = call->nr_requests = 0;
    if (arguments->function->is_persistent)
        call->nr_messages = call->bytes = 0;
}

void read_after_call(const Arguments *arguments, MpiCall *call)
{
    const Function *function = arguments->function;
    int64_t received = 0;
    if (function->new_request) {
        remember_request(arguments, call);
    } else if (function->flag && *(const int *)word_at(arguments, function->flag) == 0) {
        call->awaited = AWAITS_IN_VAIN;
    } else if (function->status && !arguments->is_fortran &&
               (call->awaited == AWAITS_SENDER || call->awaited == AWAITS_PARTNERS) &&
               arguments->library->elements_in(word_at(arguments, function->status), arguments->library->byte,
                                               &received) == 0 &&
               received >= 0) {
        call->nr_messages++;
        call->bytes += received;
        call->bytes_completed += received - arguments->room_to_receive;
    }
}
