/* The launcher's side of the clock that it shares with the probe. */
#ifndef COLLECTOR_LAUNCH_CLOCK_H
#define COLLECTOR_LAUNCH_CLOCK_H

#include "base/intern.h"
#include "collector/tables/clock.h"

/* Sets clock_scale. The processor's counter is read in half the time, and is used where the kernel trusts it too. */
void calibrate_clock(Interner *interner);

#endif
