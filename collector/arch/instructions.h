/* Reads x86-64 and AArch64 code with Capstone, as far as its flow of control goes. */
#ifndef COLLECTOR_ARCH_INSTRUCTIONS_H
#define COLLECTOR_ARCH_INSTRUCTIONS_H

#include "collector/arch/code_bytes.h"

typedef enum {
    FLOW_ONWARD,
    FLOW_CALL,
    FLOW_JUMP,
    FLOW_JUMP_THROUGH_SLOT, /* to another module's function, without a stub */
    FLOW_BRANCH,
    FLOW_BRANCH_IF_LET_IN,     /* on the last call's result, to the code of a single or a chunk */
    FLOW_BRANCH_UNLESS_LET_IN, /* likewise, past that code */
    FLOW_END                   /* a return, or a jump that is computed */
} Flow;

typedef struct {
    uint64_t address, next;
    uint64_t target; /* of a call through memory on x86-64, that memory; else 0 if it is not known */
    Flow flow;
} Instruction;

/* Visits nothing for a processor that is not known. */
void disassemble(CodeBytes code, void (*visit)(const Instruction *instruction, void *context), void *context);

#endif
