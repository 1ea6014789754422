/*
 * A barrier shows the wait, but the work since the barrier before may be in another construct: a loop with nowait, or
 * one that gcc has compiled inline. Such an interval goes to the loop that holds its work.
 */
#ifndef COLLECTOR_CONSTRUCTS_WORK_HOLDERS_H
#define COLLECTOR_CONSTRUCTS_WORK_HOLDERS_H

#include "collector/constructs/row_samples.h"

/* Changes the placements of the process's rows. */
void move_to_work_holders(RowSamples *samples, Placement *placements);

#endif
