#include "engine/accounting/sums.h"

_Static_assert(NR_METRICS < 64, "a MetricSet has a bit for each");

Sums sums_of_times(const Times *times)
{
    Sums sums = {0};
    for (Metric metric = 0; metric < NR_MEASURED_METRICS; metric++)
        sums.of[metric] = (double)times->of[metric];
    return sums;
}

void sums_add(Sums *sum, const Sums *part)
{
    for (Metric metric = 0; metric < NR_METRICS; metric++)
        sum->of[metric] += part->of[metric];
    sum->nr_executions += part->nr_executions;
}

double own_time(const Sums *sums)
{
    double time = 0;
    for (Bucket bucket = 0; bucket < NR_BUCKETS; bucket++)
        time += sums->of[METRIC_OF_BUCKET[bucket]];
    return time;
}

/* While the serial thread is in the probe, that is the probe's cost to all. */
Sums idle_beside_serial_code(const Sums *serial)
{
    return (Sums){.of = {[METRIC_idle] = own_time(serial) - serial->of[METRIC_probe],
                         [METRIC_probe] = serial->of[METRIC_probe],
                         [METRIC_no_cpu_wait] = serial->of[METRIC_no_cpu],
                         [METRIC_duration] = serial->of[METRIC_duration],
                         [METRIC_exclusive] = serial->of[METRIC_exclusive]}};
}

Sums idle_beside_team(const Sums *team, uint32_t team_size)
{
    return (Sums){.of = {[METRIC_idle] = floor(own_time(team) / team_size),
                         [METRIC_induced_idle] = floor(team->of[METRIC_work] / team_size)}};
}

Value store_sums(Store *store, ClassId class, const Sums *sums, MetricSet measured)
{
#define X(name) [METRIC_##name] = ATTR_##name,
    static const AttributeId attributes[NR_METRICS] = {MODEL_MEASURED_METRICS(X) MODEL_DERIVED_METRICS(X)};
#undef X
    const Value object = store_add(store, class);
    for (Metric metric = 0; metric < NR_METRICS; metric++)
        if (measured & METRIC_BIT(metric))
            put(store, object, attributes[metric], seconds_value(fmax(0, sums->of[metric])));
    return object;
}

Value seconds_value(double nanoseconds)
{
    return float_value(nanoseconds / 1e9);
}

Value count_value(double count)
{
    return int_value(llround(fmin(fmax(count, 0), 0x1p62)));
}
