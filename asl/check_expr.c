/* Resolves the names in an expression and gives every node its type. Calls are in check_call.c. */
#include <string.h>

#include "asl/check.h"

static const Type BOOL = {.kind = TYPE_BOOL}, NUMBER = {.kind = TYPE_FLOAT}, UNKNOWN = {.kind = TYPE_UNKNOWN};

bool require_fit(Context *context, const Expr *expr, Type wanted, const char *role)
{
    if (type_fits(expr->type, wanted))
        return true;
    const char *wanted_name = type_is(wanted, TYPE_FLOAT) && !wanted.unit ? "a number (float)" : spell(context, wanted);
    check_error(context->spec, expr->span, "%s must be %s, but this is %s", role, wanted_name,
                spell(context, expr->type));
    if (type_is(wanted, TYPE_INT) && type_is(expr->type, TYPE_FLOAT))
        diagnose_hint(context->spec->diagnostics, "round(), floor() and ceil() give an int");
    else if (expr->type.set_depth > wanted.set_depth && type_fits(element_type(expr->type), wanted))
        diagnose_hint(context->spec->diagnostics, "UNIQUE(set) gives a set's only element");
    return false;
}

void check_as(Context *context, Expr *expr, Type wanted, const char *role)
{
    check_expr(context, expr);
    require_fit(context, expr, wanted, role);
}

Type require_set(Context *context, const Expr *expr, const char *role)
{
    return require_fit(context, expr, set_type(UNKNOWN), role) ? element_type(expr->type) : UNKNOWN;
}

void require_join(Context *context, const Expr *expr, Type *joined, const char *role)
{
    const Type before = *joined;
    if (!type_join(before, expr->type, joined)) {
        check_error(context->spec, expr->span, "%s must have one type, but this is %s after %s", role,
                    spell(context, expr->type), spell(context, before));
        *joined = before;
    }
}

static Type check_unknown_name(Context *context, const Expr *expr)
{
    const char *name = expr->name.text;
    if (scope_definition(context, name, true)) {
        check_error(context->spec, expr->span, "'%s' is a function; call it, as in %s(...)", name, name);
    } else if (spec_lookup(context->spec, context->file, SPACE_PROPERTY, name)) {
        check_error(context->spec, expr->span,
                    "'%s' is a property; read it with CONDITION(%s(...)) or SEVERITY(%s(...))", name, name, name);
    } else {
        check_error(context->spec, expr->span, "unknown name '%s'", name);
        Suggestion suggestion = {.typed = name};
        scope_suggest(context, &suggestion, false);
        if (!diagnose_suggestion(context->spec->diagnostics, &suggestion) && strcmp(name, "rank_basis") == 0)
            diagnose_hint(context->spec->diagnostics, "declare it as a parameter: Region rank_basis");
    }
    return UNKNOWN;
}

static Type use_variable(Context *context, Expr *expr, const Variable *variable)
{
    expr->kind = variable->value ? EXPR_CAST : EXPR_VARIABLE;
    expr->variable = variable;
    scope_note_use(context->spec, (NameUse){expr->name.span, .variable = variable});
    if (variable->value)
        PUSH_IN(&context->spec->arena, expr->operands, variable->value);
    context->expansion += variable->expansion;
    return variable->type;
}

static Type check_name(Context *context, Expr *expr)
{
    for (size_t i = context->variables.count; i-- > 0;)
        if (context->variables.items[i]->name.text == expr->name.text)
            return use_variable(context, expr, context->variables.items[i]);
    Definition *definition = scope_definition(context, expr->name.text, false);
    if (definition) {
        expr->kind = definition->owner ? EXPR_LOCAL : EXPR_CONSTANT;
        expr->definition = definition;
        scope_note_use(context->spec, (NameUse){expr->name.span, .definition = definition});
        return use_definition(context, definition, expr->span);
    }
    const Symbol *member = spec_lookup(context->spec, context->file, SPACE_CONSTANT, expr->name.text);
    if (member) {
        expr->kind = EXPR_STRING;
        expr->string = expr->name.text;
        scope_note_use(context->spec, (NameUse){expr->name.span, .symbol = member});
        return (Type){.kind = TYPE_ENUM, .enumeration = member->enumeration};
    }
    if (!same_ignoring_case(expr->name.text, "undefined"))
        return check_unknown_name(context, expr);
    expr->kind = EXPR_UNDEFINED;
    return UNKNOWN;
}

