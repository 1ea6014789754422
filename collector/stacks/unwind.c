#include "collector/stacks/unwind.h"

#include <dwarf.h>
#include <string.h>

enum { MOST_OPERANDS = 8, ADDRESS_BITS = 48 /* a signature may lie above them */ };

typedef struct {
    const StackCopy *copy;
    Registers registers;
    uint64_t frame_address;
    uint64_t operands[MOST_OPERANDS];
    size_t count;
    bool has_failed;
} Unwinder;

static uint64_t load(Unwinder *unwinder, uint64_t address)
{
    const uint64_t offset = address - unwinder->copy->registers.sp;
    uint64_t word = 0;
    if (offset < unwinder->copy->size && unwinder->copy->size - offset >= sizeof word)
        memcpy(&word, unwinder->copy->bytes + offset, sizeof word);
    else
        unwinder->has_failed = true;
    return word;
}

static uint64_t register_value(Unwinder *unwinder, uint64_t number)
{
    const Registers *known = &unwinder->registers;
    const uint64_t value = number == DWARF_SP               ? known->sp
                           : number == DWARF_FP             ? known->fp
                           : number == DWARF_IP             ? known->ip
                           : number == (uint64_t)DWARF_LINK ? known->link
                                                            : 0;
    unwinder->has_failed |= !value;
    return value;
}

static uint64_t pop(Unwinder *unwinder)
{
    unwinder->has_failed |= !unwinder->count;
    return unwinder->count ? unwinder->operands[--unwinder->count] : 0;
}

/* Besides plain offsets, these are what the stubs of shared calls, realigned stacks and signal frames use. */
static uint64_t result_of(Unwinder *unwinder, const Dwarf_Op *operation)
{
    const uint8_t code = operation->atom;
    if (code == DW_OP_call_frame_cfa)
        return unwinder->frame_address;
    if (code == DW_OP_bregx)
        return register_value(unwinder, operation->number) + operation->number2;
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
        return register_value(unwinder, code - DW_OP_breg0) + operation->number;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
        return code - DW_OP_lit0;
    const uint64_t last = pop(unwinder);
    switch (code) {
    case DW_OP_plus_uconst:
        return last + operation->number;
    case DW_OP_deref:
        return load(unwinder, last);
    case DW_OP_plus:
        return pop(unwinder) + last;
    case DW_OP_and:
        return pop(unwinder) & last;
    case DW_OP_ge:
        return pop(unwinder) >= last;
    case DW_OP_shl:
        return pop(unwinder) << last % 64;
    default:
        unwinder->has_failed = true;
        return 0;
    }
}

/* 0 if it cannot be worked out. */
static uint64_t follow(Unwinder *unwinder, Recipe recipe)
{
    unwinder->has_failed = false;
    unwinder->count = 0;
    for (size_t i = 0; i < recipe.count && unwinder->count < MOST_OPERANDS; i++) {
        const uint64_t result = result_of(unwinder, &recipe.operations[i]);
        unwinder->operands[unwinder->count++] = result;
    }
    const uint64_t result = pop(unwinder);
    return unwinder->has_failed ? 0 : result;
}

/* In an epilogue, the table still has a register in its place on the stack after it was taken from there. */
static uint64_t saved_value(Unwinder *unwinder, Recipe recipe, uint64_t present)
{
    if (!recipe.count)
        return recipe.is_lost ? 0 : present;
    if (recipe.operations[0].atom == DW_OP_regx)
        return register_value(unwinder, recipe.operations[0].number);
    const uint64_t address = follow(unwinder, recipe);
    return address && address < unwinder->registers.sp ? present : load(unwinder, address);
}

static bool step_to_caller(Unwinder *unwinder, const UnwindRule *rule)
{
    const Registers own = unwinder->registers;
    const uint64_t sp = unwinder->frame_address = follow(unwinder, rule->frame_address);
    const uint64_t ip =
        saved_value(unwinder, rule->return_address, own.link) << (64 - ADDRESS_BITS) >> (64 - ADDRESS_BITS);
    unwinder->registers = (Registers){ip, sp, saved_value(unwinder, rule->frame_pointer, own.fp), 0};
    return ip && (sp > own.sp || (sp == own.sp && own.link));
}

/* False at the stack's end. What the runtime calls in the system's libraries is left out with it. */
static bool add_frame(UnwoundStack *stack, const CodeMapping *mapping, uint64_t offset)
{
    const CodeOwner owner = mapping->image->owner;
    if (owner == CODE_OF_RUNTIME && stack->has_users_code) {
        stack->end = END_RUNTIME;
        return false;
    }
    if (owner == CODE_OF_RUNTIME)
        stack->count = 0;
    else if (owner != CODE_OF_PROBE)
        stack->sites[stack->count++] = (Site)mapping->image->number << SITE_MODULE_SHIFT | offset % SITE_IS_NAMED;
    stack->has_users_code |= owner == CODE_OF_USER;
    return true;
}

static bool may_be_plugin(const AddressSpace *space, const CodeMapping *mapping)
{
    return mapping->image->owner == CODE_OF_USER &&
           (!space->executable || strcmp(mapping->path, space->executable) != 0);
}

void unwind(AddressSpace *space, StackCopy copy, UnwoundStack *stack)
{
    Unwinder unwinder = {&copy, .registers = copy.registers};
    stack->count = 0;
    stack->has_users_code = false;
    stack->end = END_CUT;
    bool is_interrupted = copy.is_interrupted;
    for (size_t depth = 0; depth < MOST_UNWOUND_FRAMES && unwinder.registers.ip; depth++) {
        const CodeMapping *mapping = mapping_at(space, unwinder.registers.ip);
        if (!mapping || (copy.is_near_unload && may_be_plugin(space, mapping)))
            return;
        if (depth == 0 && is_interrupted && mapping->image->owner >= CODE_OF_RUNTIME) {
            stack->end = END_NOT_THE_PROGRAM;
            return;
        }
        const uint64_t offset = unwinder.registers.ip + is_interrupted - mapping->bias;
        const UnwindRule *rule = unwind_rule(space->images, mapping->image, offset);
        if (!rule->is_signal_frame && !is_interrupted && !is_return_address(space->images, mapping->image, offset))
            return;
        if ((!rule->is_signal_frame && !add_frame(stack, mapping, offset)) || !rule->is_known)
            return;
        if (rule->return_address.is_lost)
            stack->end = END_OUTERMOST;
        if (!step_to_caller(&unwinder, rule))
            return;
        is_interrupted = rule->is_signal_frame;
    }
}
