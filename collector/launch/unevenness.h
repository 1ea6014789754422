/* CPUs that share a core with another user's, or that run at different rates, take unequal times for equal work. */
#ifndef COLLECTOR_LAUNCH_UNEVENNESS_H
#define COLLECTOR_LAUNCH_UNEVENNESS_H

#include <stdint.h>

/* As the model's System has it, or 0 with one CPU. It takes 0.3% of the run's length, but from 1 to 8 ms. */
double measure_unevenness(int64_t run_length);

#endif
