/*
 * What depends on the processor. Each folder's cpu.h defines what generic/cpu.h does, which explains it. The probe's
 * unit tests name a header of their own, and so set the clock.
 */
#ifndef COLLECTOR_ARCH_ARCH_H
#define COLLECTOR_ARCH_ARCH_H

#include <stdint.h>

/* What unwinding needs of them. The link register is 0 where calls push their return address. */
typedef struct {
    uint64_t ip, sp, fp, link;
} Registers;

/* All general registers, in the order in which perf gives them. */
enum { MOST_REGISTERS = 33 };

typedef struct {
    uint64_t of[MOST_REGISTERS];
} RegisterFile;

#if defined CPU_HEADER
#include CPU_HEADER
#elif defined __x86_64__
#include "collector/arch/x86_64/cpu.h"
#elif defined __aarch64__
#include "collector/arch/aarch64/cpu.h"
#else
#include "collector/arch/generic/cpu.h"
#endif

/* An argument or a result that takes one register, so that one kind of wrapper serves many functions. */
typedef char *Word;

#endif
