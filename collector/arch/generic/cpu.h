/* For a processor of which nothing is known. */
#ifndef COLLECTOR_ARCH_GENERIC_CPU_H
#define COLLECTOR_ARCH_GENERIC_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { CPU_HAS_COUNTER = false, CALLS_PUSH_RETURN_ADDRESS = false };

/* ELF's number for the processor, or 0 if its stacks cannot be unwound; and DWARF's numbers for those registers. */
enum { ELF_MACHINE = 0, DWARF_SP = 0, DWARF_FP = 1, DWARF_LINK = 2, DWARF_IP = 3 };

/* The registers that perf is to sample, which it gives in the order of these bits. */
#define PERF_REGISTERS UINT64_C(0)

static inline Registers unwinding_registers(const RegisterFile *file)
{
    (void)file;
    return (Registers){0};
}

static inline RegisterFile interrupted_registers(const ucontext_t *context)
{
    (void)context;
    return (RegisterFile){{0}};
}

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

/* Whether the thread has computed with numbers so small that they lack their leading bit. It changes no flag. */
static inline bool cpu_has_met_denormals(void)
{
    return false;
}

/* From now on the thread takes those as zero, and so do the threads that it starts. */
static inline void cpu_flush_denormals(void)
{
}

/* Others define HAS_SYSTEM_CALL, and cpu_system_call, which gives the kernel's own result. Here raw futexes go unseen.
 */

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
