/*
 * A clock of each thread's own, which shows the time that its code would take with a CPU to itself. It runs with the
 * thread's CPU time, and stands while the thread is in the runtime, whose waits and costs the model puts in instead.
 */
#ifndef COLLECTOR_PROBE_SIMULATION_MODELLED_CLOCK_H
#define COLLECTOR_PROBE_SIMULATION_MODELLED_CLOCK_H

#include "collector/probe/core/thread.h"

void modelled_clock_start(void); /* for all threads; the caller's goes on from the true time */
void modelled_clock_advance(int64_t time);
/* It may go back, so no frame but a barrier may be open. */
void modelled_clock_set(Thread *thread, int64_t now);
/* Forgets the time since the last reading. */
void modelled_clock_skip(Thread *thread);
/* The same after a join, with the sleeps so far. In serial code any sleep counts, and in a team only one that is a
 * frame. */
void modelled_clock_resume(Thread *thread);
/* That of the process, less what the first thread and those of teams have read. */
int64_t unmodelled_cpu_time(void);

#endif
