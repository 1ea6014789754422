/* Whether one set of timings is really larger than another. Ranks are used, since timings have long tails. */
#ifndef ENGINE_REVIEW_SIGNIFICANCE_H
#define ENGINE_REVIEW_SIGNIFICANCE_H

#include "engine/eval/statistics.h"

/* The chance of "later" ranking this far above "earlier" if both came from one source (Mann and Whitney, one-sided). */
double chance_of_rise(SampleList earlier, SampleList later);
/* About how many repeats on each side would show a rise of this size at that significance, nine times in ten. */
size_t repeats_to_decide(SampleList earlier, SampleList later, double rise, double significance);

#endif
