/* Names the cause when a recording has no OpenMP and no MPI. */
#ifndef COLLECTOR_CONVERT_WHY_NOTHING_H
#define COLLECTOR_CONVERT_WHY_NOTHING_H

#include "collector/convert/conversion.h"

const char *why_nothing_was_seen(const Conversion *conversion, const Launch *launch);

#endif
