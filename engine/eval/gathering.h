/* Makes a loss count once, however many places it is spread over. */
#ifndef ENGINE_EVAL_GATHERING_H
#define ENGINE_EVAL_GATHERING_H

#include "engine/eval/ranking.h"
#include "engine/eval/tally.h"

/* What a property without parents has found in one repeat. */
typedef struct {
    Tally kept, unkept;
    Finding *example; /* one of the larger unkept ones, if those matter together */
    double basis_seconds;
} Yield;

typedef VECTOR(Yield) YieldList;

/* Adds the property's total to the ranking's causes, as the median of the repeats. */
void add_cause(Ranking *ranking, const Property *property, YieldList repeats);
/* One finding for the property's findings under the limit, or NULL unless there are several. It has no words yet. */
Finding *gather_findings(Ranking *ranking, const Property *property, YieldList repeats, double limit);

#endif
