/* Keeps each region's most waiting instances and an even sample of the rest, as a recording does. */
#include "engine/trace/trace.h"

enum { NR_EXTREMES = 12, NR_SAMPLED = 48 };

typedef struct {
    TraceInstance instance;
    double weight;
} Kept;

typedef struct {
    Value summary;
    Kept kept[NR_EXTREMES + NR_SAMPLED];
    uint64_t count, random;
    size_t least; /* among the extremes */
} KeptInstances;

typedef struct {
    const Events *events;
    Arena arena;
    Map by_summary;
    VECTOR(KeptInstances *) samples;
} InstanceSampler;

static int64_t merit(const Kept *kept)
{
    const int64_t *buckets = kept->instance.buckets;
    const int64_t lost = buckets[BUCKET_WAIT] + buckets[BUCKET_CTRL] + buckets[BUCKET_LOCK_WAIT];
    return lost ? lost : kept->instance.duration;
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
    Kept candidate = {*instance, 1};
    const uint64_t number = sample->count++;
    if (number < NR_EXTREMES || merit(&candidate) > merit(&sample->kept[sample->least])) {
        Kept *place = &sample->kept[number < NR_EXTREMES ? number : sample->least];
        const Kept ousted = *place;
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

static int by_start(const void *a, const void *b)
{
    return ORDER(((const Kept *)a)->instance.start, ((const Kept *)b)->instance.start);
}

static void put_sample(Store *store, KeptInstances *sample)
{
    const size_t count = sample->count < COUNT_OF(sample->kept) ? sample->count : COUNT_OF(sample->kept);
    ValueList objects = {0};
    for (size_t i = NR_EXTREMES; i < count; i++)
        sample->kept[i].weight = (double)(sample->count - NR_EXTREMES) / (double)(count - NR_EXTREMES);
    vector_sort(sample->kept, count, sizeof(Kept), by_start);
    for (const Kept *kept = sample->kept; kept < sample->kept + count; kept++) {
        PUSH(objects, store_add(store, store_model_class(store, "SmInstanceSums")));
        put(store, LAST(objects), "weight", float_value(kept->weight));
        put(store, LAST(objects), "start", float_value((double)later(kept->instance.start, 0) / 1e9));
        put(store, LAST(objects), "duration", float_value((double)kept->instance.duration / 1e9));
        put(store, LAST(objects), "passed_on_wait", float_value((double)kept->instance.passed_on / 1e9));
        put(store, LAST(objects), "induced_wait", float_value(0));
        for (Bucket bucket = 0; bucket < NR_BUCKETS; bucket++)
            put(store, LAST(objects), bucket_names[bucket], float_value((double)kept->instance.buckets[bucket] / 1e9));
    }
    put_set(store, sample->summary, "instance_sums", objects);
    RELEASE(objects);
}

/* A construct with a barrier has the intervals that end there. Any other region has its visits. */
void store_instances(const Events *events, Store *store)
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
        put_sample(store, *sample);
    free(has_visits);
    map_free(&sampler.by_summary);
    arena_free(&sampler.arena);
}
