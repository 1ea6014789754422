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
    bool fails_on_regression, fails_on_inconclusive;
    WaiverList waivers;
} GateOptions;

typedef enum { GATE_NONE, GATE_PASSED, GATE_FAILED, GATE_UNDECIDED } GateOutcome;

extern const char *const gate_outcome_names[];

typedef struct {
    GateOutcome outcome;
    bool is_inconclusive; /* which passes, unless it is asked not to */
    StringList reasons;   /* a sentence each, in the interner's arena */
} Gate;

/* Adds one configuration to the gate. The comparison is NULL if it has none, and so is the name if it is the only one.
 */
void apply_gate(Gate *gate, const Ranking *ranking, const Comparison *comparison, const char *name,
                const GateOptions *options, const ReviewRules *rules);
void gate_add_reason(Gate *gate, Interner *interner, GateOutcome outcome, const char *reason);

#endif
