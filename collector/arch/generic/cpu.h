/* For a processor of which nothing is known. */
#ifndef COLLECTOR_ARCH_GENERIC_CPU_H
#define COLLECTOR_ARCH_GENERIC_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { CPU_HAS_COUNTER = false, CALLS_PUSH_RETURN_ADDRESS = false };

/* The processor's time stamp counter, times the scale, over 2^32. */
static inline int64_t cpu_counter(uint64_t scale)
{
    (void)scale;
    return 0;
}

/* Lets no instruction move past it. */
static inline void cpu_fence(void)
{
}

/* The instruction that a signal interrupted; else an address in no module. */
static inline const char *interrupted_code(const ucontext_t *context)
{
#ifdef PROGRAM_COUNTER
    return (const char *)PROGRAM_COUNTER(context);
#else
    return (const char *)context;
#endif
}

/* Of a fault. Where it does not tell, a write faults a second time. */
static inline bool is_known_write(const ucontext_t *context)
{
    (void)context;
    return false;
}

/* Whether an atomic compare-and-swap follows within a few instructions. */
static inline bool is_before_swap(const unsigned char *code)
{
    (void)code;
    return false;
}

#endif
