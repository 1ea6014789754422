/* CPUs that share a core with another user's, or that run at different rates, take unequal times for equal work. */
#ifndef COLLECTOR_LAUNCH_UNEVENNESS_H
#define COLLECTOR_LAUNCH_UNEVENNESS_H

#include <stdbool.h>
#include <stdint.h>

/* As the model's System has them; 0 for what is not measured, as with one CPU. */
typedef struct {
    double unevenness, team_slowdown;
} Unevenness;

/* It takes 0.3% of the run's length, but from 1 to 8 ms; with the slowdown, 16 ms. */
Unevenness measure_unevenness(int64_t run_length, bool with_slowdown);

#endif
