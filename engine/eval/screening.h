/* Passes many bindings through a plan, and keeps those that may be findings, for the plain evaluator to judge. */
#ifndef ENGINE_EVAL_SCREENING_H
#define ENGINE_EVAL_SCREENING_H

#include "engine/eval/binding.h"
#include "engine/eval/tally.h"

/* One property whose bindings differ in one parameter. Set the first three; the rest starts as zero. */
typedef struct {
    const Property *property;
    const Value *arguments;
    size_t varying;
    ValueList kept;      /* that parameter's values, in their order */
    bool has_held;       /* for a value that was not kept, with too small a severity */
    Tally unkept;        /* of those values */
    const char *missing; /* the first reason why such a one's condition was undefined */
} Screening;

/* All run over the same values together, and so share what they have in common. */
void screen(Evaluator *evaluator, Screening *screenings, size_t count, ValueList values, double least_severity);

#endif
