#include "collector/convert/mpi_waiting.h"

#include <math.h>

/* What is known of the calls of one kind and size. */
typedef struct {
    double shortest; /* of those that were long enough to hold their transfer */
    uint32_t first_process;
    bool has_several_ranks;
    double plain_time, nr_plain; /* of those that are not even suspected of waiting */
} Kind;

typedef struct {
    const Network *network;
    Arena arena;
    Map kinds;
    uint32_t nr_ranks;
    bool spans_nodes;
    double largest_message, largest_transfer; /* the latter with collective operations */
} Estimate;

static bool is_collective(const Calls *calls)
{
    return calls->subject.awaited >= AWAITS_GROUP;
}

static bool may_wait(const Calls *calls)
{
    return calls->of[CALLS_COUNT] > 0 && calls->subject.awaited != AWAITS_NOBODY &&
           calls->subject.awaited != AWAITS_UNSEEN && calls->subject.awaited != AWAITS_IN_VAIN;
}

/* A buffer may be larger than any message that was sent. */
static double bytes_under_way(const Estimate *estimate, const Calls *calls)
{
    return fmin(calls->of[CALLS_BYTES_UNDER_WAY], calls->of[CALLS_UNDER_WAY] * estimate->largest_transfer);
}

static double own_bytes_each(const Estimate *estimate, const Calls *calls)
{
    const double posted = calls->of[CALLS_BYTES_COMPLETED] / calls->of[CALLS_COUNT];
    return is_collective(calls) ? posted
                                : fmin(posted, estimate->largest_message * (exp2(calls->subject.count_class % 32) - 1));
}

static double bytes_each(const Estimate *estimate, const Calls *calls)
{
    return own_bytes_each(estimate, calls) + bytes_under_way(estimate, calls) / calls->of[CALLS_COUNT];
}

static double length_at(const Estimate *estimate, const Calls *calls, const Speed *speeds)
{
    Speed speed = speeds[estimate->spans_nodes];
    speed.bandwidth /= calls->subject.is_scattered ? estimate->network->packing_slowdown : 1;
    const double size = calls->subject.group_size ? calls->subject.group_size : estimate->nr_ranks;
    return (speed.latency + bytes_each(estimate, calls) / speed.bandwidth) *
           (is_collective(calls) ? fmax(1, log2(size)) : 1);
}

static Kind *find_kind(Estimate *estimate, const Calls *calls, bool is_of_site)
{
    const uint64_t size = (uint64_t)ilogb(bytes_each(estimate, calls) + 1) << 32 |
                          (uint64_t)calls->subject.is_scattered << 31 | calls->subject.group_size;
    const uint64_t owner = is_of_site             ? key_of(calls->path->construct)
                           : is_collective(calls) ? key_of(calls->path->construct->mpi_function)
                                                  : 0;
    Kind *kind = map_get(&estimate->kinds, owner, size);
    if (!kind) {
        kind =
            arena_copy(&estimate->arena, &(Kind){.shortest = INFINITY, .first_process = calls->process}, sizeof *kind);
        map_put(&estimate->kinds, owner, size, kind);
    }
    return kind;
}

/* Where ranks meet at a site, one of them is last. A plain send or receive may wait every time, so all sites count. */
static Kind *kind_of(Estimate *estimate, const Calls *calls)
{
    Kind *of_site = calls->subject.awaited >= AWAITS_PARTNERS ? find_kind(estimate, calls, true) : NULL;
    return of_site && of_site->has_several_ranks ? of_site : find_kind(estimate, calls, false);
}

static bool holds_transfer(const Estimate *estimate, const Calls *calls)
{
    return calls->of[CALLS_TIME] / calls->of[CALLS_COUNT] >=
           bytes_each(estimate, calls) / estimate->network->fastest_bandwidth;
}

static void learn(Estimate *estimate, const Calls *calls, bool is_of_site)
{
    Kind *kind = find_kind(estimate, calls, is_of_site);
    kind->has_several_ranks |= calls->process != kind->first_process;
    if (holds_transfer(estimate, calls))
        kind->shortest = fmin(kind->shortest, calls->of[CALLS_TIME] / calls->of[CALLS_COUNT]);
}

