#include "collector/arch/instructions.h"

#include <stdlib.h>
#include <string.h>

#include "collector/arch/decoder.h"

/* What a comparison of the last call's result means. A single with copyprivate lets in the thread that gets NULL. */
typedef enum { RESULT_FORGOTTEN, RESULT_UNTESTED, LET_IN_IF_EQUAL, LET_IN_IF_UNEQUAL } ResultTest;

typedef struct {
    ResultTest result;
    uint32_t loaded; /* a bit for each register whose value has come from memory other than the stack */
    void (*visit)(const Instruction *instruction, void *context);
    void *context;
} FlowReader;

static bool is(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

static bool begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static Flow flow_of_branch(FlowReader *reader, bool if_equal, bool if_unequal)
{
    const ResultTest test = reader->result;
    reader->result = RESULT_FORGOTTEN;
    if (test < LET_IN_IF_EQUAL || if_equal == if_unequal)
        return FLOW_BRANCH;
    return if_equal == (test == LET_IN_IF_EQUAL) ? FLOW_BRANCH_IF_LET_IN : FLOW_BRANCH_UNLESS_LET_IN;
}

static void read_x86(FlowReader *reader, const char *mnemonic, const char *operands, Instruction *instruction)
{
    static const char SLOT[] = "qword ptr [rip + ";
    const char *name = strchr(mnemonic, ' ') ? strrchr(mnemonic, ' ') + 1 : mnemonic; /* without a prefix */
    const bool is_call = is(name, "call"), is_through_slot = begins(operands, SLOT);
    if (is_call || name[0] == 'j')
        instruction->target = is_through_slot ? instruction->next + strtoull(operands + strlen(SLOT), NULL, 0)
                                              : strtoull(operands, NULL, 0);
    if (is_call)
        instruction->flow = FLOW_CALL;
    else if (is(name, "jmp"))
        instruction->flow = is_through_slot ? FLOW_JUMP_THROUGH_SLOT : instruction->target ? FLOW_JUMP : FLOW_END;
    else if (name[0] == 'j')
        instruction->flow = flow_of_branch(reader, is(name, "je"), is(name, "jne"));
    else if (is(name, "ret"))
        instruction->flow = FLOW_END;
    else if (reader->result && (is(name, "test") || is(name, "cmp")))
        reader->result = is(operands, "al, al")                              ? LET_IN_IF_UNEQUAL
                         : is(operands, "al, 1") || is(operands, "rax, rax") ? LET_IN_IF_EQUAL
                                                                             : RESULT_UNTESTED;
}

/* The bit for "x16" or "w16"; 0 for any other operand. */
static uint32_t register_bit(const char *operand)
{
    const bool is_general = (*operand == 'x' || *operand == 'w') && operand[1] >= '0' && operand[1] <= '9';
    return is_general ? UINT32_C(1) << strtoul(operand + 1, NULL, 10) % 32 : 0;
}

static void read_aarch64(FlowReader *reader, const char *name, const char *operands, Instruction *instruction)
{
    const bool tests_itself =
        begins(name, "cbz") || begins(name, "cbnz") || begins(name, "tbz") || begins(name, "tbnz");
    const uint32_t first = register_bit(operands);
    const char *second = strchr(operands, ' ') ? strchr(operands, ' ') + 1 : "";
    if ((tests_itself || is(name, "b") || is(name, "bl") || begins(name, "b.")) && strchr(operands, '#'))
        instruction->target = strtoull(strrchr(operands, '#') + 1, NULL, 0);
    if (reader->result && (tests_itself || is(name, "tst") || is(name, "cmp")))
        reader->result = begins(operands, "x0,") || (is(name, "cmp") && is(operands, "w0, #1")) ? LET_IN_IF_EQUAL
                         : begins(operands, "w0,")                                              ? LET_IN_IF_UNEQUAL
                                                                                                : RESULT_UNTESTED;
    if (is(name, "bl") || is(name, "blr"))
        instruction->flow = FLOW_CALL;
    else if (is(name, "b"))
        instruction->flow = FLOW_JUMP;
    else if (is(name, "br") || begins(name, "ret"))
        instruction->flow = is(name, "br") && reader->loaded & first ? FLOW_JUMP_THROUGH_SLOT : FLOW_END;
    else if (tests_itself)
        instruction->flow = flow_of_branch(reader, name[2] == 'z', name[2] == 'n');
    else if (begins(name, "b."))
        instruction->flow = flow_of_branch(reader, is(name, "b.eq"), is(name, "b.ne"));
    else if ((is(name, "ldr") && !begins(second, "[sp")) || (is(name, "mov") && reader->loaded & register_bit(second)))
        reader->loaded |= first;
    else
        reader->loaded &= ~first;
}

static void read_flow(Decoded decoded, void *context)
{
    FlowReader *reader = context;
    const cs_insn *text = decoded.instruction;
    Instruction instruction = {text->address, text->address + text->size, 0, FLOW_ONWARD};
    (decoded.is_x86 ? read_x86 : read_aarch64)(reader, text->mnemonic, text->op_str, &instruction);
    reader->result = instruction.flow == FLOW_CALL ? RESULT_UNTESTED : reader->result;
    reader->visit(&instruction, reader->context);
}

void disassemble(CodeBytes code, void (*visit)(const Instruction *instruction, void *context), void *context)
{
    decode(code, false, read_flow, &(FlowReader){.visit = visit, .context = context});
}
