/* Names the cause when a recording has no OpenMP and no MPI. */
#ifndef COLLECTOR_CONVERT_WHY_NOTHING_H
#define COLLECTOR_CONVERT_WHY_NOTHING_H

#include "collector/convert/conversion.h"

/* For a run of plain threads that are really an OpenMP runtime's; else NULL. */
const char *why_teams_are_hidden(const Conversion *conversion);
const char *why_nothing_was_seen(const Conversion *conversion, const Launch *launch);

#endif