/* The longest call that is not taken to have waited. A collective one may have a cost that no size explains. */
static double limit_at(const Estimate *estimate, const Calls *calls, const Kind *kind, const Speed *speeds)
{
    if (calls->subject.group_size == 1 || estimate->nr_ranks == 1)
        return INFINITY;
    if (calls->subject.awaited == AWAITS_END)
        return fmax(estimate->network->usual_finalize_time, estimate->network->length_spread * kind->shortest);
    const double slowest = is_collective(calls) && kind->has_several_ranks
                               ? INFINITY
                               : length_at(estimate, calls, estimate->network->slowest);
    return fmax(length_at(estimate, calls, speeds), fmin(estimate->network->length_spread * kind->shortest, slowest));
}

static void split(Estimate *estimate, Calls *calls)
{
    const Kind *kind = kind_of(estimate, calls);
    const double length = calls->of[CALLS_TIME] / calls->of[CALLS_COUNT],
                 suspect = limit_at(estimate, calls, kind, estimate->network->quick),
                 limit = limit_at(estimate, calls, kind, estimate->network->usual);
    if (length <= suspect)
        return;
    const double cost =
        kind->nr_plain ? kind->plain_time / kind->nr_plain : length_at(estimate, calls, estimate->network->quick);
    *(length > limit ? &calls->wait : &calls->possible_wait) =
        calls->of[CALLS_TIME] - calls->of[CALLS_COUNT] * fmin(cost, suspect);
    calls->certain_wait = fmax(0, calls->of[CALLS_TIME] - calls->of[CALLS_COUNT] * 2 * limit);
}

/* Tests also fail while data that has been sent in time is being moved. */
static void split_polling(const Estimate *estimate, Calls *calls)
{
    const double bytes = bytes_under_way(estimate, calls);
    calls->wait = fmax(0, calls->of[CALLS_TIME] - bytes / estimate->network->usual[estimate->spans_nodes].bandwidth);
    calls->possible_wait =
        fmax(0, calls->of[CALLS_TIME] - bytes / estimate->network->quick[estimate->spans_nodes].bandwidth) -
        calls->wait;
}

static void find_largest(Estimate *estimate, CallList all)
{
    EACH (calls, all) {
        const double size = calls->of[CALLS_MESSAGES] > 0 ? calls->of[CALLS_BYTES] / calls->of[CALLS_MESSAGES] : 0;
        estimate->largest_transfer = fmax(estimate->largest_transfer, size);
        estimate->largest_message = fmax(estimate->largest_message, is_collective(calls) ? 0 : size);
    }
}

void estimate_waiting(CallList all, const Network *network, uint32_t nr_ranks, bool spans_nodes)
{
    Estimate estimate = {network, .nr_ranks = nr_ranks, .spans_nodes = spans_nodes};
    find_largest(&estimate, all);
    EACH (calls, all) {
        if (may_wait(calls)) {
            learn(&estimate, calls, true);
            learn(&estimate, calls, false);
        }
    }
    EACH (calls, all) {
        Kind *kind = may_wait(calls) ? kind_of(&estimate, calls) : NULL;
        if (kind && holds_transfer(&estimate, calls) &&
            calls->of[CALLS_TIME] / calls->of[CALLS_COUNT] <= limit_at(&estimate, calls, kind, network->quick)) {
            kind->plain_time += calls->of[CALLS_TIME];
            kind->nr_plain += calls->of[CALLS_COUNT];
        }
    }
    EACH (calls, all) {
        if (may_wait(calls))
            split(&estimate, calls);
        else if (calls->subject.awaited == AWAITS_IN_VAIN)
            split_polling(&estimate, calls);
        else if (calls->subject.awaited == AWAITS_UNSEEN)
            calls->possible_wait = calls->of[CALLS_TIME];
    }
    map_free(&estimate.kinds);
    arena_free(&estimate.arena);
}
