/* What runs in turns say about two versions of a program. The two runs of a pair meet the same state of the machine. */
#ifndef ENGINE_REVIEW_PAIRS_H
#define ENGINE_REVIEW_PAIRS_H

#include "base/vector.h"

typedef struct {
    double before, after; /* in seconds, above 0 */
} TimedPair;

typedef VECTOR(TimedPair) PairList;

typedef struct {
    size_t nr_pairs;
    double before;             /* the typical time */
    double ratio, least, most; /* of the time after to that before, with its interval */
} TimeRatio;

/*
 * Student's interval for the mean logarithm of the ratios, without the largest and the smallest eighth of them (Tukey
 * and McLaughlin). The true ratio lies beyond each end with half of that chance. One pair has no bounds.
 */
TimeRatio estimate_ratio(PairList pairs, double chance);

#endif
