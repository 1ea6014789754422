/* generic/cpu.h explains these. */
#ifndef COLLECTOR_ARCH_X86_64_CPU_H
#define COLLECTOR_ARCH_X86_64_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { CPU_HAS_COUNTER = true, CALLS_PUSH_RETURN_ADDRESS = true };

enum { ELF_MACHINE = 62, DWARF_SP = 7, DWARF_FP = 6, DWARF_LINK = -1, DWARF_IP = 16 };

#define PERF_REGISTERS UINT64_C(0xff01ff)

static inline Registers unwinding_registers(const RegisterFile *file)
{
    return (Registers){.fp = file->of[6], .sp = file->of[7], .ip = file->of[8]};
}

static inline RegisterFile interrupted_registers(const ucontext_t *context)
{
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    RegisterFile file = {{0}};
    for (unsigned i = 0; i < sizeof order / sizeof *order; i++)
        file.of[i] = (uint64_t)context->uc_mcontext.gregs[order[i]];
    return file;
}

#define CPU_CLOCK_SOURCE "tsc"
#define HARMLESS_TIMERS_SINCE "5.10"

static inline uint64_t cpu_counter_frequency(void)
{
    return 0;
}

static inline int64_t cpu_counter(uint64_t scale)
{
    return (int64_t)((unsigned __int128)__builtin_ia32_rdtsc() * scale >> 32);
}

static inline void cpu_fence(void)
{
    __builtin_ia32_lfence();
}

typedef uint32_t FloatState;

static inline void cpu_restore_float_state(FloatState state)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(state) : "memory");
}

static inline FloatState cpu_float_state(void)
{
    FloatState state = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(state) : : "memory");
    return state;
}

static inline FloatState cpu_hold_float_state(void)
{
    enum { NO_TRAPS = 0x1f80 };
    const FloatState state = cpu_float_state();
    cpu_restore_float_state(state | NO_TRAPS);
    return state;
}

static inline bool cpu_has_met_denormals(void)
{
    enum { DENORMAL_OPERAND = 0x2, UNDERFLOW = 0x10, FLUSHES = 0x8000 };
    const FloatState state = cpu_float_state();
    return state & DENORMAL_OPERAND || (state & (UNDERFLOW | FLUSHES)) == UNDERFLOW;
}

static inline void cpu_flush_denormals(void)
{
    enum { RESULTS_AND_OPERANDS = 0x8040 };
    cpu_restore_float_state(cpu_float_state() | RESULTS_AND_OPERANDS);
}

#define HAS_SYSTEM_CALL

static inline long cpu_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline bool is_known_write(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_ERR] & 2;
}

static inline bool is_before_swap(const unsigned char *code)
{
    enum { REACH = 64, PAGE = 4096, LOCK = 0xf0, PREFIX = 0x40 };
    for (unsigned i = 0; i < REACH && (uintptr_t)code % PAGE + i + 3 < PAGE; i++) {
        const unsigned char *opcode = code + i + 1 + ((code[i + 1] & 0xf0) == PREFIX);
        if (code[i] == LOCK && opcode[0] == 0x0f && opcode[1] == 0xb1)
            return true;
    }
    return false;
}

/*
 * Stands in for a function with any number of arguments, which C cannot pass on. It saves the registers, calls
 * prepare(third argument, where the return address is, first argument), restores them, and jumps to what this gives.
 */
#define VARIADIC_TRAMPOLINE(name, prepare)                                                   \
    __asm__(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" \
            ".cfi_startproc\nendbr64\n"                                                      \
            "push %rdi\npush %rsi\npush %rdx\npush %rcx\npush %r8\npush %r9\npush %rax\n"    \
            ".cfi_adjust_cfa_offset 56\n"                                                    \
            "xchg %rdx, %rdi\nlea 56(%rsp), %rsi\ncall " #prepare "\nmov %rax, %r11\n"       \
            "pop %rax\npop %r9\npop %r8\npop %rcx\npop %rdx\npop %rsi\npop %rdi\n"           \
            ".cfi_adjust_cfa_offset -56\n"                                                   \
            "jmp *%r11\n.cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

#endif
