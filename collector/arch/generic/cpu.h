/* For a processor of which nothing is known. */
#ifndef COLLECTOR_ARCH_GENERIC_CPU_H
#define COLLECTOR_ARCH_GENERIC_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { CPU_HAS_COUNTER = false, CALLS_PUSH_RETURN_ADDRESS = false };

/* The kernel's name for the counter. It is fit for use only if the kernel keeps its own time by it. */
#define CPU_CLOCK_SOURCE ""
/* The first Linux that handles this processor's CPU timers on the way back to the program; empty if none is known. */
#define HARMLESS_TIMERS_SINCE ""

/* In ticks a second; 0 if it must be measured. */
static inline uint64_t cpu_counter_frequency(void)
{
    return 0;
}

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

/* The floating-point flags and modes. Holding them turns all traps off. */
typedef int FloatState;

static inline FloatState cpu_hold_float_state(void)
{
    return 0;
}

static inline void cpu_restore_float_state(FloatState state)
{
    (void)state;
}

/* The instruction that a signal interrupted; else an address in no module. */
static inline const char *interrupted_code(const ucontext_t *context)
{
    return (const char *)context;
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
