/* Keeps each region's most waiting instances and an even sample of the rest, as a recording does. */
#include "engine/accounting/instances.h"
#include "engine/trace/trace.h"

enum { NR_EXTREMES = 12, NR_SAMPLED = 48 };

typedef struct {
    Value summary;
    TraceInstance kept[NR_EXTREMES + NR_SAMPLED];
    uint64_t count, random;
    size_t least; /* among the extremes */
} KeptInstances;

typedef struct {
    const Events *events;
    Arena arena;
    Map by_summary;
    VECTOR(KeptInstances *) samples;
} InstanceSampler;

static int64_t merit(const TraceInstance *kept)
{
    const int64_t *buckets = kept->buckets;
    const int64_t lost =
        buckets[BUCKET_region_wait] + buckets[BUCKET_region_ctrl] + buckets[BUCKET_cross_thread_dep_wait];
    return lost ? lost : kept->duration;
}

static void offer(InstanceSampler *sampler, const TraceInstance *instance)
{
    const Value summary = sampler->events->tree->summaries[instance->node];
    KeptInstances *sample = map_get(&sampler->by_summary, summary.bits, 0);
    if (!sample) {
        map_put(&sampler->by_summary, summary.bits, 0, sample = ARENA_NEW(&sampler->arena, KeptInstances));
        PUSH_IN(&sampler->arena, sampler->samples, sample);
        sample->summary = summary;
    }
    TraceInstance candidate = *instance;
    const uint64_t number = sample->count++;
    candidate.ordinal = (int64_t)sample->count;
    if (number < NR_EXTREMES || merit(&candidate) > merit(&sample->kept[sample->least])) {
        TraceInstance *place = &sample->kept[number < NR_EXTREMES ? number : sample->least];
        const TraceInstance ousted = *place;
        *place = candidate;
        candidate = ousted;
        for (size_t i = 0; i < NR_EXTREMES; i++)
            sample->least = merit(&sample->kept[i]) < merit(&sample->kept[sample->least]) ? i : sample->least;
    }
    if (number < NR_EXTREMES)
        return;
    sample->random = sample->random * 6364136223846793005U + 1442695040888963407U;
    const uint64_t nth = number - NR_EXTREMES, place = nth < NR_SAMPLED ? nth : (sample->random >> 11) % (nth + 1);
    if (place < NR_SAMPLED)
        sample->kept[NR_EXTREMES + place] = candidate;
}

static void put_sample(Store *store, const CallTree *tree, const KeptInstances *sample)
{
    const size_t count = sample->count < COUNT_OF(sample->kept) ? sample->count : COUNT_OF(sample->kept);
    InstanceList instances = {0};
    for (size_t i = 0; i < count; i++) {
        const TraceInstance *kept = &sample->kept[i];
        PUSH(instances,
             (WeightedInstance){
                 kept->start,
                 i < NR_EXTREMES ? 1 : (double)(sample->count - NR_EXTREMES) / (double)(count - NR_EXTREMES),
                 .ordinal = kept->ordinal,
                 .sums.of = {
                     [METRIC_duration] = (double)kept->duration, [METRIC_passed_on_wait] = (double)kept->passed_on}});
        for (Bucket bucket = 0; bucket < NR_BUCKETS; bucket++)
            LAST(instances).sums.of[METRIC_OF_BUCKET[bucket]] = (double)kept->buckets[bucket];
    }
    store_instances(store, sample->summary, &instances,
                    measured_metrics(tree) | METRIC_BIT(METRIC_mpi) | METRIC_BIT(METRIC_passed_on_wait) |
                        METRIC_BIT(METRIC_induced_wait));
    RELEASE(instances);
}

/* A construct with a barrier has the intervals that end there. Any other region has its visits. */
void store_sampled_instances(const Events *events, Store *store)
{
    InstanceSampler sampler = {.events = events};
    bool *has_visits = allocate_zeroed(events->tree->nodes.count, sizeof *has_visits);
    EACH (interval, events->intervals)
        offer(&sampler, interval);
    EACH (node, events->tree->nodes)
        has_visits[(*node)->index] = (*node)->parent && (*node)->timer->kind && !(*node)->timer->is_uncounted &&
                                     !map_get(&sampler.by_summary, events->tree->summaries[(*node)->index].bits, 0);
    EACH (visit, events->visits) {
        TraceInstance instance = {events->cells.items[visit->cell].node, visit->start,
                                  .duration = visit->end - visit->start};
        instance.buckets[events->regions.items[visit->region].timer->bucket] = visit->own;
        if (has_visits[instance.node] && events->threads.items[visit->thread].is_counted)
            offer(&sampler, &instance);
    }
    EACH (sample, sampler.samples)
        put_sample(store, events->tree, *sample);
    free(has_visits);
    map_free(&sampler.by_summary);
    arena_free(&sampler.arena);
}
