/*
 * Where threads compete for a queue, a counter or a lock, the probe costs more than its own instructions: each delay
 * lets another thread take the cache line away, and the runtime's calls grow slower. That time is the recorder's too.
 */
#ifndef COLLECTOR_CONVERT_DISTURBANCE_H
#define COLLECTOR_CONVERT_DISTURBANCE_H

#include "collector/tables/layout.h"
#include "engine/accounting/sums.h"

/* Moves an estimate of it into the probe's bucket, in one thread's sums of a row. */
void charge_disturbance(const RowKey *key, Sums *sums);

#endif
