/* The lines whose samples show why they are slow: atomics, shared cache lines, the C library's locks, copies. */
#ifndef COLLECTOR_CONVERT_CODE_SLOW_CODE_H
#define COLLECTOR_CONVERT_CODE_SLOW_CODE_H

#include "collector/convert/code/sampled_code.h"

void put_slow_code(const SampledSites *sites);

#endif
