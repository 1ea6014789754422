/* The machine code's loops that have many samples, with the mix of the instructions that those landed on. */
#ifndef COLLECTOR_CONVERT_CODE_HOT_LOOPS_H
#define COLLECTOR_CONVERT_CODE_HOT_LOOPS_H

#include "collector/convert/code/sampled_code.h"

void put_hot_loops(const SampledSites *sites);

#endif
