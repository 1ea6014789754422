/* The CPUs that the launcher, and so the command, may use. */
#ifndef COLLECTOR_LAUNCH_MACHINE_H
#define COLLECTOR_LAUNCH_MACHINE_H

#include "base/intern.h"
#include "collector/recording/run.h"

/* Speed and unevenness take the CPUs for a few milliseconds, so they are measured only once the command has ended. */
Machine describe_machine(const Recording *recording, const Launch *launch);
/* The tightest quota of the process's control groups, in CPUs; 0 for none. The root is "" outside tests. */
double cpu_quota(Interner *interner, const char *root);

/* The system's first perf event takes about 20 ms to open, which must not fall into the run. So this one stays open. */
bool try_perf_events(void);
/* Whether the kernel sends a CPU timer's signal only when the thread leaves it, so that no system call is interrupted.
 */
bool has_harmless_cpu_timers(void);

#endif
