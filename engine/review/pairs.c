#include "engine/review/pairs.h"

#include <math.h>

#include "engine/eval/statistics.h"

/* The chance that Student's t lies within the square root of the degrees of freedom times the angle's tangent. */
static double chance_within(double angle, size_t degrees)
{
    const bool is_odd = degrees % 2;
    double sum = 0, term = is_odd ? cos(angle) : 1;
    for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (double)(power + 1) / (double)(power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

static double student_bound(double chance, size_t degrees)
{
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 50; step++)
        *(chance_within((low + high) / 2, degrees) < 1 - chance ? &low : &high) = (low + high) / 2;
    return sqrt((double)degrees) * tan(high);
}

TimeRatio estimate_ratio(PairList pairs, double chance)
{
    if (!pairs.count)
        return (TimeRatio){0, 0, 1, 0, INFINITY};
    SampleList logarithms = {0}, times = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        PUSH(logarithms, (Sample){log(pairs.items[i].after / pairs.items[i].before), 1});
        PUSH(times, (Sample){pairs.items[i].before, 1});
    }
    samples_percentile(logarithms, 50); /* sorts them */
    const size_t cut = pairs.count / 8, kept = pairs.count - 2 * cut;
    const double mean = samples_mean((SampleList){logarithms.items + cut, kept, 0});
    for (size_t i = 0; i < cut; i++) {
        logarithms.items[i] = logarithms.items[cut];
        logarithms.items[pairs.count - 1 - i] = logarithms.items[pairs.count - 1 - cut];
    }
    const double margin = kept < 2 ? INFINITY
                                   : student_bound(chance, kept - 1) * samples_deviation(logarithms) *
                                         sqrt((double)pairs.count / (double)(kept * (kept - 1)));
    const TimeRatio estimate = {pairs.count, samples_percentile(times, 50), exp(mean), exp(mean - margin),
                                exp(mean + margin)};
    RELEASE(logarithms);
    RELEASE(times);
    return estimate;
}
