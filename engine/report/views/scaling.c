#include "engine/report/views/scaling.h"

#include <math.h>
#include <string.h>

#include "engine/eval/selection.h"
#include "engine/eval/statistics.h"
#include "engine/report/views/region_tree.h"

/* The fewest threads above the given number with which the experiment's command ran; infinite if there are none. */
static double next_count(const Store *store, Value experiment, double after)
{
    double next = INFINITY;
    EACH (other, store->experiments) {
        const double threads = number_or(get(store, *other, ATTR_nr_threads), 0);
        if (threads > after && are_launched_alike(store, *other, experiment))
            next = fmin(next, threads);
    }
    return next;
}

static double median_seconds(const Store *store, Value experiment, Value region, double threads)
{
    SampleList times = {0};
    EACH (other, store->experiments) {
        if (number_or(get(store, *other, ATTR_nr_threads), 0) != threads ||
            !are_launched_alike(store, *other, experiment))
            continue;
        const Value summary = store_summary(store, region, *other);
        const double seconds = number_or(get(store, get(store, summary, ATTR_sums), ATTR_duration), NAN) /
                               number_or(get(store, summary, ATTR_width), threads);
        if (seconds > 0 && isfinite(seconds))
            PUSH(times, (Sample){seconds, 1});
    }
    const double median = samples_percentile(times, 50);
    RELEASE(times);
    return median;
}

static void add_curve(Arena *arena, const Store *store, Value experiment, Value region, ScalingCurves *curves)
{
    ScalingCurve curve = {.region = region};
    for (double threads = 0; isfinite(threads = next_count(store, experiment, threads));) {
        const double seconds = median_seconds(store, experiment, region, threads);
        if (isnan(seconds))
            continue;
        const ScalingPoint first = curve.points.count ? curve.points.items[0] : (ScalingPoint){threads, seconds, 1, 1};
        const double speed_up = first.seconds / seconds;
        PUSH_IN(arena, curve.points, (ScalingPoint){threads, seconds, speed_up, speed_up * first.threads / threads});
    }
    if (curve.points.count > 1)
        PUSH_IN(arena, *curves, curve);
}

ScalingCurves scaling_curves(Arena *arena, const Store *store, Value experiment, size_t most)
{
    ScalingCurves curves = {0};
    add_curve(arena, store, experiment, get(store, experiment, ATTR_program), &curves);
    const RegionNode *root = curves.count ? region_tree(arena, store, experiment) : NULL;
    for (size_t i = 0; root && i < root->children.count && curves.count < most; i++)
        if (strcmp(get(store, root->children.items[i]->region, ATTR_kind).string, "serial") != 0)
            add_curve(arena, store, experiment, root->children.items[i]->region, &curves);
    return curves;
}
