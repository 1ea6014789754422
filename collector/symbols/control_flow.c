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

static int by_target(const void *a, const void *b)
{
    const Instruction *first = *(const Instruction *const *)a, *second = *(const Instruction *const *)b;
    return first->target != second->target ? ORDER(first->target, second->target) : ORDER(first->next, second->next);
}

static size_t first_jump_from(MachineCode code, uint64_t target)
{
    const Instruction *key = &(Instruction){.target = target};
    return COUNT_UP_TO(code.jumps, &key, by_target);
}

MachineCode read_machine_code(Arena *arena, CodeBytes bytes)
{
    Listing listing = {.arena = arena};
    disassemble(bytes, add_instruction, &listing);
    EACH (instruction, listing.code)
        if (is_direct_jump(instruction))
            PUSH_IN(arena, listing.code.jumps, instruction);
    SORT(listing.code.jumps, by_target);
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
    for (size_t i = first_jump_from(code, start->address);
         i < code.jumps.count && count < capacity && code.jumps.items[i]->target <= call->address; i++)
        jumps[count++] = code.jumps.items[i];
    return count;
}

const Instruction *predecessor(MachineCode code, const Instruction *instruction)
{
    /* Padding lies between a block's start and the jump or return before it. */
    const Instruction *before = instruction;
    while (before > code.items && instruction - before < 3 && before[-1].flow == FLOW_ONWARD)
        before--;
    const bool may_begin_block = before > code.items && !falls_through(before - 1);
    const size_t first = first_jump_from(code, instruction->address);
    if (may_begin_block && first < code.jumps.count && code.jumps.items[first]->target == instruction->address)
        return code.jumps.items[first];
    return instruction > code.items && falls_through(instruction - 1) ? instruction - 1 : NULL;
}
