/* Compares a ranking with that of a baseline: in seconds, since fixing one loss raises every other share. */
#ifndef ENGINE_REVIEW_COMPARISON_H
#define ENGINE_REVIEW_COMPARISON_H

#include "engine/eval/ranking.h"

typedef enum { CHANGE_NEW, CHANGE_WORSE, CHANGE_UNCHANGED, CHANGE_BETTER, CHANGE_FIXED } Change;
typedef enum { VERDICT_SAME, VERDICT_FASTER, VERDICT_REGRESSION, VERDICT_INCONCLUSIVE } Verdict;

extern const char *const change_names[], *const verdict_names[];

typedef struct {
    Change change;
    const Finding *now, *before; /* either may be NULL */
} Difference;

typedef struct {
    const Ranking *baseline;
    double wall_before, wall_now; /* medians */
    Verdict verdict;
    size_t repeats_wanted; /* if inconclusive */
    double speed_change;   /* of the CPUs, if that is why it is inconclusive; else 0 */
    const char *summary;   /* a sentence */
    StringList mismatches; /* a sentence for each way in which the two are not alike */
    VECTOR(Difference) differences;
} Comparison;

/* The rules are those of the shipped review.asl. The lists live in the ranking's arena. */
Comparison compare(Ranking *ranking, const Ranking *baseline, const File *rules);
/* NULL without a comparison, and for a refinement. */
const Difference *difference_of(const Comparison *comparison, const Finding *finding);

#endif
