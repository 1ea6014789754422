/* Joins a table of the user's own figures to the regions of the loaded experiments. */
#ifndef ENGINE_EXPERIMENTS_FIGURES_H
#define ENGINE_EXPERIMENTS_FIGURES_H

#include "engine/profile/store.h"

/* False after an error. */
bool join_figures(Store *store, const char *path, Diagnostics *diagnostics);

#endif
