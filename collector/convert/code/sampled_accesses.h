/* From the registers in samples to the memory that a site uses, and to the cache lines that threads share. */
#ifndef COLLECTOR_CONVERT_CODE_SAMPLED_ACCESSES_H
#define COLLECTOR_CONVERT_CODE_SAMPLED_ACCESSES_H

#include "collector/convert/code/sampled_code.h"

void find_accesses(SampledSites *sites); /* sets those of each */

#endif
