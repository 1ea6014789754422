#include "engine/eval/evaluator.h"

#include <assert.h>
#include <string.h>

#include "asl/limits.h"
#include "engine/eval/describe.h"

enum { STACK_SLOTS = 1 << 20, MOST_TRACE_STEPS = 2000, MOST_REMEMBERED_CALLS = 1 << 21 };

typedef struct {
    Value arguments[MOST_REMEMBERED_ARGUMENTS];
    Value result;
} RememberedCall;

void evaluator_reset(Evaluator *evaluator)
{
    evaluator->error = NULL;
    arena_reset(&evaluator->scratch);
}

void evaluator_restart(Evaluator *evaluator)
{
    evaluator_reset(evaluator);
    evaluator->steps = 0;
    evaluator->interned_at_restart = evaluator->store->spec->interner->arena.size;
}

void evaluator_free(Evaluator *evaluator)
{
    free(evaluator->stack);
    arena_free(&evaluator->scratch);
    arena_free(&evaluator->lasting);
    map_free(&evaluator->constants);
    map_free(&evaluator->calls);
    map_free(&evaluator->indexes);
    map_free(&evaluator->reasons);
}

Value evaluator_fail(Evaluator *evaluator, Span span, const char *format, ...)
{
    if (!evaluator->error) {
        Text message = {0};
        va_list arguments;
        va_start(arguments, format);
        text_vformat(&message, format, arguments);
        va_end(arguments);
        evaluator->error = intern(evaluator->store->spec->interner, text_string(&message));
        evaluator->error_span = span;
        text_free(&message);
    }
    return UNDEFINED;
}

bool evaluator_charge(Evaluator *evaluator, Span span, uint64_t steps)
{
    const uint64_t allowed = LIMIT_STEPS + (uint64_t)LIMIT_STEPS_PER_OBJECT * evaluator->store->nr_objects;
    evaluator->steps += steps;
    if (evaluator->steps > allowed)
        evaluator_fail(evaluator, span,
                       "the evaluation takes more than %llu steps; is a recursion or a join too large?",
                       (unsigned long long)allowed);
    return !evaluator->error;
}

static Value within_memory(Evaluator *evaluator, Span span, Value value)
{
    const size_t strings = evaluator->store->spec->interner->arena.size - evaluator->interned_at_restart;
    if ((evaluator->scratch.size + evaluator->lasting.size + strings) >> 20 >= LIMIT_WORKING_MEGABYTES)
        return evaluator_fail(evaluator, span, "the evaluation builds more than %d MiB of sets and strings",
                              LIMIT_WORKING_MEGABYTES);
    return value;
}

Value make_set(Evaluator *evaluator, Span span, ValueList items, bool are_distinct)
{
    if (!evaluator_charge(evaluator, span, items.count))
        return UNDEFINED;
    Arena *arena = evaluator->builds_lasting ? &evaluator->lasting : &evaluator->scratch;
    return within_memory(evaluator, span,
                         (are_distinct ? set_of_distinct : set_value)(arena, items.items, items.count, false));
}

Value make_string(Evaluator *evaluator, Span span, Text *text)
{
    Value string = UNDEFINED;
    if (text->length > LIMIT_STRING_BYTES)
        evaluator_fail(evaluator, span, "this string has more than %d bytes", LIMIT_STRING_BYTES);
    else if (evaluator_charge(evaluator, span, text->length / 8))
        string = string_value(intern(evaluator->store->spec->interner, text_string(text)));
    text_free(text);
    return within_memory(evaluator, span, string);
}

bool frame_push(Evaluator *evaluator, Activation *frame, size_t size, const Value *arguments, size_t nr_arguments,
                Span span)
{
    if (!evaluator->stack)
        evaluator->stack = reallocate(NULL, STACK_SLOTS, sizeof(Slot));
    if (size > STACK_SLOTS - evaluator->stack_used) {
        evaluator_fail(evaluator, span, "calls nest too deep; does a recursion never end?");
        return false;
    }
    *frame = (Activation){.slots = evaluator->stack + evaluator->stack_used};
    evaluator->stack_used += size;
    for (size_t i = 0; i < size; i++)
        frame->slots[i] = (Slot){.value = i < nr_arguments ? arguments[i] : UNDEFINED};
    return true;
}