/* Says where the attribute can be had, if not by mending a typing slip. */
static void hint_at_attribute(const Context *context, const Class *class, const char *name)
{
    Diagnostics *diagnostics = context->spec->diagnostics;
    EACH (other, context->spec->classes) {
        if (class_extends(*other, class) && class_attribute(*other, name)) {
            diagnose_hint(diagnostics, "its subclass %s has it; write %s(...).%s", (*other)->name.text,
                          (*other)->name.text, name);
            return;
        }
    }
    Suggestion suggestion = {.typed = name};
    for (const Class *base = class; base; base = base->base) {
        EACH (attribute, base->attributes) {
            const Type type = (*attribute)->type;
            if (type_is(type, TYPE_OBJECT) && class_attribute(type.class, name)) {
                diagnose_hint(diagnostics, "did you mean '%s.%s'?", (*attribute)->name.text, name);
                return;
            }
            suggestion_consider(&suggestion, (*attribute)->name.text);
        }
    }
    if (!diagnose_suggestion(diagnostics, &suggestion))
        diagnose_hint(diagnostics, "'aslcheck list --model' shows the classes and their attributes");
}

static Type check_attribute(Context *context, Expr *expr)
{
    const Type owner = check_expr(context, expr->operands.items[0]);
    if (owner.kind == TYPE_UNKNOWN) {
        expr->kind = EXPR_UNDEFINED;
        return UNKNOWN;
    }
    expr->attribute = type_is(owner, TYPE_OBJECT) ? class_attribute(owner.class, expr->name.text) : NULL;
    if (expr->attribute) {
        scope_note_use(context->spec, (NameUse){expr->name.span, .attribute = expr->attribute});
        return expr->attribute->type;
    }
    check_error(context->spec, expr->name.span, "%s has no attribute '%s'", spell(context, owner), expr->name.text);
    if (owner.set_depth)
        diagnose_hint(context->spec->diagnostics, "visit the set's elements, as in SUM(x.%s WHERE x IN set)",
                      expr->name.text);
    else if (owner.class)
        hint_at_attribute(context, owner.class, expr->name.text);
    return UNKNOWN;
}

static Unit arithmetic_unit(Operator op, Unit left, Unit right)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return left ? left : right;
    if (op == OP_DIVIDE)
        return right == UNIT_NONE || (right == UNIT_SHARE && left != UNIT_SHARE) ? left : UNIT_NONE;
    const bool left_scales = left == UNIT_NONE || left == UNIT_SHARE,
               right_scales = right == UNIT_NONE || right == UNIT_SHARE;
    return left_scales == right_scales ? UNIT_NONE : left_scales ? right : left;
}

static Type check_arithmetic(Context *context, const Expr *expr)
{
    const Expr *left = expr->operands.items[0], *right = expr->operands.items[1];
    if (expr->op == OP_ADD && type_is(left->type, TYPE_STRING)) {
        if (!require_fit(context, right, left->type, "what is added to a string"))
            diagnose_hint(context->spec->diagnostics, "a placeholder puts any value in a string: \"took {t}\"");
        return left->type;
    }
    if (type_is(left->type, TYPE_UNKNOWN) && type_is(right->type, TYPE_STRING))
        return right->type;
    const bool left_fits = require_fit(context, left, NUMBER, "an operand of arithmetic");
    if (!require_fit(context, right, NUMBER, "an operand of arithmetic") || !left_fits)
        return UNKNOWN;
    const bool real = expr->op == OP_DIVIDE || left->type.kind == TYPE_FLOAT || right->type.kind == TYPE_FLOAT;
    return (Type){.kind = real ? TYPE_FLOAT : TYPE_INT,
                  .unit = arithmetic_unit(expr->op, left->type.unit, right->type.unit)};
}

