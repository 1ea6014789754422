#include "collector/arch/operations.h"

#include <stdlib.h>
#include <string.h>

#include "collector/arch/decoder.h"

enum { UNUSABLE_REGISTER = -2, X86_FUTEX = 202, AARCH64_FUTEX = 98, X86_R8 = 9 };

typedef struct {
    void (*visit)(const Operation *operation, void *context);
    void *context;
} OperationReader;

static int8_t x86_register(csh handle, unsigned id)
{
    static const char *const names[] = {"?ax", "?bx", "?cx", "?dx", "?si", "?di", "?bp"};
    const char *name = id ? cs_reg_name(handle, id) : NULL;
    if (!name)
        return NO_REGISTER;
    if (name[0] == 'r' && name[1] >= '1' && name[1] <= '9')
        return (int8_t)(strtol(name + 1, NULL, 10) - 8 + X86_R8);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (IS_ONE_OF(name, names[i]))
            return (int8_t)i;
    return UNUSABLE_REGISTER;
}

static int8_t aarch64_register(csh handle, unsigned id)
{
    const char *name = id ? cs_reg_name(handle, id) : NULL;
    return (int8_t)(!name                                   ? NO_REGISTER
                    : IS_ONE_OF(name, "x[0-9]*", "w[0-9]*") ? strtol(name + 1, NULL, 10)
                                                            : UNUSABLE_REGISTER);
}

static void set_addressing(Operation *operation, Addressing addressing, int8_t written)
{
    operation->addressing = addressing;
    operation->has_addressing = addressing.base != UNUSABLE_REGISTER && addressing.index != UNUSABLE_REGISTER;
    operation->changes_addressing |= written >= 0 && (written == addressing.base || written == addressing.index);
}

static void read_x86_memory(Decoded decoded, const char *name, const cs_x86_op *operand, Operation *operation)
{
    const cs_x86_op *first = decoded.instruction->detail->x86.operands;
    const x86_op_mem memory = operand->mem;
    const bool only_reads = IS_ONE_OF(name, "cmp", "cmps?", "test", "bt", "*comis?", "*div", "mul", "imul", "push",
                                      "call", "jmp", "prefetch*", "fld*", "fild", "fadd", "fmul", "fsub*"),
               is_relative = memory.base == X86_REG_RIP;
    operation->kind = OPERATION_MEMORY;
    operation->size = operand->size;
    operation->stores = (operand == first && !only_reads) || strcmp(name, "xchg") == 0;
    operation->changes_addressing = IS_ONE_OF(name, "movs[bwq]", "stos?", "lods?", "scas?");
    set_addressing(
        operation,
        (Addressing){(int8_t)(is_relative                    ? NO_REGISTER
                              : memory.segment == X86_REG_FS ? UNUSABLE_REGISTER
                                                             : x86_register(decoded.handle, memory.base)),
                     x86_register(decoded.handle, memory.index), (uint8_t)memory.scale, is_relative,
                     memory.disp + (is_relative ? (int64_t)operation->address + decoded.instruction->size : 0)},
        (int8_t)(first->type == X86_OP_REG && !only_reads ? x86_register(decoded.handle, first->reg) : NO_REGISTER));
}

/* Moves of registers, and logic that clears one or changes a sign, are packed in scalar code too. */
static void read_x86_arithmetic(const char *name, uint16_t widest, bool is_in_memory, Operation *operation)
{
    const char *bare = name + (name[0] == 'v');
    const bool is_x87 = !widest && IS_ONE_OF(name, "fadd*", "fsub*", "fmul*", "fdiv*", "fsqrt"),
               is_scalar = IS_ONE_OF(bare, "*s[sd]", "cvt*s[sd]2*", "*comis?") && bare[0] != 'p',
               only_moves = widest && IS_ONE_OF(bare, "mov*", "*xor*", "and*p?", "orp?", "unpck*", "shufp?", "blend*",
                                                "*broadcast*", "pextr?", "pinsr?", "*gather*");
    operation->computes = is_x87 || (widest && !only_moves);
    if (widest && !is_scalar && (operation->computes || (is_in_memory && operation->size >= 16)))
        operation->vector_bits = widest;
}