void frame_pop(Evaluator *evaluator, const Activation *frame)
{
    evaluator->stack_used = (size_t)(frame->slots - evaluator->stack);
}

bool frame_push_property(Evaluator *evaluator, Activation *frame, const Property *property, const Value *arguments)
{
    if (!frame_push(evaluator, frame, property->frame_size, arguments, arguments ? property->parameters.count : 0,
                    property->name.span))
        return false;
    frame->property = frame;
    return true;
}

Value convert(const Store *store, Value value, Type type)
{
    if (value.kind == VALUE_INT && type.kind == TYPE_FLOAT)
        return float_value((double)value.integer);
    if (value.kind == VALUE_OBJECT && type.class && !class_extends(store_class_of(store, value), type.class))
        return UNDEFINED;
    return value;
}

const char *missing_reason(Evaluator *evaluator, const Attribute *attribute)
{
    static const char MARK[] = "Missing: ";
    const char *reason = map_get(&evaluator->reasons, key_of(attribute), 0);
    if (reason)
        return reason;
    Interner *interner = evaluator->store->spec->interner;
    const char *line = attribute->documentation ? strstr(attribute->documentation, MARK) : NULL;
    if (line)
        reason = intern_bytes(interner, line + strlen(MARK), strcspn(line + strlen(MARK), "\n"));
    else
        reason = intern_format(interner, "%s was not recorded", attribute->name.text);
    map_put(&evaluator->reasons, key_of(attribute), 0, (void *)reason);
    return reason;
}

Value evaluate_quietly(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    Trace *trace = evaluator->trace;
    evaluator->trace = NULL;
    const Value value = evaluate(evaluator, expr, frame);
    evaluator->trace = trace;
    return value;
}

/* An explanation opens each definition once for the same arguments, and the prelude's never. */
static bool should_expand(const Evaluator *evaluator, const Definition *definition, uint64_t arguments)
{
    Trace *trace = evaluator->trace;
    if (!trace || definition->file == evaluator->store->spec->prelude ||
        (definition->file->is_shipped && !definition->owner && trace->shipped_levels == 0) ||
        map_get(&trace->expanded, key_of(definition), arguments))
        return false;
    map_put(&trace->expanded, key_of(definition), arguments, trace);
    return true;
}

static Value evaluate_body(Evaluator *evaluator, const Definition *definition, Activation *frame, bool expands)
{
    Trace *trace = expands ? evaluator->trace : NULL;
    const int levels = trace && !definition->owner && definition->file->is_shipped;
    if (trace)
        trace->shipped_levels -= levels;
    const Value value = (trace ? evaluate : evaluate_quietly)(evaluator, definition->body, frame);
    if (trace)
        trace->shipped_levels += levels;
    return convert(evaluator->store, value, definition->type);
}

static Value evaluate_local(Evaluator *evaluator, const Definition *local, Activation *frame)
{
    Slot *slot = &frame->property->slots[local->slot];
    if (!slot->is_known)
        *slot = (Slot){evaluate_body(evaluator, local, frame->property, true), true};
    return slot->value;
}

static Value evaluate_constant(Evaluator *evaluator, const Definition *constant)
{
    const bool expands = should_expand(evaluator, constant, 0);
    const Value *known = map_get(&evaluator->constants, key_of(constant), 0);
    if (known && !expands)
        return *known;
    Activation frame;
    if (!frame_push(evaluator, &frame, constant->frame_size, NULL, 0, constant->name.span))
        return UNDEFINED;
    const bool was_lasting = evaluator->builds_lasting;
    evaluator->builds_lasting = true;
    const Value value = evaluate_body(evaluator, constant, &frame, expands);
    evaluator->builds_lasting = was_lasting;
    frame_pop(evaluator, &frame);
    if (!evaluator->error)
        map_put(&evaluator->constants, key_of(constant), 0, arena_copy(&evaluator->lasting, &value, sizeof value));
    return value;
}

