#include "engine/review/significance.h"

#include <math.h>

enum { MOST_EXACT_PAIRS = 900, MOST_REPEATS = 1000 };

/* Counts the orderings with at most so many inverted pairs, as coefficients of the Gaussian binomial. */
static double exact_chance(size_t n, size_t m, size_t inversions)
{
    const size_t pairs = n * m;
    double ways[MOST_EXACT_PAIRS + 1] = {1}, within = 0, all = 0;
    for (size_t i = 1; i <= n; i++) {
        for (size_t k = pairs; k >= m + i; k--)
            ways[k] -= ways[k - m - i];
        for (size_t k = i; k <= pairs; k++)
            ways[k] += ways[k - i];
    }
    for (size_t k = 0; k <= pairs; k++) {
        all += ways[k];
        within += k <= inversions ? ways[k] : 0;
    }
    return within / all;
}

static double upper_tail(double deviations)
{
    return erfc(deviations / sqrt(2)) / 2;
}

double chance_of_rise(SampleList earlier, SampleList later)
{
    size_t inversions = 0; /* a tie counts against a rise */
    EACH (before, earlier)
        EACH (after, later)
            inversions += after->value <= before->value;
    const size_t pairs = earlier.count * later.count;
    if (pairs <= MOST_EXACT_PAIRS)
        return exact_chance(earlier.count, later.count, inversions);
    return upper_tail(((double)pairs / 2 - (double)inversions - 0.5) /
                      sqrt((double)(pairs * (earlier.count + later.count + 1)) / 12));
}

size_t repeats_to_decide(SampleList earlier, SampleList later, double rise, double significance)
{
    const double POWER_DEVIATIONS = 1.28, RANK_EFFICIENCY = 0.864;
    size_t repeats = 1;
    while (repeats * repeats < MOST_EXACT_PAIRS && exact_chance(repeats, repeats, 0) > significance)
        repeats++;
    double deviations = 0;
    while (deviations < 10 && upper_tail(deviations) > significance)
        deviations += 0.01;
    const double variance = pow(samples_deviation(earlier), 2) + pow(samples_deviation(later), 2);
    const double for_noise = pow(deviations + POWER_DEVIATIONS, 2) * variance / (rise * rise) / RANK_EFFICIENCY;
    const size_t had = earlier.count < later.count ? earlier.count : later.count;
    return (size_t)fmin(fmax(fmax((double)repeats, ceil(for_noise)), (double)had + 1), MOST_REPEATS);
}
