/* Evaluates the properties over the profile and ranks what holds. */
#ifndef ENGINE_EVAL_RANKING_H
#define ENGINE_EVAL_RANKING_H

#include "engine/attribution/hotspots.h"
#include "engine/eval/evaluator.h"
#include "engine/eval/selection.h"

enum { FINDING_ID_LENGTH = 12 };

typedef struct Finding Finding;
typedef VECTOR(Finding *) FindingList;

struct Finding {
    const Property *property;
    const Value *arguments;
    Value experiment;
    Value location; /* a region, or undefined */
    Value place;    /* a CodePlace with a file, to point at instead; or undefined */
    uint64_t key;
    char id[FINDING_ID_LENGTH + 1];
    const char *former_id; /* of its partner in a baseline, or NULL */
    double severity, confidence, gain;
    double least_gain, most_gain; /* over the repeats, at the top level */
    HotspotList hotspots;
    CallerList callers;
    Value worst;                              /* a visit in the trace, or undefined */
    const char *message, *advice, *caution;   /* or NULL */
    bool is_aside;                            /* little that the user can change, and so shown last */
    size_t rank;                              /* as people see it: from 1 among its siblings, with the asides last */
    FindingList refinements, all_refinements; /* the latter with those below the threshold */
    /* Of a finding that gathers the small ones of its property. It has the arguments of the largest. */
    FindingList parts;
    size_t nr_places; /* with those that are too small to be kept as parts */
};

/* All that one property without parents has found, whatever the threshold. */
typedef struct {
    const Property *property;
    double severity, gain;
} CauseTotal;

typedef struct {
    const Property *property;
    const char *reason;
} Skipped;

/* What the ranked runs lose against those with the fewest threads, in seconds. */
typedef struct {
    int nr_threads; /* of those; 0 if there are none */
    double lost, explained;
    CauseTotal placed; /* a further part, of which the findings know the region but not the cause */
} RealLoss;

typedef VECTOR(CauseTotal) CauseList;

/* One team size in a prediction. */
typedef struct {
    int nr_threads;
    bool is_modelled;
    double seconds, speed_up; /* the latter: against one thread with the same work */
    CauseList causes;
    CauseTotal limit;  /* the largest cause, if it reaches the threshold */
    Value limit_place; /* of its largest finding */
} ForecastPoint;

typedef struct {
    VECTOR(ForecastPoint) points; /* by team size; none unless a run is modelled */
    int paying_threads;           /* the most that are worth having, of those that are modelled; at least 1 */
} Forecast;

typedef struct {
    const Store *store;
    const Selection *selection;
    double threshold;
    double notable_severity, major_severity; /* of prelude.asl */
    Arena arena;
    FindingList findings, notes;
    VECTOR(Skipped) skipped;
    CauseList causes;    /* the largest first */
    FindingList all;     /* findings, their parts and notes, with those below the threshold, which have no words */
    RealLoss real_loss;  /* set by experiments/real_loss.c */
    Forecast forecast;   /* by experiments/forecast.c */
    size_t nr_evaluated; /* properties that could have ranked */
    size_t nr_evaluated_notes;
    bool is_narrowed; /* by --only or --skip */
    bool has_errors;  /* some property failed at run time; the others ran */
} Ranking;

void rank(Ranking *ranking, Evaluator *evaluator, const Selection *selection, const RankOptions *options,
          Diagnostics *diagnostics);
void ranking_free(Ranking *ranking);

/* Reports the evaluator's error with the binding that led to it. */
void report_evaluation_error(const Evaluator *evaluator, const Property *property, const Value *arguments,
                             Diagnostics *diagnostics);

static inline Value pointed_at(const Finding *finding)
{
    return is_defined(finding->place) ? finding->place : finding->location;
}

void name_finding(Finding *finding, uint64_t key);
/* The most severe first. Ties are broken by property and id. */
void sort_by_rank(FindingList findings);

/* In merge.c. Findings of one id become the one of median severity; a repeat without it counts as zero. */
FindingList merge_repeats(Arena *arena, const FindingList *repeats, size_t nr_repeats);

#endif
