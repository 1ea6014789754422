/*
 * A spin loop is short and calls nothing. Either it has the processor's hint for spinning, or it only loads and
 * compares, and carries no register from one turn to the next, so that nothing but another thread can end it.
 */
#include "collector/arch/spin_loops.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "collector/arch/decoder.h"

enum { LONGEST_LOOP = 96, MOST_BRANCHES = 2 };

typedef struct {
    uint64_t from, start, end;
    bool is_over;
} LoopSearch;

static void seek_backward_jump(const Instruction *instruction, void *context)
{
    LoopSearch *search = context;
    const bool is_jump = instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH;
    if (search->is_over)
        return;
    if (is_jump && instruction->target <= search->from && instruction->next - instruction->target <= LONGEST_LOOP)
        *search = (LoopSearch){search->from, instruction->target, instruction->next, true};
    else
        search->is_over = instruction->flow != FLOW_ONWARD && instruction->flow != FLOW_BRANCH;
}

/* One number for all sizes of a general register, below 64. Negative for flags and all others. */
static int register_family(const char *name, bool is_x86)
{
    static const char *const families[] = {"*a[xlh]", "*b[xlh]", "*c[xlh]", "*d[xlh]", "*si*", "*di*", "*bp*"};
    if (name && strchr(is_x86 ? "r" : "wx", name[0]) && name[1] >= '0' && name[1] <= '9')
        return (int)strtol(name + 1, NULL, 10) % 32;
    for (int i = 0; name && is_x86 && i < (int)(sizeof families / sizeof *families); i++)
        if (fnmatch(families[i], name, 0) == 0)
            return 32 + i;
    return -1;
}

static uint64_t register_set(csh handle, const uint16_t *registers, size_t count, bool is_x86)
{
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++) {
        const int family = register_family(cs_reg_name(handle, registers[i]), is_x86);
        set |= family >= 0 ? UINT64_C(1) << family : 0;
    }
    return set;
}

typedef struct {
    uint64_t read_first, written;
    int nr_loads, nr_branches;
    bool has_hint, has_call, computes, compares_and_swaps;
} LoopBody;

static void add_registers(LoopBody *body, csh handle, const cs_insn *instruction, bool is_x86)
{
    cs_regs read, written;
    uint8_t nr_read = 0, nr_written = 0;
    body->computes |= cs_regs_access(handle, instruction, read, &nr_read, written, &nr_written) != CS_ERR_OK;
    const uint64_t inputs = register_set(handle, read, nr_read, is_x86),
                   outputs = register_set(handle, written, nr_written, is_x86);
    /* Capstone 4 takes the first operand of an AArch64 comparison as written. */
    const bool compares = IS_ONE_OF(instruction->mnemonic, "cmp", "test", "tst"),
               clears =
                   strcmp(instruction->mnemonic, "xor") == 0 && inputs == outputs && !strchr(instruction->op_str, '[');
    body->read_first |= clears ? 0 : (inputs | (compares ? outputs : 0)) & ~body->written;
    body->written |= compares ? 0 : outputs;
}

static void add_instruction(Decoded decoded, void *context)
{
    LoopBody *body = context;
    const cs_insn *instruction = decoded.instruction;
    static const char *const hints[] = {"pause", "yield", "wfe", "isb", NULL},
                             *const calls[] = {"call", "bl", "blr", NULL}, *const branches[] = {"j*",  "b",    "b.*",
                                                                                                "?bz", "?bnz", NULL},
                             *const passive[] = {"mov*", "test",  "tst",    "cmp",  "and", "xor",    "xchg", "*cmpxchg",
                                                 "ldr*", "ldar*", "ldapr*", "adrp", "dmb", "?fence", "cdqe", NULL};
    const char *name = instruction->mnemonic, *operands = instruction->op_str, *memory = strchr(operands, '[');
    if (IS_ONE_OF(name, "nop", "lea"))
        memory = NULL;
    const bool is_first_operand = memory && !memchr(operands, ',', (size_t)(memory - operands)),
               stores = is_first_operand && !IS_ONE_OF(name, "cmp", "test", "*xchg"),
               is_branch = is_one_of(name, branches);
    body->has_hint |= is_one_of(name, hints);
    body->has_call |= is_one_of(name, calls);
    body->nr_branches += is_branch;
    body->nr_loads += memory != NULL;
    body->compares_and_swaps |= strstr(name, "cmpxchg") != NULL;
    body->computes |= stores || !(is_branch || strcmp(name, "nop") == 0 || is_one_of(name, passive));
    if (instruction->id)
        add_registers(body, decoded.handle, instruction, decoded.is_x86);
}

bool is_in_spin_loop(CodeBytes code, uint64_t address)
{
    LoopSearch search = {.from = address};
    disassemble(code_between(code, address, address + LONGEST_LOOP), seek_backward_jump, &search);
    if (!search.end)
        return false;
    LoopBody body = {0};
    decode(code_between(code, search.start, search.end), true, add_instruction, &body);
    /* A load before a compare-and-swap makes an atomic update. */
    const bool only_looks = body.nr_loads > 0 && !body.computes && !(body.read_first & body.written) &&
                            body.nr_branches <= MOST_BRANCHES && !(body.compares_and_swaps && body.nr_loads > 1);
    return !body.has_call && (body.has_hint || only_looks);
}
