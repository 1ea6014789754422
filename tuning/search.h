/* Tries each lead's trials, measures the best in pairs with the original, and then all winners together. */
#ifndef TUNING_SEARCH_H
#define TUNING_SEARCH_H

#include "engine/eval/statistics.h"
#include "tuning/builder.h"
#include "tuning/outputs.h"

/* Set the first three; the rest starts as zero. */
typedef struct {
    Tuning *tuning;
    TrialBuilder *builder;
    const char *check; /* a line that replaces the comparison of outputs, or NULL */
    UsualOutput usual;
    SampleList original_times;
    bool has_original_failed, was_last_altered;
} TrialSearch;

/* Records the original into the profile. False after an error, or if it fails; the status tells which. */
bool record_original(TrialSearch *search, const char *profile, int *status);
/* The leads have been found. Fills in the rest of the tuning. */
void search_trials(TrialSearch *search);
void trial_search_free(TrialSearch *search);

#endif
