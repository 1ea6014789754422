/* The processor that the probe's unit tests run on: its counter shows what the test has set. */
#ifndef TESTS_PROBE_CPU_H
#define TESTS_PROBE_CPU_H

#include <stdbool.h>
#include <stdint.h>

enum { CPU_HAS_COUNTER = true, CALLS_PUSH_RETURN_ADDRESS = false };

extern int64_t injected_time;

static inline int64_t cpu_counter(uint64_t scale)
{
    (void)scale;
    return injected_time;
}

static inline void cpu_fence(void)
{
}

#endif
