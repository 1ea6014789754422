/* The figures that observers add to a row. */
#ifndef COLLECTOR_PROBE_CORE_FIGURES_H
#define COLLECTOR_PROBE_CORE_FIGURES_H

#include "collector/probe/core/thread.h"

/* To add to, for the construct that the thread is in. NULL in a barrier, or when there is no room. */
Figures *figures_for(Thread *thread, Subject subject);
Figures *figures_for_interval(Thread *thread, Subject subject); /* likewise, whatever construct it is in */
Figures *figures_for_path(Thread *thread, uint64_t path, uint32_t index, Subject subject);
typedef enum { ARRIVED_TOGETHER, ARRIVED_EARLY, ARRIVED_LAST } ArrivalOrder;

void figures_flush(Thread *thread, PendingFigures *pending, const Row *row, uint32_t index, ArrivalOrder arrival);

#endif
