/* Hands the calling thread's stacks to the launcher. The probe unwinds nothing, so no stack can harm the program. */
#ifndef COLLECTOR_PROBE_OBSERVERS_SAMPLES_STACKS_H
#define COLLECTOR_PROBE_OBSERVERS_SAMPLES_STACKS_H

#include "collector/probe/core/observers.h"

void stacks_start(bool with_perf);
void stacks_stop(void);
void stacks_after_fork(void);
void stacks_after_unload(void);
void stacks_set_period(int64_t period);                              /* that of the samples of addresses */
void stacks_add_sample(const RegisterFile *registers, int64_t time); /* in the timer's signal handler */
bool stacks_are_sent(void);                                          /* of this thread */
void stacks_add_allocation(int64_t fresh_bytes);
/* Says whose the samples since the last moment are, and has the next one make news. */
void stacks_pass_moment(Thread *thread, Moment moment);
void stacks_charge(Thread *thread, const Charge *charge);

#endif
