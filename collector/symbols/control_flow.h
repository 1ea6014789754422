/*
 * gcc gives many of its calls no line, so they show that of whatever code the optimiser put before them. The branches
 * to and from such a call lead to code that does have one.
 */
#ifndef COLLECTOR_SYMBOLS_CONTROL_FLOW_H
#define COLLECTOR_SYMBOLS_CONTROL_FLOW_H

#include <stdbool.h>

#include "base/vector.h"
#include "collector/arch/instructions.h"

/* One function's instructions, in order. */
typedef struct {
    Instruction *items;
    size_t count, capacity;
    VECTOR(const Instruction *) jumps; /* the direct ones, by target */
} MachineCode;

MachineCode read_machine_code(Arena *arena, CodeBytes bytes);
/* The one that ends at a return address, or NULL. */
const Instruction *instruction_before(MachineCode code, uint64_t address);
/* Where the thread goes on that the call lets into its construct: the executor of a single, or one that got a chunk. */
uint64_t code_entered(MachineCode code, const Instruction *call);
/* Finds up to capacity jumps to the call, and gives their number. */
size_t jumps_to_call(MachineCode code, const Instruction *call, const Instruction **jumps, size_t capacity);
/* One that can run just before, by falling through if there is such a one; NULL at the entry. */
const Instruction *predecessor(MachineCode code, const Instruction *instruction);
/* Whether it jumps or branches to a known address. */
bool is_direct_jump(const Instruction *instruction);

#endif
