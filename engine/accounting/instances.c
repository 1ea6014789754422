#include "engine/accounting/instances.h"

enum { MOST_INSTANCES = 64, KEPT_WAITING = 12, KEPT_LONGEST = 4 };

static int by_start(const void *a, const void *b)
{
    return ORDER(((const WeightedInstance *)a)->start, ((const WeightedInstance *)b)->start);
}

static int by_falling_sync(const void *a, const void *b)
{
    const int order =
        ORDER(TIME_IN_SYNC(&((const WeightedInstance *)b)->sums), TIME_IN_SYNC(&((const WeightedInstance *)a)->sums));
    return order ? order : by_start(a, b);
}

static int by_falling_duration(const void *a, const void *b)
{
    const int order = ORDER(((const WeightedInstance *)b)->sums.of[METRIC_duration],
                            ((const WeightedInstance *)a)->sums.of[METRIC_duration]);
    return order ? order : by_start(a, b);
}

/* Moves the first so many instances that stand only for themselves to the front, and takes them off the list. */
static void set_aside(InstanceList *rest, size_t wanted, int (*order)(const void *, const void *))
{
    SORT(*rest, order);
    size_t taken = 0;
    for (size_t i = 0; i < rest->count && taken < wanted; i++) {
        if (rest->items[i].weight == 1) {
            const WeightedInstance extreme = rest->items[i];
            rest->items[i] = rest->items[taken];
            rest->items[taken++] = extreme;
        }
    }
    rest->items += taken;
    rest->count -= taken;
}

/* Cuts the sorted instances into parts of equal weight and keeps the middle one of each, with the part's weight. */
static size_t sample_evenly(InstanceList rest, size_t nr_parts)
{
    SORT(rest, by_falling_sync);
    double total = 0, passed = 0;
    EACH (instance, rest)
        total += instance->weight;
    const double part = total / (double)nr_parts;
    size_t kept = 0, middles = 0;
    EACH (instance, rest) {
        const size_t before = middles;
        passed += instance->weight;
        while (middles < nr_parts && ((double)middles + 0.5) * part <= passed)
            middles++;
        if (middles > before) {
            rest.items[kept] = *instance;
            rest.items[kept++].weight = part * (double)(middles - before);
        }
    }
    return kept;
}

void thin_instances(InstanceList *instances)
{
    if (instances->count > MOST_INSTANCES) {
        InstanceList rest = *instances;
        set_aside(&rest, KEPT_WAITING, by_falling_sync);
        set_aside(&rest, KEPT_LONGEST, by_falling_duration);
        const size_t nr_extremes = instances->count - rest.count;
        instances->count = nr_extremes + sample_evenly(rest, MOST_INSTANCES - nr_extremes);
    }
    SORT(*instances, by_start);
}

void keep_instance(Arena *arena, InstanceList *instances, const WeightedInstance *instance)
{
    enum { MOST_UNTHINNED = 4096 };
    if (instances->count == MOST_UNTHINNED)
        thin_instances(instances);
    PUSH_IN(arena, *instances, *instance);
}

void store_instances(Store *store, Value summary, InstanceList *instances, MetricSet measured)
{
    const MetricSet only_of_sums =
        METRIC_BIT(METRIC_unmeasured) | METRIC_BIT(METRIC_induced_idle) | METRIC_BIT(METRIC_mpi_wait);
    ValueList objects = {0};
    thin_instances(instances);
    EACH (kept, *instances) {
        PUSH(objects, store_sums(store, CLASS_SmInstanceSums, &kept->sums, measured & ~only_of_sums));
        put(store, LAST(objects), ATTR_weight, float_value(kept->weight));
        put(store, LAST(objects), ATTR_start, seconds_value((double)most(kept->start, 0)));
        put(store, LAST(objects), ATTR_ordinal, kept->ordinal > 0 ? int_value(kept->ordinal) : UNDEFINED);
    }
    if (objects.count)
        put_set(store, summary, ATTR_instance_sums, objects);
    RELEASE(objects);
}
