/* Where the awaited thread was during each wait, and the critical path that the waits make. */
#include "engine/trace/trace.h"

/* The innermost of a thread's visits at that time. The search spreads out from one that is near. */
static uint32_t visit_at(const Events *events, uint32_t near, int64_t time)
{
    const Visit *visits = events->visits.items;
    const TraceThread *thread = &events->threads.items[visits[near].thread];
    uint32_t low = near, high = near + 1;
    for (uint32_t step = 1; low > thread->first && visits[low].start > time; step *= 2)
        low = low - thread->first > step ? low - step : thread->first;
    for (uint32_t step = 1; high < thread->end && visits[high].start <= time; step *= 2)
        high = thread->end - high > step ? high + step : thread->end;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(visits[middle].start <= time ? &low : &high) = middle;
    }
    while (visits[low].end <= time && visits[low].parent != NONE)
        low = visits[low].parent;
    return low;
}

/* The times shift from wait to wait, so that they keep step with no program. */
size_t look_into(const Events *events, const Wait *wait, uint32_t nodes[MOST_LOOKS])
{
    enum { SHORTEST_FOR_MANY = 100000 };
    const int64_t length = wait->until - wait->from, nr_looks = length < SHORTEST_FOR_MANY ? 1 : MOST_LOOKS;
    const int64_t step = length / nr_looks,
                  shift = nr_looks == 1 ? step / 2 : (int64_t)(hash_word(0, wait->visit) % (uint64_t)step);
    for (int64_t i = 0; i < nr_looks; i++)
        nodes[i] = cell_of(events, visit_at(events, wait->awaited, wait->from + shift + i * step))->node;
    return (size_t)nr_looks;
}

void find_causes(Events *events)
{
    EACH (wait, events->waits) {
        uint32_t nodes[MOST_LOOKS];
        int most_votes = 0;
        for (size_t i = 0, nr_looks = look_into(events, wait, nodes); i < nr_looks; i++) {
            int votes = 0;
            for (size_t j = 0; j <= i; j++)
                votes += nodes[j] == nodes[i];
            wait->cause = votes > most_votes ? nodes[i] : wait->cause;
            most_votes = votes > most_votes ? votes : most_votes;
        }
    }
}

/* Until that time, a thread's progress was another's. */
typedef struct {
    uint32_t thread, to;
    int64_t time;
} Handover;

typedef VECTOR(Handover) HandoverList;

static int by_thread(const void *a, const void *b)
{
    const Handover *first = a, *second = b;
    if (first->thread != second->thread)
        return ORDER(first->thread, second->thread);
    return first->time != second->time ? ORDER(first->time, second->time) : ORDER(first->to, second->to);
}

static HandoverList list_jumps(const Events *events)
{
    const Visit *visits = events->visits.items;
    HandoverList jumps = {0};
    EACH (wait, events->waits)
        PUSH(jumps, (Handover){visits[wait->visit].thread, visits[wait->awaited].thread, wait->until});
    EACH (part, events->parts)
        if (part->master != NONE && part->master != part->visit)
            PUSH(jumps, (Handover){visits[part->visit].thread, visits[part->master].thread, visits[part->visit].start});
    SORT(jumps, by_thread);
    return jumps;
}

static void walk_back(Events *events)
{
    const Visit *visits = events->visits.items;
    HandoverList jumps = list_jumps(events);
    size_t *unused = allocate_zeroed(events->threads.count, sizeof *unused); /* by thread: past its last jump */
    for (size_t i = 0; i < jumps.count; i++)
        unused[jumps.items[i].thread] = i + 1;
    const TraceThread *last = events->threads.items;
    EACH (thread, events->threads)
        last = thread->number == 0 && visits[thread->first].end > visits[last->first].end ? thread : last;
    PathSegment segment = {(uint32_t)(last - events->threads.items), 0, visits[last->first].end};
    for (bool goes_on = true; goes_on;) {
        const Handover *jump = NULL;
        for (size_t *at = &unused[segment.thread];
             !jump && jumps.count && *at > 0 && jumps.items[*at - 1].thread == segment.thread; --*at)
            jump = jumps.items[*at - 1].time <= segment.end ? &jumps.items[*at - 1] : NULL;
        goes_on = jump != NULL;
        segment.start = jump ? jump->time : visits[events->threads.items[segment.thread].first].start;
        if (segment.start < segment.end)
            PUSH(events->critical_path, segment);
        segment = (PathSegment){jump ? jump->to : 0, 0, segment.start};
    }
    free(unused);
    RELEASE(jumps);
}

/* Each part of the segment goes to the innermost visit. */
static void charge(Events *events, PathSegment segment, uint32_t *near)
{
    const Visit *visits = events->visits.items;
    const uint32_t end = events->threads.items[segment.thread].end;
    uint32_t inner = visit_at(events, *near, segment.start), next = (inner > *near ? inner : *near) + 1;
    while (next < end && visits[next].start <= segment.start)
        next++;
    for (int64_t now = segment.start; now < segment.end;) {
        const bool descends = next < end && visits[next].parent == inner;
        const bool ascends = !descends && visits[inner].parent != NONE;
        const int64_t until = most(now, least(segment.end, descends  ? visits[next].start
                                                           : ascends ? visits[inner].end
                                                                     : segment.end));
        cell_of(events, inner)->critical += until - now;
        now = until;
        if (now < segment.end)
            inner = descends ? next++ : visits[inner].parent;
    }
    *near = next - 1;
}

void find_critical_path(Events *events)
{
    walk_back(events);
    PathSegment *path = events->critical_path.items;
    for (size_t i = 0, j = events->critical_path.count; i + 1 < j; i++, j--) {
        const PathSegment first = path[i];
        path[i] = path[j - 1];
        path[j - 1] = first;
    }
    uint32_t *near = allocate_zeroed(events->threads.count, sizeof *near);
    for (size_t i = 0; i < events->threads.count; i++)
        near[i] = events->threads.items[i].first;
    EACH (segment, events->critical_path)
        charge(events, *segment, &near[segment->thread]);
    free(near);
}
