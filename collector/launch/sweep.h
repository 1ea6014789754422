/* The points of a sweep: each combination of the parameters' values. */
#ifndef COLLECTOR_LAUNCH_SWEEP_H
#define COLLECTOR_LAUNCH_SWEEP_H

#include "collector/recording/recording.h"

/* From NAME=VALUE or NAME=VALUE,VALUE... False after an error. */
bool sweep_add(Recording *recording, const char *option);
int count_sweep_points(const Recording *recording);
/* A copy in which each parameter has one value, and that stands in place of {NAME} in the command's words. */
Recording sweep_point(const Recording *recording, int number);

#endif
