/* What a thread's readings of its CPU time say of the kernel's part in its work. */
#ifndef COLLECTOR_PROBE_CORE_KERNEL_USE_H
#define COLLECTOR_PROBE_CORE_KERNEL_USE_H

#include "collector/probe/core/thread.h"

/* Between two readings, of which the second ends a time of work. So much of the kernel's time was for waits. */
void kernel_use_add(Thread *thread, CpuReading before, CpuReading after, int64_t asleep, int64_t for_waits);
/* The same where it ends a wait. The faults are then those of the work just before, and the rest is the wait's. */
void kernel_use_skip(Thread *thread, CpuReading before, CpuReading after);

#endif