static Type check_binary(Context *context, const Expr *expr)
{
    const Type left = check_expr(context, expr->operands.items[0]),
               right = check_expr(context, expr->operands.items[1]);
    if (expr->op <= OP_DIVIDE)
        return check_arithmetic(context, expr);
    EACH (operand, expr->operands)
        if ((*operand)->kind == EXPR_UNDEFINED && same_ignoring_case((*operand)->name.text, "undefined"))
            diagnose(context->spec->diagnostics, LEVEL_WARNING, expr->span,
                     "a comparison with undefined is never true; write defined(x)");
    for (size_t side = 0; side < 2 && expr->op <= OP_UNEQUAL; side++)
        check_compared_values(context, expr->operands.items[side], expr->operands.items[1 - side]);
    Type joined;
    if (!type_join(left, right, &joined))
        check_error(context->spec, expr->span, "cannot compare %s with %s", spell(context, left),
                    spell(context, right));
    else if (expr->op >= OP_LESS && !type_fits(joined, NUMBER) && !type_is(joined, TYPE_STRING))
        check_error(context->spec, expr->span, "only numbers and strings have an order, but these are %s",
                    spell(context, joined));
    return BOOL;
}

void check_binders(Context *context, Expr *expr)
{
    context->visits_sets = true;
    EACH (entry, expr->binders) {
        Variable *binder = *entry;
        check_expr(context, binder->set);
        binder->type = require_set(context, binder->set, "what follows IN");
        scope_bind(context, binder);
    }
    if (expr->filter) {
        check_as(context, expr->filter, BOOL, "a filter");
        find_index_keys(expr);
    }
}

static Type check_visit(Context *context, Expr *expr)
{
    check_binders(context, expr);
    Type type = BOOL;
    if (expr->kind != EXPR_COLLECT)
        check_as(context, expr->operands.items[0], BOOL, "what follows SUCH THAT");
    else
        type = set_type(expr->operands.count ? check_expr(context, expr->operands.items[0])
                                             : expr->binders.items[0]->type);
    context->variables.count -= expr->binders.count;
    return type;
}

static Type check_let(Context *context, const Expr *expr)
{
    Variable *variable = expr->binders.items[0];
    variable->type = check_expr(context, variable->set);
    if (variable->type_name.name.text) {
        variable->type = scope_type(context->spec, context->file, variable->type_name);
        require_fit(context, variable->set, variable->type,
                    intern_format(context->spec->interner, "the value of '%s'", variable->name.text));
        if (!variable->type.unit && type_is_number(variable->type))
            variable->type.unit = variable->set->type.unit;
    }
    scope_bind(context, variable);
    const Type type = check_expr(context, expr->operands.items[0]);
    context->variables.count--;
    return type;
}

static Type check_joined(Context *context, const Expr *expr, size_t first, const char *role)
{
    Type joined = UNKNOWN;
    for (size_t i = first; i < expr->operands.count; i++) {
        check_expr(context, expr->operands.items[i]);
        require_join(context, expr->operands.items[i], &joined, role);
    }
    return joined;
}

static Type check_format(Context *context, Expr *expr)
{
    static const char *const names[] = {"plain", "time", "bytes", "percent", "count", "exact"};
    expr->format = format_of_unit(check_expr(context, expr->operands.items[0]).unit);
    if (!expr->name.text)
        return plain_type(TYPE_STRING);
    for (expr->format = 0; expr->format < COUNT_OF(names); expr->format++) {
        if (same_ignoring_case(expr->name.text, names[expr->format])) {
            require_fit(context, expr->operands.items[0], NUMBER, "a value with a format");
            return plain_type(TYPE_STRING);
        }
    }
    check_error(context->spec, expr->name.span, "unknown format '%s'", expr->name.text);
    diagnose_hint(context->spec->diagnostics, "the formats are time, percent, bytes, count, plain and exact");
    return UNKNOWN;
}

