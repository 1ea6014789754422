/* The constants and functions of the shipped review.asl, which explains them. */
#ifndef ENGINE_REVIEW_RULES_H
#define ENGINE_REVIEW_RULES_H

#include "engine/eval/evaluator.h"
#include "engine/eval/statistics.h"

typedef struct {
    const File *file;
    double share, floor, significance, paired_significance, paired_doubt, speed_tolerance;
    double least_named_change, least_lasting_change;
} ReviewRules;

/* The repeats of one configuration. */
typedef struct {
    const Store *store;
    ValueList experiments;
} Repeats;

/* Without a file after an error. */
ReviewRules review_rules_load(Spec *spec);
SampleList compared_times(Arena *arena, Repeats repeats, const ReviewRules *rules);
double compared_own_time(Evaluator *evaluator, Value summary, Value experiment, const ReviewRules *rules);

#endif
