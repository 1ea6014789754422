#include "engine/eval/statistics.h"

#include <math.h>

double samples_weight(SampleList samples)
{
    double weight = 0;
    EACH (sample, samples)
        weight += sample->weight;
    return weight;
}

double samples_sum(SampleList samples)
{
    double sum = 0;
    EACH (sample, samples)
        sum += sample->value * sample->weight;
    return sum;
}

double samples_mean(SampleList samples)
{
    const double weight = samples_weight(samples);
    return weight > 0 ? samples_sum(samples) / weight : NAN;
}

double samples_deviation(SampleList samples)
{
    const double mean = samples_mean(samples);
    double squares = 0;
    EACH (sample, samples)
        squares += (sample->value - mean) * (sample->value - mean) * sample->weight;
    return isnan(mean) ? NAN : sqrt(squares / samples_weight(samples));
}

static int by_value(const void *a, const void *b)
{
    return ORDER(((const Sample *)a)->value, ((const Sample *)b)->value);
}

/* The value at a position, from 0, in the sorted list with every sample repeated by its weight. */
static double value_at(SampleList sorted, double position)
{
    double passed = 0;
    EACH (sample, sorted) {
        passed += sample->weight;
        if (passed > position + 0.5)
            return sample->value;
    }
    return LAST(sorted).value;
}

double samples_percentile(SampleList samples, double percent)
{
    const double weight = samples_weight(samples);
    if (!samples.count || weight <= 0 || percent < 0 || percent > 100)
        return NAN;
    SORT(samples, by_value);
    const double position = fmax(weight - 1, 0) * percent / 100, below = floor(position);
    const double low = value_at(samples, below);
    return low + (position - below) * (value_at(samples, below + 1) - low);
}

/* Counting from the first point keeps equal values exactly equal, which their mean might not. */
LineFit samples_fit(SampleList x, SampleList y)
{
    if (!x.count || x.count != y.count)
        return (LineFit){NAN, NAN, NAN};
    const double weight = samples_weight(x);
    double mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < x.count; i++) {
        mean_x += (x.items[i].value - x.items[0].value) * x.items[i].weight / weight;
        mean_y += (y.items[i].value - y.items[0].value) * x.items[i].weight / weight;
    }
    for (size_t i = 0; i < x.count; i++) {
        const double dx = x.items[i].value - x.items[0].value - mean_x,
                     dy = y.items[i].value - y.items[0].value - mean_y;
        xx += dx * dx * x.items[i].weight;
        xy += dx * dy * x.items[i].weight;
        yy += dy * dy * x.items[i].weight;
    }
    return (LineFit){xy / xx, y.items[0].value + mean_y - xy / xx * (x.items[0].value + mean_x), xy / sqrt(xx * yy)};
}
