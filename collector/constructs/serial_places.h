/* Serial code has no directive of its own, so it is placed where its time goes. */
#ifndef COLLECTOR_CONSTRUCTS_SERIAL_PLACES_H
#define COLLECTOR_CONSTRUCTS_SERIAL_PLACES_H

#include "collector/constructs/row_samples.h"

/* At a loop directive that ran outside any team, if that has most of the time; else at the busiest line of the user's.
 */
void place_by_samples(RowSamples *samples, uint64_t path,
                      Construct *serial); /* at that row's busiest line, if it has none yet */
void place_serial_rows(RowSamples *samples, const Placement *placements);

#endif
