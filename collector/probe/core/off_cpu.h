/* The time that a thread spent without a CPU. */
#ifndef COLLECTOR_PROBE_CORE_OFF_CPU_H
#define COLLECTOR_PROBE_CORE_OFF_CPU_H

#include "collector/probe/core/state.h"

typedef struct {
    int64_t no_cpu, blocked;
    int64_t cost; /* of finding that out */
} OffCpu;

RARE CpuReading cpu_read(void);
/* Since the last reading; all zero if that was only just now. */
OffCpu cpu_check(Thread *thread, int64_t now);
/* After a wait, in which sleeping meant nothing. Gives its own cost. */
int64_t cpu_restart(Thread *thread, int64_t wait_start, int64_t now);

#endif
