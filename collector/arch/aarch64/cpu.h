/* generic/cpu.h explains these. */
#ifndef COLLECTOR_ARCH_AARCH64_CPU_H
#define COLLECTOR_ARCH_AARCH64_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { CPU_HAS_COUNTER = true, CALLS_PUSH_RETURN_ADDRESS = false };

enum { ELF_MACHINE = 183, DWARF_SP = 31, DWARF_FP = 29, DWARF_LINK = 30, DWARF_IP = 32 };

#define PERF_REGISTERS ((UINT64_C(1) << 33) - 1)

static inline Registers unwinding_registers(const RegisterFile *file)
{
    return (Registers){file->of[DWARF_IP], file->of[DWARF_SP], file->of[DWARF_FP], file->of[DWARF_LINK]};
}

static inline RegisterFile interrupted_registers(const ucontext_t *context)
{
    RegisterFile file = {.of = {[DWARF_SP] = context->uc_mcontext.sp, [DWARF_IP] = context->uc_mcontext.pc}};
    for (int i = 0; i < DWARF_SP; i++)
        file.of[i] = context->uc_mcontext.regs[i];
    return file;
}

#define CPU_CLOCK_SOURCE "arch_sys_counter"
#define HARMLESS_TIMERS_SINCE "5.16"

/* It may tick only every 40 ns, which is too coarse to measure its rate quickly. */
static inline uint64_t cpu_counter_frequency(void)
{
    uint64_t frequency = 0;
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    return frequency;
}

static inline int64_t cpu_counter(uint64_t scale)
{
    uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return (int64_t)((unsigned __int128)ticks * scale >> 32);
}

static inline void cpu_fence(void)
{
    __asm__ volatile("isb" : : : "memory");
}

typedef struct {
    uint64_t modes, flags;
} FloatState;

static inline void cpu_restore_float_state(FloatState state)
{
    __asm__ volatile("msr fpcr, %0\nmsr fpsr, %1" : : "r"(state.modes), "r"(state.flags) : "memory");
}

static inline FloatState cpu_float_state(void)
{
    FloatState state = {0};
    __asm__ volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(state.modes), "=r"(state.flags) : : "memory");
    return state;
}

static inline FloatState cpu_hold_float_state(void)
{
    enum { TRAPS = 0x9f00 };
    const FloatState state = cpu_float_state();
    cpu_restore_float_state((FloatState){state.modes & ~(uint64_t)TRAPS, state.flags});
    return state;
}

enum { CPU_FLUSHES_DENORMALS = 1 << 24 };

/* A denormal operand raises a flag only when it is flushed, so this goes by results. */
static inline bool cpu_has_met_denormals(void)
{
    enum { UNDERFLOW = 0x8 };
    const FloatState state = cpu_float_state();
    return state.flags & UNDERFLOW && !(state.modes & CPU_FLUSHES_DENORMALS);
}

static inline void cpu_flush_denormals(void)
{
    const FloatState state = cpu_float_state();
    cpu_restore_float_state((FloatState){state.modes | CPU_FLUSHES_DENORMALS, state.flags});
}

#define HAS_SYSTEM_CALL

static inline long cpu_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                     x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

static inline bool is_known_write(const ucontext_t *context)
{
    (void)context;
    return false;
}

static inline bool is_before_swap(const unsigned char *code)
{
    (void)code;
    return false;
}

/* As on x86-64, but the return address is saved just below the caller's stack, where that processor has it. */
#define VARIADIC_TRAMPOLINE(name, prepare)                                                              \
    __asm__(".pushsection .text\n.balign 4\n.globl " #name "\n.type " #name ", %function\n" #name ":\n" \
            ".cfi_startproc\nhint 34\n" /* the landing pad for an indirect call */                      \
            "stp x0, x1, [sp, -80]!\n.cfi_adjust_cfa_offset 80\n"                                       \
            "stp x2, x3, [sp, 16]\nstp x4, x5, [sp, 32]\nstp x6, x7, [sp, 48]\nstp x8, x30, [sp, 64]\n" \
            ".cfi_offset x30, -8\n"                                                                     \
            "mov x0, x2\nadd x1, sp, 72\nldr x2, [sp]\nbl " #prepare "\nmov x16, x0\n"                  \
            "ldp x8, x30, [sp, 64]\nldp x6, x7, [sp, 48]\nldp x4, x5, [sp, 32]\nldp x2, x3, [sp, 16]\n" \
            "ldp x0, x1, [sp], 80\n.cfi_adjust_cfa_offset -80\n.cfi_restore x30\n"                      \
            "br x16\n.cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

#endif
