/* What each instruction of a function does, as far as that explains where samples land. */
#ifndef COLLECTOR_ARCH_OPERATIONS_H
#define COLLECTOR_ARCH_OPERATIONS_H

#include <stdbool.h>

#include "collector/arch/arch.h"
#include "collector/arch/code_bytes.h"

/* Of two that fit, the later. Scalar and vector are arithmetic in the floating-point and vector registers. */
typedef enum {
    OPERATION_OTHER,
    OPERATION_SCALAR,
    OPERATION_VECTOR,
    OPERATION_MEMORY,
    OPERATION_DIVISION, /* or a square root */
    OPERATION_LOCKED,
    OPERATION_SYSTEM_CALL,
    NR_OPERATION_KINDS
} OperationKind;

enum { NO_REGISTER = -1 };

/* Registers go by their place in a RegisterFile. */
typedef struct {
    int8_t base, index;
    uint8_t scale;
    bool is_within_module; /* the displacement is then an address in the file */
    int64_t displacement;
} Addressing;

typedef struct {
    uint64_t address;
    uint64_t target; /* of a jump or a branch, or 0 */
    OperationKind kind;
    uint16_t vector_bits;  /* if it moves or computes whole vectors; else 0 */
    bool computes;         /* in those registers, whatever its kind */
    bool is_call, goes_on; /* the latter: the next instruction may follow it at once */
    bool names_futex;      /* it loads the number of that system call */
    /* Its operand in memory, unless that is on the stack or local to the thread. */
    bool has_addressing, stores;
    bool changes_addressing; /* so that its registers no longer tell the address afterwards */
    uint8_t size;
    Addressing addressing;
} Operation;

void read_operations(CodeBytes code, void (*visit)(const Operation *operation, void *context), void *context);
bool is_same_addressing(Addressing a, Addressing b);
/* The bias is what the loader has added to the module's addresses. */
uint64_t address_from(Addressing addressing, const RegisterFile *registers, uint64_t bias);

#endif
