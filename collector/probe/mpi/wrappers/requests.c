#include "collector/probe/mpi/wrappers/requests.h"

enum { INDEX_BITS = 16, BYTE_BITS = 36, AWAITED_BITS = 3, TAG_SHIFT = BYTE_BITS + AWAITED_BITS + 1 };

/* After so many blocking calls, a request has been moved, or is a standing receive. */
enum { CALLS_TO_MOVE = 4 };

/* Each is a tag and a Request. One that shares a slot is forgotten, and then awaits nobody. */
static _Atomic uint64_t slots[1 << INDEX_BITS];
static _Atomic int receivers[1 << INDEX_BITS];

typedef struct {
    int64_t count, bytes;
    int64_t nr_untested, bytes_untested; /* started since the last test */
    int nr_calls_left;
    bool is_scattered;
} UnderWay;

static _Thread_local __attribute__((tls_model("initial-exec"))) UnderWay under_way;

static uint64_t hash_of(uintptr_t handle)
{
    const uint64_t hash = (handle + 1) * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

static uint64_t tag_of(uint64_t hash)
{
    return hash >> 16 << TAG_SHIFT;
}

void request_remember(uintptr_t handle, Request request)
{
    const uint64_t hash = hash_of(handle), most = (UINT64_C(1) << BYTE_BITS) - 1;
    const uint64_t bytes = (uint64_t)request.bytes < most ? (uint64_t)request.bytes : most;
    const uint64_t kind = (uint64_t)request.is_scattered << AWAITED_BITS | request.awaited;
    atomic_store_explicit(&slots[hash >> (64 - INDEX_BITS)], tag_of(hash) | kind << BYTE_BITS | bytes,
                          memory_order_relaxed);
    atomic_store_explicit(&receivers[hash >> (64 - INDEX_BITS)], request.receiver, memory_order_relaxed);
}

bool request_find(uintptr_t handle, Request *request)
{
    const uint64_t hash = hash_of(handle);
    const uint64_t entry = atomic_load_explicit(&slots[hash >> (64 - INDEX_BITS)], memory_order_relaxed) ^ tag_of(hash);
    *request = (Request){(Awaited)((entry >> BYTE_BITS) % (1 << AWAITED_BITS)),
                         (int64_t)(entry % (UINT64_C(1) << BYTE_BITS)), entry >> (BYTE_BITS + AWAITED_BITS) & 1,
                         atomic_load_explicit(&receivers[hash >> (64 - INDEX_BITS)], memory_order_relaxed)};
    return !(entry >> TAG_SHIFT);
}

void under_way_add(Request request)
{
    under_way.count++;
    under_way.nr_untested++;
    under_way.bytes += request.bytes;
    under_way.bytes_untested += request.bytes;
    under_way.is_scattered |= request.is_scattered;
    under_way.nr_calls_left = CALLS_TO_MOVE;
}

void under_way_after_waiting(MpiCall *call, bool is_completion)
{
    if (is_completion) {
        under_way.count -= call->nr_requests;
        under_way.bytes -= call->bytes_completed;
    } else {
        under_way.nr_calls_left--;
    }
    if (under_way.count <= 0 || under_way.bytes <= 0 || under_way.nr_calls_left < 0)
        under_way = (UnderWay){0};
    call->nr_under_way = under_way.count;
    call->bytes_under_way = under_way.bytes;
    call->is_scattered |= under_way.is_scattered;
    under_way.nr_untested = under_way.bytes_untested = 0;
}

/* Which requests a test completes is not read, since that would take longer than the test. */
void under_way_after_test(MpiCall *call)
{
    enum { LARGEST_QUICK_TRANSFER = 64 * 1024 };
    call->may_count_next = under_way.bytes <= LARGEST_QUICK_TRANSFER;
    call->nr_under_way = under_way.nr_untested;
    call->bytes_under_way = under_way.bytes_untested;
    under_way.nr_untested = under_way.bytes_untested = 0;
    if (call->awaited != AWAITS_IN_VAIN)
        under_way = (UnderWay){0};
}
