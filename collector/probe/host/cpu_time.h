/* What the kernel says of the calling thread's use of CPUs. None of it changes errno. */
#ifndef COLLECTOR_PROBE_HOST_CPU_TIME_H
#define COLLECTOR_PROBE_HOST_CPU_TIME_H

#include "collector/probe/host/basics.h"

typedef struct {
    int64_t at, cpu_time;
    long voluntary, involuntary;
    int64_t kernel_time, nr_faults; /* the kernel estimates the former from its ticks */
    bool has_met_denormals;
} CpuReading;

RARE CpuReading cpu_read(void);
/* The kernel's sum of the time that this thread has been ready without a CPU, or -1. It takes three system calls. */
RARE int64_t read_run_delay(void);
int current_cpu(void); /* or -1 */
void read_affinity(uint64_t cpus[CPU_MASK_WORDS]);

#endif
