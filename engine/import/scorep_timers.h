/* What Score-P's regions are, as in "!$omp critical sblock @solver.c:12". Profiles and traces name them alike. */
#ifndef ENGINE_IMPORT_SCOREP_TIMERS_H
#define ENGINE_IMPORT_SCOREP_TIMERS_H

#include "engine/import/call_tree.h"

/* No string is NULL, and the file is interned. */
typedef struct {
    const char *name, *paradigm, *role, *file;
    int line;
} ScorepRegion;

const Timer *scorep_timer(CallTree *tree, const ScorepRegion *region, bool is_root);

#endif
