/* Turns a critical section or an atomic into a reduction, where its statements plainly are one. */
#ifndef TUNING_EDITS_REDUCTIONS_H
#define TUNING_EDITS_REDUCTIONS_H

#include "tuning/edits/edits.h"

/* Takes along all others of the parallel region that update the same variables. Gives why it cannot be done, or NULL.
 */
const char *plan_reduction(Interner *interner, const EditedFile *file, const Directive *guard, EditList *edits);

#endif
