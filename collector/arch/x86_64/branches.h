/*
 * gcc gives many of its calls to libgomp no line, so they show that of whatever code the optimiser put before them.
 * The branches to and from such a call lead to code that does have one. Only x86-64 is read, and only for hints:
 * a hint counts if its line lies within a fitting directive.
 */
#ifndef COLLECTOR_ARCH_X86_64_BRANCHES_H
#define COLLECTOR_ARCH_X86_64_BRANCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One function's machine code. Places in it are offsets. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} MachineCode;

/* Where the thread goes on that the call lets into its construct: the executor of a single, or one that got a chunk. */
size_t code_entered(MachineCode code, size_t return_offset);
/* Finds up to capacity jumps to the call, and gives their number. */
size_t jumps_to_call(MachineCode code, size_t return_offset, size_t *jumps, size_t capacity);

/* Targets are offsets too, and may lie outside the function. */
bool target_of_call(MachineCode code, size_t return_offset, int64_t *target);
/* Finds the next jump out of the function from *return_offset on, and moves that past it. */
bool next_tail_call(MachineCode code, size_t *return_offset, int64_t *target);

/* Whether the jump that ends there may lead to a stub of another library's function. */
bool may_jump_to_stub(MachineCode code, size_t return_offset, uint64_t target_address);
bool can_read_code_of(unsigned elf_machine);

enum { CALL_SIZE = 5 };

#endif