static Type check_type_test(Context *context, Expr *expr)
{
    check_expr(context, expr->operands.items[0]);
    expr->class = scope_class(context->spec, context->file, expr->name);
    if (expr->class)
        require_fit(context, expr->operands.items[0], object_type(expr->class),
                    "the object, for this test to ever hold,");
    return BOOL;
}

static Type check_guard(Context *context, Expr *expr)
{
    Suggestion suggestion = {.typed = expr->name.text};
    for (size_t i = 0; context->sees_labels && i < context->property->labels.count; i++) {
        const Definition *label = context->property->labels.items[i];
        suggestion_consider(&suggestion, label->name.text);
        if (label->name.text == expr->name.text)
            expr->definition = label;
    }
    if (!context->sees_labels) {
        check_error(context->spec, expr->name.span,
                    "a guard may only stand in CONFIDENCE, SEVERITY, MESSAGE, ADVICE or CAUTION");
    } else if (!expr->definition) {
        check_error(context->spec, expr->name.span, "the CONDITION has no label '%s'", expr->name.text);
        diagnose_suggestion(context->spec->diagnostics, &suggestion);
    }
    return check_expr(context, expr->operands.items[0]);
}

static Type check_logic(Context *context, const Expr *expr)
{
    if (expr->kind == EXPR_LABEL && !expr->definition)
        check_error(context->spec, expr->name.span, "a label may only mark the alternatives of a CONDITION");
    EACH (operand, expr->operands)
        check_as(context, *operand, BOOL, expr->kind == EXPR_LABEL ? "a condition" : "an operand of AND, OR or NOT");
    return BOOL;
}

static Type check_node(Context *context, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_BOOL:
        return BOOL;
    case EXPR_INT:
        return plain_type(TYPE_INT);
    case EXPR_FLOAT:
        return (Type){.kind = TYPE_FLOAT, .unit = expr->type.unit};
    case EXPR_STRING:
        return plain_type(TYPE_STRING);
    case EXPR_TEXT:
        check_joined(context, expr, 0, "the parts of a string");
        return plain_type(TYPE_STRING);
    case EXPR_FORMAT:
        return check_format(context, expr);
    case EXPR_NAME:
        return check_name(context, expr);
    case EXPR_ATTRIBUTE:
        return check_attribute(context, expr);
    case EXPR_CALL:
        return check_call(context, expr);
    case EXPR_NEGATE:
        check_expr(context, expr->operands.items[0]);
        return require_fit(context, expr->operands.items[0], NUMBER, "what is negated") ? expr->operands.items[0]->type
                                                                                        : UNKNOWN;
    case EXPR_BINARY:
        return check_binary(context, expr);
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_LABEL:
        return check_logic(context, expr);
    case EXPR_IS:
        return check_type_test(context, expr);
    case EXPR_IF:
        check_as(context, expr->operands.items[0], BOOL, "what follows IF");
        return check_joined(context, expr, 1, "THEN and ELSE");
    case EXPR_SET:
        return set_type(check_joined(context, expr, 0, "a set's elements"));
    case EXPR_COLLECT:
    case EXPR_EXISTS:
    case EXPR_FORALL:
        return check_visit(context, expr);
    case EXPR_LET:
        return check_let(context, expr);
    case EXPR_GUARD:
        return check_guard(context, expr);
    default:
        return expr->type; /* the checker's own kinds */
    }
}

Type check_expr(Context *context, Expr *expr)
{
    context->depth++;
    context->expansion++;
    expr->type = check_node(context, expr);
    context->depth--;
    return expr->type;
}
