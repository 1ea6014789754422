/* Says what a recording lacks, and why. */
#ifndef COLLECTOR_CONVERT_GAPS_H
#define COLLECTOR_CONVERT_GAPS_H

#include "collector/convert/timeline.h"

/* A sentence for each gap, in the interner. The caller releases the list. */
StringList find_gaps(Interner *interner, const RecordedRun *run, const Timeline *timeline, const Launch *launch,
                     StringList replaced_modules);

#endif
