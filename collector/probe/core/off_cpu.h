/* The time that a thread spent without a CPU. */
#ifndef COLLECTOR_PROBE_CORE_OFF_CPU_H
#define COLLECTOR_PROBE_CORE_OFF_CPU_H

#include "collector/probe/core/thread.h"

typedef struct {
    int64_t no_cpu, blocked;
    int64_t cost; /* of finding that out */
} OffCpu;

/*
 * About once a millisecond, and for all threads at once: a team then waits for one reading, not for one of each. While
 * readings among brief intervals keep finding little, only every eighth is due, unless an interval turns out long.
 */
static inline bool is_reading_due(const Thread *thread, int64_t now)
{
    enum { GRID_BITS = 20, CALM_GRID_BITS = 23, SHORTEST_CALM = 16 * MILLISECOND, LONG_INTERVAL = 150 * MICROSECOND };
    const int64_t last = thread->cpu.last.at;
    return now >> GRID_BITS > last >> GRID_BITS &&
           (thread->cpu.calm_time < SHORTEST_CALM || now >> CALM_GRID_BITS > last >> CALM_GRID_BITS ||
            now - thread->frames[0].start > LONG_INTERVAL);
}

/* Since the last reading; all zero if that was only just now. */
OffCpu cpu_check(Thread *thread, int64_t now);
/* After a wait, in which sleeping meant nothing. Gives its own cost. */
int64_t cpu_restart(Thread *thread, int64_t wait_start, int64_t now);

#endif
