/* Counts the threads that a parallel region leaves out as idle, and charges that to the region. */
#include <math.h>

#include "engine/trace/trace.h"

typedef struct {
    int64_t smallest, largest;
    double induced_idle;
} Sizes;

static bool has_nested_teams(const Events *events)
{
    const TeamPart *outer = NULL;
    EACH (part, events->parts) {
        if (part->master != part->visit)
            continue;
        if (outer && events->visits.items[outer->visit].thread == events->visits.items[part->visit].thread &&
            events->visits.items[part->visit].start < events->visits.items[outer->visit].end)
            return true;
        outer = part;
    }
    EACH (part, events->parts)
        if (part->master == NONE || events->threads.items[events->visits.items[part->master].thread].number != 0)
            return true;
    return false;
}

/* In seconds, for each thread outside the team. */
static double idle_beside(const Events *events, const TeamPart *first, const TeamPart *end)
{
    Sums team = {0};
    for (const TeamPart *part = first; part < end; part++)
        for (uint32_t i = part->visit, after = after_subtree(events, i); i < after; i++)
            if (events->regions.items[events->visits.items[i].region].timer->bucket == BUCKET_work)
                team.of[METRIC_work] += (double)events->visits.items[i].own;
    return idle_beside_team(&team, (uint32_t)(end - first)).of[METRIC_idle] / 1e9;
}

static void add_seconds(Store *store, Value sums, AttributeId attribute, double seconds)
{
    put(store, sums, attribute, float_value(fmax(0, number_or(get(store, sums, attribute), 0) + seconds)));
}

static void put_idle(const Events *events, Store *store, const double *idle)
{
    const Value program = events->tree->summaries[0], threads = get(store, program, ATTR_thread_sums);
    for (size_t i = 0, counted = 0; i < events->threads.count && counted < set_count(threads); i++) {
        if (!events->threads.items[i].is_counted)
            continue;
        add_seconds(store, set_item(threads, counted++), ATTR_idle, idle[i]);
        add_seconds(store, get(store, program, ATTR_sums), ATTR_idle, idle[i]);
        add_seconds(store, get(store, program, ATTR_sums), ATTR_unmeasured, -idle[i]);
    }
}

static void put_sizes(Store *store, Value summary, const Sizes *sizes)
{
    put(store, summary, ATTR_min_team_size, int_value(sizes->smallest));
    put(store, summary, ATTR_max_team_size, int_value(sizes->largest));
    put(store, get(store, summary, ATTR_sums), ATTR_induced_idle, float_value(sizes->induced_idle));
}

/* With nested teams, a thread outside one team may be busy in another. */
void store_narrow_teams(const Events *events, Store *store)
{
    if (!events->parts.count || has_nested_teams(events))
        return;
    const TraceThread *threads = events->threads.items;
    double *idle = allocate_zeroed(events->threads.count, sizeof *idle);
    uint32_t *last_masters = allocate_zeroed(events->threads.count, sizeof *last_masters);
    Map by_summary = {0};
    for (const TeamPart *first = events->parts.items, *end = first; first <= &LAST(events->parts); first = end) {
        for (; end <= &LAST(events->parts) && end->master == first->master; end++)
            last_masters[events->visits.items[end->visit].thread] = first->master;
        const Value summary = events->tree->summaries[cell_of(events, first->master)->node];
        Sizes *sizes = map_get(&by_summary, summary.bits, 0);
        if (!sizes)
            map_put(&by_summary, summary.bits, 0,
                    sizes = arena_copy(&events->tree->arena, &(Sizes){.smallest = INT64_MAX}, sizeof *sizes));
        sizes->smallest = least(sizes->smallest, end - first);
        sizes->largest = most(sizes->largest, end - first);
        double each = -1;
        for (size_t i = events->visits.items[first->master].thread + 1; i < events->threads.count && threads[i].number;
             i++) {
            if (!threads[i].is_counted || last_masters[i] == first->master)
                continue;
            each = each < 0 ? idle_beside(events, first, end) : each;
            idle[i] += each;
            sizes->induced_idle += each;
        }
    }
    for (size_t i = 0; i < by_summary.capacity; i++)
        if (by_summary.entries[i].value)
            put_sizes(store, (Value){.kind = VALUE_OBJECT, .bits = by_summary.entries[i].first},
                      by_summary.entries[i].value);
    put_idle(events, store, idle);
    map_free(&by_summary);
    free(last_masters);
    free(idle);
}
