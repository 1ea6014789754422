/* Whether a program has got slower, by its times alone. */
#ifndef ENGINE_REVIEW_VERDICT_H
#define ENGINE_REVIEW_VERDICT_H

#include "engine/review/rules.h"

typedef enum { VERDICT_SAME, VERDICT_FASTER, VERDICT_REGRESSION, VERDICT_INCONCLUSIVE } Verdict;

extern const char *const verdict_names[];

typedef struct {
    Verdict verdict;
    double before, now;           /* the times that are compared */
    double wall_before, wall_now; /* medians */
    size_t nr_pairs;              /* 0 unless the runs were made in turns */
    double least, most;           /* of the ratio, for those */
    size_t repeats_wanted;        /* if inconclusive */
    double speed_change;          /* of the CPUs, if that is why it is inconclusive; else 0 */
    const char *summary;          /* a sentence */
} Judgement;

Judgement judge_times(Repeats before, Repeats now, const ReviewRules *rules);
/* The next number of pairs at which runs in turns may be judged, or 0 after the last. Their significance allows for
 * these. */
size_t next_look(size_t nr_pairs);

#endif
