/* Samples of where each thread is running. */
#ifndef COLLECTOR_PROBE_OBSERVERS_SAMPLES_SAMPLER_H
#define COLLECTOR_PROBE_OBSERVERS_SAMPLES_SAMPLER_H

#include "collector/probe/core/observers.h"

void sampler_start(void); /* on this thread */
/* Gives what changes when there are new samples. */
News sampler_collect(Thread *thread, Moment moment);
void sampler_stop(void);
void sampler_after_fork(void);

#endif
