/* The clock of the tables' times, which the probe and the launcher both read. */
#ifndef COLLECTOR_TABLES_CLOCK_H
#define COLLECTOR_TABLES_CLOCK_H

#include <time.h>

#include "collector/arch/arch.h"

/* Nanoseconds for each tick of the processor's counter, times 2^32; 0 where the counter is not fit for use. */
extern uint64_t clock_scale;
/* Stands in for the system's clock while the scale is 0; else NULL. */
extern int64_t (*modelled_clock)(void);

/* The amount times a fraction, without overflow and without floating point. */
static inline int64_t scaled(int64_t amount, int64_t numerator, int64_t denominator)
{
    return (int64_t)((__int128)amount * numerator / denominator);
}

static inline int64_t nanoseconds_of(struct timespec time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return nanoseconds_of(time);
}

static inline int64_t clock_now(void)
{
    if (CPU_HAS_COUNTER && __builtin_expect(clock_scale != 0, true))
        return cpu_counter(clock_scale);
    return modelled_clock ? modelled_clock() : read_clock(CLOCK_MONOTONIC);
}

#endif
