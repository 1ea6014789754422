/* As the generic processor, but samples know their instruction. */
#ifndef COLLECTOR_ARCH_AARCH64_CPU_H
#define COLLECTOR_ARCH_AARCH64_CPU_H

#define PROGRAM_COUNTER(context) ((context)->uc_mcontext.pc)
#include "collector/arch/generic/cpu.h"

#endif
