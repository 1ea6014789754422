#include "collector/symbols/control_flow.h"

/* In instructions: the straight code before a call, and that between a call and the test of its result. */
enum { LONGEST_PREAMBLE = 12, FARTHEST_TEST = 10 };

typedef struct {
    Arena *arena;
    MachineCode code;
} Listing;

static void add_instruction(const Instruction *instruction, void *context)
{
    Listing *listing = context;
    PUSH_IN(listing->arena, listing->code, *instruction);
}

MachineCode read_machine_code(Arena *arena, unsigned machine, const uint8_t *bytes, size_t size, uint64_t address)
{
    Listing listing = {.arena = arena};
    disassemble(machine, bytes, size, address, add_instruction, &listing);
    return listing.code;
}

static int by_end(const void *a, const void *b)
{
    return ORDER(((const Instruction *)a)->next, ((const Instruction *)b)->next);
}

const Instruction *instruction_before(MachineCode code, uint64_t address)
{
    return code.count ? bsearch(&(Instruction){.next = address}, code.items, code.count, sizeof(Instruction), by_end)
                      : NULL;
}

bool is_direct_jump(const Instruction *instruction)
{
    return instruction->flow == FLOW_JUMP || (instruction->flow >= FLOW_BRANCH && instruction->flow < FLOW_END);
}

static bool falls_through(const Instruction *instruction)
{
    return instruction->flow != FLOW_JUMP && instruction->flow != FLOW_JUMP_THROUGH_SLOT &&
           instruction->flow != FLOW_END;
}

uint64_t code_entered(MachineCode code, const Instruction *call)
{
    for (const Instruction *at = call + 1; at <= &LAST(code) && at - call <= FARTHEST_TEST && at->flow != FLOW_CALL;
         at++)
        if (at->flow == FLOW_BRANCH_IF_LET_IN || at->flow == FLOW_BRANCH_UNLESS_LET_IN)
            return at->flow == FLOW_BRANCH_IF_LET_IN ? at->target : at->next;
    return call->next;
}

size_t jumps_to_call(MachineCode code, const Instruction *call, const Instruction **jumps, size_t capacity)
{
    const Instruction *start = call;
    while (start > code.items && call - start < LONGEST_PREAMBLE && start[-1].flow != FLOW_CALL &&
           falls_through(start - 1))
        start--;
    size_t count = 0;
    EACH (jump, code)
        if (count < capacity && is_direct_jump(jump) && jump->target >= start->address && jump->target <= call->address)
            jumps[count++] = jump;
    return count;
}

const Instruction *predecessor(MachineCode code, const Instruction *instruction)
{
    /* Padding lies between a block's start and the jump or return before it. */
    const Instruction *before = instruction;
    while (before > code.items && instruction - before < 3 && before[-1].flow == FLOW_ONWARD)
        before--;
    const bool may_begin_block = before > code.items && !falls_through(before - 1);
    for (size_t i = 0; may_begin_block && i < code.count; i++)
        if (is_direct_jump(&code.items[i]) && code.items[i].target == instruction->address)
            return &code.items[i];
    return instruction > code.items && falls_through(instruction - 1) ? instruction - 1 : NULL;
}
