/*
 * The library that is loaded into the program. Three front ends (gomp_*.c for libgomp, ompt.c and kmp.c for LLVM's and
 * Intel's runtimes, pomp2.c for OPARI2's instrumentation) turn the runtimes' calls into the events of events.h. Each
 * thread writes only its own rows, and takes no lock, allocates nothing and makes no system call, except the first time
 * it meets a construct and to read its CPU time about once a millisecond. This header has what all its files build on.
 */
#ifndef COLLECTOR_PROBE_HOST_BASICS_H
#define COLLECTOR_PROBE_HOST_BASICS_H

#include <stddef.h>

#include "collector/tables/trace_events.h"

#define EXPORTED __attribute__((visibility("default")))
#define RARE __attribute__((cold))
#define CALLER __builtin_return_address(0)
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND };

/* Even storing the same value would take the cache line away from its readers. */
#define UPDATE(place, value)                        \
    do {                                            \
        const __typeof__(place) updated_ = (value); \
        if ((place) != updated_)                    \
            (place) = updated_;                     \
    } while (0)

/* For timing a few instructions, which the processor would otherwise move past the reading. */
static inline int64_t clock_in_order(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    const int64_t now = clock_now();
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    return now;
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

#endif