static void read_x86(Decoded decoded, Operation *operation)
{
    const cs_x86 *detail = &decoded.instruction->detail->x86;
    const char *whole = decoded.instruction->mnemonic, *name = strchr(whole, ' ') ? strrchr(whole, ' ') + 1 : whole;
    uint16_t widest = 0;
    for (const cs_x86_op *operand = detail->operands; operand < detail->operands + detail->op_count; operand++) {
        if (operand->type == X86_OP_MEM && !IS_ONE_OF(name, "lea", "nop") && !operation->size)
            read_x86_memory(decoded, name, operand, operation);
        else if (operand->type == X86_OP_REG && operand->size >= 16 && 8 * operand->size > widest)
            widest = (uint16_t)(8 * operand->size);
        else if (operand->type == X86_OP_IMM && name[0] == 'j')
            operation->target = (uint64_t)operand->imm;
        else if (operand->type == X86_OP_IMM)
            operation->names_futex = operand->imm == X86_FUTEX && strcmp(name, "mov") == 0;
    }
    const bool is_in_memory = operation->kind == OPERATION_MEMORY;
    read_x86_arithmetic(name, widest, is_in_memory, operation);
    operation->is_call = strcmp(name, "call") == 0;
    operation->goes_on = !IS_ONE_OF(name, "call", "jmp", "ret");
    if (strcmp(name, "syscall") == 0)
        operation->kind = OPERATION_SYSTEM_CALL;
    else if (is_in_memory && (detail->prefix[0] == X86_PREFIX_LOCK || strcmp(name, "xchg") == 0))
        operation->kind = OPERATION_LOCKED;
    else if (strstr(name, "div") || strstr(name, "sqrt"))
        operation->kind = OPERATION_DIVISION;
    else if (operation->computes && !operation->vector_bits && IS_ONE_OF(name, "*add*", "*sub*", "*min*", "*max*"))
        operation->kind = OPERATION_SCALAR; /* a running sum waits for its last addition, wherever the operand is */
}

static uint8_t aarch64_size(const char *name, const char *operands)
{
    static const char letters[] = "bhswdxqv";
    static const uint8_t sizes[] = {1, 2, 4, 4, 8, 8, 16, 16};
    const char last = name[strlen(name) - 1],
               *letter = strchr(letters, last == 'b' || last == 'h' ? last : operands[operands[0] == '{']);
    return (uint8_t)((letter && *letter ? sizes[letter - letters] : 8) * (IS_ONE_OF(name, "ldp", "stp") ? 2 : 1));
}

static void read_aarch64_memory(Decoded decoded, const cs_arm64_op *operand, Operation *operation)
{
    const cs_arm64 *detail = &decoded.instruction->detail->arm64;
    const char *name = decoded.instruction->mnemonic;
    operation->kind = OPERATION_MEMORY;
    operation->size = aarch64_size(name, decoded.instruction->op_str);
    operation->stores = name[0] == 's';
    operation->changes_addressing = detail->writeback;
    set_addressing(operation,
                   (Addressing){aarch64_register(decoded.handle, operand->mem.base),
                                aarch64_register(decoded.handle, operand->mem.index),
                                (uint8_t)(1U << operand->shift.value % 8), false, operand->mem.disp},
                   (int8_t)(operation->stores || detail->operands[0].type != ARM64_OP_REG
                                ? NO_REGISTER
                                : aarch64_register(decoded.handle, detail->operands[0].reg)));
}

