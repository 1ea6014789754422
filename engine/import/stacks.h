/* Another tool's call paths, as the calling contexts that a recording gets from its stacks. */
#ifndef ENGINE_IMPORT_STACKS_H
#define ENGINE_IMPORT_STACKS_H

#include "engine/import/placing.h"

/* The summaries must be stored. A flat profile has no contexts. */
void put_call_paths(Store *store, const CallTree *tree, Placing placing, Value experiment);

#endif
