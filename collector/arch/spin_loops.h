/* Tells from machine code whether a thread at some instruction only waits for another to change memory. */
#ifndef COLLECTOR_ARCH_SPIN_LOOPS_H
#define COLLECTOR_ARCH_SPIN_LOOPS_H

#include <stdbool.h>

#include "collector/arch/instructions.h"

bool is_in_spin_loop(CodeBytes code, uint64_t address);

#endif
