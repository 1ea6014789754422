#include "collector/record/mpi_waiting.h"

#include <math.h>

#include "base/hash.h"

/* A call's length as latency in nanoseconds, and bytes in a nanosecond. */
typedef struct {
    double latency, bandwidth;
} Speed;

/* By whether the run spans nodes. A call within the first has not waited, and one beyond the second has. */
static const Speed USUAL[] = {{10e3, 4}, {50e3, 1}}, SLOWEST[] = {{20e3, 0.5}, {200e3, 0.1}};
static const double FASTEST_BANDWIDTH = 50, SCATTER = 2.5, USUAL_FINALIZE = 20e6;

/* What is known of the calls of one kind and size. */
typedef struct {
    double shortest; /* of those that were long enough to hold their transfer */
    uint32_t first_process;
    bool has_several_ranks;
    double unwaited_time, nr_unwaited;
} Kind;

typedef struct {
    Arena arena;
    Map kinds;
    uint32_t nr_ranks;
    bool spans_nodes;
    double largest_message;
} Estimate;

static bool is_collective(const Calls *calls)
{
    return calls->subject.awaited >= AWAITS_GROUP;
}

static bool may_wait(const Calls *calls)
{
    return calls->count > 0 && calls->subject.awaited != AWAITS_NOBODY && calls->subject.awaited < AWAITS_IN_VAIN;
}

/* A buffer may be larger than any message that was sent. */
static double bytes_each(const Estimate *estimate, const Calls *calls)
{
    const double posted = calls->bytes_completed / calls->count;
    return is_collective(calls) ? posted
                                : fmin(posted, estimate->largest_message * (exp2(calls->subject.count_class % 32) - 1));
}

static double length_at(const Estimate *estimate, const Calls *calls, const Speed *speeds)
{
    const Speed speed = speeds[estimate->spans_nodes];
    const double size = calls->subject.group_size ? calls->subject.group_size : estimate->nr_ranks;
    return (speed.latency + bytes_each(estimate, calls) / speed.bandwidth) *
           (is_collective(calls) ? fmax(1, log2(size)) : 1);
}

static Kind *find_kind(Estimate *estimate, const Calls *calls, bool is_of_site)
{
    const uint64_t size = (uint64_t)ilogb(bytes_each(estimate, calls) + 1) << 32 | calls->subject.group_size;
    const uint64_t owner = is_of_site ? key_of(calls->site) : is_collective(calls) ? key_of(calls->function) : 0;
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
    return calls->time / calls->count >= bytes_each(estimate, calls) / FASTEST_BANDWIDTH;
}

static void learn(Estimate *estimate, const Calls *calls, bool is_of_site)
{
    Kind *kind = find_kind(estimate, calls, is_of_site);
    kind->has_several_ranks |= calls->process != kind->first_process;
    if (holds_transfer(estimate, calls))
        kind->shortest = fmin(kind->shortest, calls->time / calls->count);
}

/* A collective operation may have a cost of its own that no size explains. */
static double longest_without_waiting(const Estimate *estimate, const Calls *calls, const Kind *kind)
{
    const double slowest = length_at(estimate, calls, SLOWEST);
    return is_collective(calls) &&
                   (kind->has_several_ranks || estimate->nr_ranks == 1 || calls->subject.awaited == AWAITS_END)
               ? fmax(slowest, SCATTER * kind->shortest)
               : slowest;
}

static double threshold(const Estimate *estimate, const Calls *calls, const Kind *kind)
{
    if (calls->subject.group_size == 1 || estimate->nr_ranks == 1)
        return INFINITY;
    const double usual = calls->subject.awaited == AWAITS_END ? USUAL_FINALIZE : length_at(estimate, calls, USUAL);
    return fmax(usual, fmin(SCATTER * kind->shortest, longest_without_waiting(estimate, calls, kind)));
}

static void split(Estimate *estimate, Calls *calls)
{
    const Kind *kind = kind_of(estimate, calls);
    const double limit = threshold(estimate, calls, kind);
    if (calls->time / calls->count <= limit)
        return;
    const double cost = kind->nr_unwaited ? kind->unwaited_time / kind->nr_unwaited : length_at(estimate, calls, USUAL);
    calls->wait = calls->time - calls->count * fmin(cost, limit);
    calls->certain_wait =
        fmax(0, calls->time - calls->count * fmax(limit, longest_without_waiting(estimate, calls, kind)));
}

void estimate_waiting(CallList all, uint32_t nr_ranks, bool spans_nodes)
{
    Estimate estimate = {.nr_ranks = nr_ranks, .spans_nodes = spans_nodes};

    EACH (calls, all)
        if (!is_collective(calls) && calls->nr_messages > 0)
            estimate.largest_message = fmax(estimate.largest_message, calls->bytes / calls->nr_messages);
    EACH (calls, all) {
        if (may_wait(calls)) {
            learn(&estimate, calls, true);
            learn(&estimate, calls, false);
        }
    }
    EACH (calls, all) {
        Kind *kind = may_wait(calls) ? kind_of(&estimate, calls) : NULL;
        if (kind && holds_transfer(&estimate, calls) &&
            calls->time / calls->count <= threshold(&estimate, calls, kind)) {
            kind->unwaited_time += calls->time;
            kind->nr_unwaited += calls->count;
        }
    }
    EACH (calls, all)
        if (may_wait(calls))
            split(&estimate, calls);
    map_free(&estimate.kinds);
    arena_free(&estimate.arena);
}
