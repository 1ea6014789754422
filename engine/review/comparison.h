/* Compares a ranking with that of a baseline: in seconds, since fixing one loss raises every other share. */
#ifndef ENGINE_REVIEW_COMPARISON_H
#define ENGINE_REVIEW_COMPARISON_H

#include "engine/eval/ranking.h"
#include "engine/review/time_changes.h"
#include "engine/review/verdict.h"

typedef enum { CHANGE_NEW, CHANGE_WORSE, CHANGE_UNCHANGED, CHANGE_BETTER, CHANGE_FIXED } Change;

extern const char *const change_names[];

typedef struct {
    Change change;
    const Finding *now, *before; /* either may be NULL */
} Difference;

typedef struct {
    const Ranking *baseline;
    Judgement times;
    StringList mismatches; /* a sentence for each way in which the two are not alike */
    VECTOR(Difference) differences;
    TimeChangeList regions, functions;
} Comparison;

/* The lists live in the ranking's arena. Findings get the ids of their partners as former ones. */
Comparison compare(Ranking *ranking, const Ranking *baseline, const ReviewRules *rules, SourceReader sources);
/* NULL without a comparison. */
const Difference *difference_of(const Comparison *comparison, const Finding *finding);

#endif