/* Capstone 4 lacks the atomics of Armv8.1, which all have their address in one register. */
static bool read_aarch64_atomic(const cs_insn *instruction, Operation *operation)
{
    uint32_t word = 0;
    memcpy(&word, instruction->bytes, sizeof word);
    const bool is_swap = (word & 0x3fa07c00) == 0x08a07c00,
               is_update = (word & 0x3f200c00) == 0x38200000 && (word >> 12 & 15) <= 8;
    if (!is_swap && !is_update)
        return false;
    const int8_t base = (int8_t)(word >> 5 & 31);
    operation->kind = OPERATION_LOCKED;
    operation->size = (uint8_t)(1U << (word >> 30));
    operation->stores = true;
    set_addressing(operation, (Addressing){(int8_t)(base == 31 ? UNUSABLE_REGISTER : base), NO_REGISTER, .scale = 1},
                   (int8_t)(is_swap ? NO_REGISTER : (int8_t)(word & 31)));
    return true;
}

static void read_aarch64(Decoded decoded, Operation *operation)
{
    const cs_arm64 *detail = &decoded.instruction->detail->arm64;
    const char *name = decoded.instruction->mnemonic, *operands = decoded.instruction->op_str;
    const bool jumps = IS_ONE_OF(name, "b", "b.*", "?bz", "?bnz"), is_packed = IS_ONE_OF(operands, "v*.[1248]*", "{v*");
    for (const cs_arm64_op *operand = detail->operands; operand < detail->operands + detail->op_count; operand++) {
        if (operand->type == ARM64_OP_MEM)
            read_aarch64_memory(decoded, operand, operation);
        else if (operand->type == ARM64_OP_IMM && jumps)
            operation->target = (uint64_t)operand->imm;
        else if (operand->type == ARM64_OP_IMM)
            operation->names_futex = operand->imm == AARCH64_FUTEX && IS_ONE_OF(name, "mov*");
    }
    const bool is_in_memory = operation->kind == OPERATION_MEMORY;
    operation->computes =
        !is_in_memory && !IS_ONE_OF(name, "mov*", "fmov", "dup", "ins") && (is_packed || name[0] == 'f');
    if ((operation->computes || is_in_memory) && (is_packed || operands[0] == 'q'))
        operation->vector_bits = IS_ONE_OF(operands, "v*.2s*", "v*.4h*", "v*.8b*") ? 64 : 128;
    operation->is_call = IS_ONE_OF(name, "bl", "blr");
    operation->goes_on = !operation->is_call && !IS_ONE_OF(name, "b", "br", "ret*");
    if (strcmp(name, "svc") == 0)
        operation->kind = OPERATION_SYSTEM_CALL;
    else if (IS_ONE_OF(name, "ldx[rp]*", "ldax[rp]*", "stx[rp]*", "stlx[rp]*"))
        operation->kind = OPERATION_LOCKED;
    else if (strstr(name, "div") || strstr(name, "sqrt"))
        operation->kind = OPERATION_DIVISION;
}

static void read_operation(Decoded decoded, void *context)
{
    const OperationReader *reader = context;
    Operation operation = {decoded.instruction->address, .goes_on = true};
    if ((decoded.is_x86 || !read_aarch64_atomic(decoded.instruction, &operation)) && decoded.instruction->id)
        (decoded.is_x86 ? read_x86 : read_aarch64)(decoded, &operation);
    if (operation.kind == OPERATION_OTHER && operation.computes)
        operation.kind = operation.vector_bits ? OPERATION_VECTOR : OPERATION_SCALAR;
    reader->visit(&operation, reader->context);
}

void read_operations(CodeBytes code, void (*visit)(const Operation *operation, void *context), void *context)
{
    decode(code, true, read_operation, &(OperationReader){visit, context});
}

bool is_same_addressing(Addressing a, Addressing b)
{
    return a.base == b.base && a.index == b.index && a.displacement == b.displacement;
}

uint64_t address_from(Addressing addressing, const RegisterFile *registers, uint64_t bias)
{
    return (addressing.is_within_module ? bias : 0) + (uint64_t)addressing.displacement +
           (addressing.base >= 0 ? registers->of[addressing.base] : 0) +
           (addressing.index >= 0 ? registers->of[addressing.index] * addressing.scale : 0);
}