static Value run_function(Evaluator *evaluator, const Definition *function, Activation *frame)
{
    if (function->pattern)
        return evaluate_pattern(evaluator, function, frame);
    const size_t count = function->parameters.count;
    bool remembers = is_remembered(function);
    RememberedCall call = {0};
    uint64_t hash = 0;
    for (size_t i = 0; (remembers || evaluator->trace) && i < count; i++) {
        const Value argument = frame->slots[i].value;
        hash = hash_word(hash + argument.kind, argument.bits);
        remembers &= argument.kind != VALUE_SET;
        if (remembers)
            call.arguments[i] = argument;
    }
    const bool expands = should_expand(evaluator, function, hash);
    const RememberedCall *known = remembers && !expands ? map_get(&evaluator->calls, key_of(function), hash) : NULL;
    for (size_t i = 0; known && i < count; i++)
        if (known->arguments[i].kind != call.arguments[i].kind || known->arguments[i].bits != call.arguments[i].bits)
            known = NULL;
    if (known)
        return known->result;
    call.result = evaluate_body(evaluator, function, frame, expands);
    if (remembers && !evaluator->error && call.result.kind != VALUE_SET &&
        evaluator->calls.count < MOST_REMEMBERED_CALLS)
        map_put(&evaluator->calls, key_of(function), hash, arena_copy(&evaluator->lasting, &call, sizeof call));
    return call.result;
}

Value evaluate_function(Evaluator *evaluator, const Definition *function, const Value *arguments)
{
    Activation frame;
    if (!frame_push(evaluator, &frame, function->frame_size, arguments, function->parameters.count,
                    function->name.span))
        return UNDEFINED;
    const Value value = run_function(evaluator, function, &frame);
    frame_pop(evaluator, &frame);
    return value;
}

static void pass_arguments(Evaluator *evaluator, const Expr *call, VariableList parameters, Activation *caller,
                           Activation *callee)
{
    for (size_t i = 0; i < parameters.count; i++)
        callee->slots[i].value =
            convert(evaluator->store, evaluate(evaluator, call->operands.items[i], caller), parameters.items[i]->type);
}

static Value evaluate_call(Evaluator *evaluator, const Expr *call, Activation *caller)
{
    const Definition *function = call->definition;
    Activation frame;
    if (!frame_push(evaluator, &frame, function->frame_size, NULL, 0, call->span))
        return UNDEFINED;
    frame.property = function->owner ? caller->property : NULL;
    pass_arguments(evaluator, call, function->parameters, caller, &frame);
    const Value value = run_function(evaluator, function, &frame);
    frame_pop(evaluator, &frame);
    return value;
}

Value evaluate_field(Evaluator *evaluator, const Property *property, Field field, const Value *arguments)
{
    Activation frame;
    if (!property->fields[field] || !frame_push_property(evaluator, &frame, property, arguments))
        return UNDEFINED;
    const Value value = evaluate(evaluator, property->fields[field], &frame);
    frame_pop(evaluator, &frame);
    return value;
}

static Value evaluate_meta(Evaluator *evaluator, const Expr *expr, Activation *caller)
{
    const Property *property = expr->property;
    Activation frame;
    if (!property->fields[expr->field] || !frame_push_property(evaluator, &frame, property, NULL))
        return UNDEFINED;
    pass_arguments(evaluator, expr, property->parameters, caller, &frame);
    const Value value = evaluate(evaluator, property->fields[expr->field], &frame);
    frame_pop(evaluator, &frame);
    return convert(evaluator->store, value, expr->type);
}

static Value evaluate_attribute(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    const Expr *owner = expr->operands.items[0];
    const bool is_path =
        owner->kind == EXPR_ATTRIBUTE || (owner->kind == EXPR_CALL && owner->definition->file->is_shipped);
    const Value object = (is_path ? evaluate_quietly : evaluate)(evaluator, owner, frame);
    if (!is_defined(object))
        return object;
    const Value value = store_get(evaluator->store, object, expr->attribute);
    if (is_defined(value) ||
        store_is_recorded(evaluator->store, store_class_of(evaluator->store, object), expr->attribute))
        return value;
    return undefined_because(missing_reason(evaluator, expr->attribute));
}

