/* What an edit must know of the loop below a directive. In doubt, the answer rules the edit out. */
#ifndef TUNING_EDITS_LOOP_NESTS_H
#define TUNING_EDITS_LOOP_NESTS_H

#include "collector/constructs/directives.h"
#include "collector/constructs/tokens.h"

/* An expression of the source for about the number of iterations, fit to be an operand; or NULL. */
const char *iterations_of(Interner *interner, const Source *source, const Directive *directive);
/* Why so many loops cannot be collapsed, or NULL. */
const char *obstacle_to_collapse(Interner *interner, const Source *source, const Directive *directive, long depth);

#endif
