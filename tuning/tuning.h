/* What is to be tried, and what has come of it. All of it lives in the interner's arena. */
#ifndef TUNING_TUNING_H
#define TUNING_TUNING_H

#include "engine/review/pairs.h"
#include "tuning/edits/edits.h"

/* The constants of tuning.asl. */
typedef struct {
    double least_win, least_trial_alone, output_tolerance, trial_doubt, trial_precision;
    double trial_patience, trial_grace, trial_margin;
} TuningRules;

/* How a run differs from the original. */
typedef struct {
    StringList environment; /* as NAME=VALUE */
    EditList edits;
    StringList cautions;
} Alteration;

typedef enum {
    TRIAL_UNTRIED,
    TRIAL_FAILED, /* to build, to end or to give the same result */
    TRIAL_LOST,
    TRIAL_WON
} TrialOutcome;

typedef struct {
    const char *words; /* as people read them */
    Alteration alteration;
    TrialOutcome outcome;
    const char *reason; /* unless it has won; NULL until it is decided */
    double seconds;     /* of its quickest run in the first look, or 0 */
    TimeRatio timing;   /* of pairs of runs after that */
    bool is_kept;       /* in the result */
} Trial;

/* A finding, or the small ones of a property, with the trials of which one may win. */
typedef struct {
    const char *property, *file; /* the latter may be NULL */
    int line;
    size_t nr_places;
    double promised; /* in seconds; 0 for a note */
    VECTOR(Trial) trials;
    Trial *best; /* that was measured in pairs, or NULL */
} Lead;

typedef struct {
    TuningRules rules;
    const char *command;
    VECTOR(Lead) leads;     /* the largest first */
    StringList not_offered; /* findings for which the properties know no trial */
    Alteration result;      /* of the winners that are kept */
    TimeRatio timing;       /* of that; without one, only the time before is known */
    size_t nr_runs;
    bool is_verified;
    const char *verification; /* what was compared, as a sentence */
    StringList gaps;          /* sentences on what was not done */
} Tuning;

static inline bool is_altered(const Alteration *alteration)
{
    return alteration->environment.count || alteration->edits.count;
}

#endif
