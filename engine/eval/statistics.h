/* Statistics of weighted samples: each value counts as often as its weight says. */
#ifndef ENGINE_EVAL_STATISTICS_H
#define ENGINE_EVAL_STATISTICS_H

#include "base/vector.h"

typedef struct {
    double value, weight;
} Sample;

typedef VECTOR(Sample) SampleList;

double samples_weight(SampleList samples);
double samples_sum(SampleList samples);
/* These give NaN for no weight at all. */
double samples_mean(SampleList samples);
double samples_deviation(SampleList samples); /* of the population */
/* Interpolates between neighbours, as R's and NumPy's defaults do. Sorts the samples. */
double samples_percentile(SampleList samples, double percent);

typedef struct {
    double slope, intercept, correlation;
} LineFit;

/* By least squares, of samples that pair up. NaN where all x are equal, and the correlation also where all y are. */
LineFit samples_fit(SampleList x, SampleList y);

#endif