/* Three-valued, as in SQL: the decisive value wins over undefined, whichever side it is on. */
static Value evaluate_logic(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    const bool decisive = expr->kind == EXPR_OR;
    const Value left = evaluate(evaluator, expr->operands.items[0], frame);
    if (is_defined(left) && is_true(left) == decisive)
        return left;
    const Value right = evaluate(evaluator, expr->operands.items[1], frame);
    return is_defined(left) || (is_defined(right) && is_true(right) == decisive) ? right : first_undefined(left, right);
}

static Value evaluate_text(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    Text text = {0};
    EACH (entry, expr->operands) {
        const Expr *piece = *entry;
        if (piece->kind == EXPR_STRING)
            text_add(&text, piece->string);
        else if (text.length <= LIMIT_STRING_BYTES)
            describe_value(&text, evaluator->store, evaluate(evaluator, piece->operands.items[0], frame),
                           piece->format);
    }
    return make_string(evaluator, expr->span, &text);
}

static Value evaluate_set(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    ValueList items = {0};
    Value result = bool_value(true);
    for (size_t i = 0; i < expr->operands.count && is_defined(result); i++) {
        result = convert(evaluator->store, evaluate(evaluator, expr->operands.items[i], frame), expr->type);
        PUSH(items, result);
    }
    if (is_defined(result))
        result = make_set(evaluator, expr->span, items, false);
    RELEASE(items);
    return result;
}

static Value evaluate_unary(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    const Value operand = evaluate(evaluator, expr->operands.items[0], frame);
    if (!is_defined(operand))
        return operand;
    switch (expr->kind) {
    case EXPR_NOT:
        return bool_value(!operand.integer);
    case EXPR_IS:
        return bool_value(class_extends(store_class_of(evaluator->store, operand), expr->class));
    case EXPR_CAST:
        return convert(evaluator->store, operand, expr->type);
    case EXPR_IF:
        return convert(evaluator->store, evaluate(evaluator, expr->operands.items[is_true(operand) ? 1 : 2], frame),
                       expr->type);
    default:
        return evaluate_operator(evaluator, OP_SUBTRACT, expr->span, int_value(0), operand);
    }
}

Value literal_value(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_BOOL:
        return bool_value(expr->integer);
    case EXPR_INT:
        return int_value(expr->integer);
    case EXPR_FLOAT:
        return float_value(expr->real);
    case EXPR_STRING:
        return string_value(expr->string);
    default:
        return UNDEFINED;
    }
}

static Value value_of_variable(const Variable *variable, const Activation *frame)
{
    const Activation *home = variable->of_property ? frame->property : frame;
    assert(home);
    return home->slots[variable->slot].value;
}

static Value evaluate_let(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    const Variable *variable = expr->binders.items[0];
    const Value value = convert(evaluator->store, evaluate(evaluator, variable->set, frame), variable->type);
    frame->slots[variable->slot].value = value;
    return evaluate(evaluator, expr->operands.items[0], frame);
}

