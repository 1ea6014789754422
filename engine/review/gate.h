/* Decides whether a ranking passes. What cannot be decided never does. */
#ifndef ENGINE_REVIEW_GATE_H
#define ENGINE_REVIEW_GATE_H

#include "engine/review/comparison.h"
#include "engine/review/waivers.h"

typedef struct {
    const char *pattern; /* of property names; NULL for every top-level finding */
    double severity;
} Limit;

typedef struct {
    VECTOR(Limit) limits;
    bool fails_on_regression;
    WaiverList waivers;
} GateOptions;

typedef enum { GATE_NONE, GATE_PASSED, GATE_FAILED, GATE_UNDECIDED } GateOutcome;

extern const char *const gate_outcome_names[];

typedef struct {
    GateOutcome outcome;
    StringList reasons; /* a sentence each, in the ranking's arena */
} Gate;

/* The comparison may be NULL. */
Gate decide_gate(Ranking *ranking, const Comparison *comparison, const GateOptions *options, const File *rules);

#endif
