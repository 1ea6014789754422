/* Samples from a timer on the thread's CPU time, for where the kernel refuses perf events. */
#ifndef COLLECTOR_PROBE_OBSERVERS_SAMPLES_TIMER_H
#define COLLECTOR_PROBE_OBSERVERS_SAMPLES_TIMER_H

#include "collector/probe/host/perf_ring.h"

/* For the calling thread. Gives the ring that the timer fills, or NULL. */
PerfRing *timer_start(void);
void timer_stop(void); /* before its ring is closed */
void timers_after_fork(void);
/* The program's call of sigaction. It never sees the timers' handler, and they stop for good if it sets its own. */
int sigaction_beside_timers(int number, const struct sigaction *action, struct sigaction *old);
void timers_yield(int number); /* before the program sets a handler for this signal in another way */

#endif
