/* Makes a function that is only known from the call stacks fit to be the basis of a ranking. */
#ifndef ENGINE_ATTRIBUTION_FUNCTION_BASIS_H
#define ENGINE_ATTRIBUTION_FUNCTION_BASIS_H

#include "engine/profile/store.h"

bool is_on_stacks(const Store *store, Value experiment, const char *function);
void suggest_function(const Store *store, Value experiment, const char *name,
                      Diagnostics *diagnostics); /* one like it */
/* Whether make_function_basis has made this region. */
bool is_function_basis(const Store *store, Value region);
/* Gives a region whose summaries have the function's wall time, and sets the others' part_in_basis. */
Value make_function_basis(Store *store, const char *function);
void forget_function_basis(Store *store);

#endif