static Value evaluate_node(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    switch (expr->kind) {
    case EXPR_TEXT:
        return evaluate_text(evaluator, expr, frame);
    case EXPR_VARIABLE:
        return value_of_variable(expr->variable, frame);
    case EXPR_LOCAL:
    case EXPR_LABEL:
        return evaluate_local(evaluator, expr->definition, frame);
    case EXPR_GUARD:
        return is_true(evaluate_local(evaluator, expr->definition, frame))
                   ? evaluate(evaluator, expr->operands.items[0], frame)
                   : UNDEFINED;
    case EXPR_CONSTANT:
        return evaluate_constant(evaluator, expr->definition);
    case EXPR_ATTRIBUTE:
        return evaluate_attribute(evaluator, expr, frame);
    case EXPR_CALL:
        return evaluate_call(evaluator, expr, frame);
    case EXPR_META:
        return evaluate_meta(evaluator, expr, frame);
    case EXPR_MATCH:
        return evaluate_match(evaluator, expr, frame);
    case EXPR_BUILTIN:
        return evaluate_builtin(evaluator, expr, frame);
    case EXPR_AGGREGATE:
    case EXPR_COLLECT:
    case EXPR_EXISTS:
    case EXPR_FORALL:
        return evaluate_visit(evaluator, expr, frame);
    case EXPR_BINARY: {
        const Value left = evaluate(evaluator, expr->operands.items[0], frame);
        return evaluate_operator(evaluator, expr->op, expr->span, left,
                                 evaluate(evaluator, expr->operands.items[1], frame));
    }
    case EXPR_AND:
    case EXPR_OR:
        return evaluate_logic(evaluator, expr, frame);
    case EXPR_LET:
        return evaluate_let(evaluator, expr, frame);
    case EXPR_SET:
        return evaluate_set(evaluator, expr, frame);
    case EXPR_NEGATE:
    case EXPR_NOT:
    case EXPR_IS:
    case EXPR_CAST:
    case EXPR_IF:
        return evaluate_unary(evaluator, expr, frame);
    default:
        return literal_value(expr);
    }
}

/* The terms of a + b + c read better side by side than as (a + b) + c. */
static bool continues_chain(const Trace *trace, const Expr *expr)
{
    size_t i = trace->steps.count;
    while (i > 0 && trace->steps.items[i - 1].depth >= trace->depth)
        i--;
    const Expr *outer = i ? trace->steps.items[i - 1].expr : NULL;
    if (!outer || outer->kind != expr->kind || expr->span.start != outer->span.start)
        return false;
    if (expr->kind == EXPR_BINARY)
        return expr->op <= OP_DIVIDE && outer->op <= OP_DIVIDE &&
               (expr->op <= OP_SUBTRACT) == (outer->op <= OP_SUBTRACT);
    return expr->kind == EXPR_AND || expr->kind == EXPR_OR;
}

static Value evaluate_traced(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    Trace *trace = evaluator->trace;
    const bool is_evident = expr->kind <= EXPR_STRING || (expr->kind == EXPR_VARIABLE && !type_is_number(expr->type));
    if (is_evident || trace->steps.count >= MOST_TRACE_STEPS)
        return evaluate_quietly(evaluator, expr, frame);
    if (continues_chain(trace, expr))
        return evaluate_node(evaluator, expr, frame);
    const size_t index = trace->steps.count;
    PUSH(trace->steps, (TraceStep){.depth = trace->depth, .expr = expr});
    trace->depth++;
    const Value value = evaluate_node(evaluator, expr, frame);
    trace->depth--;
    trace->steps.items[index].value = value;
    return value;
}

Value evaluate(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    if (evaluator->depth >= LIMIT_EVALUATION_DEPTH)
        return evaluator_fail(evaluator, expr->span,
                              "calls nest more than %d operations deep; does a recursion never end?",
                              LIMIT_EVALUATION_DEPTH);
    if (!evaluator_charge(evaluator, expr->span, 1))
        return UNDEFINED;
    evaluator->depth++;
    const Value value =
        evaluator->trace ? evaluate_traced(evaluator, expr, frame) : evaluate_node(evaluator, expr, frame);
    evaluator->depth--;
    return evaluator->error ? UNDEFINED : value;
}

Value constant_value(Evaluator *evaluator, const File *file, const char *name)
{
    const Symbol *symbol = spec_lookup(evaluator->store->spec, file, SPACE_CONSTANT, name);
    evaluator_restart(evaluator);
    return symbol ? evaluate(evaluator, &(Expr){.kind = EXPR_CONSTANT, .definition = symbol->definition}, NULL)
                  : UNDEFINED;
}

Value call_function(Evaluator *evaluator, const File *file, const char *name, const Value *arguments)
{
    evaluator_restart(evaluator);
    EACH (definition, file->definitions)
        if ((*definition)->is_function && strcmp((*definition)->name.text, name) == 0)
            return evaluate_function(evaluator, *definition, arguments);
    return UNDEFINED;
}
