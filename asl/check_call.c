/* Tells apart all that looks like a call: functions, built-ins, aggregates, casts and metaproperties. */
#include <string.h>

#include "asl/check.h"
#include "asl/limits.h"

static const Type NUMBER = {.kind = TYPE_FLOAT}, UNKNOWN = {.kind = TYPE_UNKNOWN};

static void check_operands(Context *context, const Expr *expr)
{
    EACH (operand, expr->operands)
        check_expr(context, *operand);
}

static void check_count(Context *context, const Expr *expr, size_t wanted, bool or_more)
{
    const size_t given = expr->operands.count;
    if (given < wanted || (given > wanted && !or_more))
        check_error(context->spec, expr->span, "'%s' takes %s%zu argument%s, but has %zu here", expr->name.text,
                    or_more ? "at least " : "", wanted, wanted == 1 ? "" : "s", given);
    /* "f(0,5)" parses, so the slip shows only here. */
    for (size_t i = 1; given > wanted && !or_more && i < given; i++) {
        const Expr *left = expr->operands.items[i - 1], *right = expr->operands.items[i];
        if (left->kind == EXPR_INT && right->kind <= EXPR_FLOAT && left->span.end + 1 == right->span.start)
            diagnose_hint(context->spec->diagnostics, "a decimal comma? ASL writes numbers with a point, as in 0.5");
    }
}

static void check_arguments(Context *context, const Expr *call, VariableList parameters, Name declared)
{
    check_operands(context, call);
    const size_t errors = context->spec->diagnostics->nr_errors;
    check_count(context, call, parameters.count, false);
    for (size_t i = 0; call->operands.count == parameters.count && i < parameters.count; i++) {
        const char *role = intern_format(context->spec->interner, "argument %zu of '%s'", i + 1, call->name.text);
        require_fit(context, call->operands.items[i], parameters.items[i]->type, role);
    }
    if (context->spec->diagnostics->nr_errors > errors)
        diagnose(context->spec->diagnostics, LEVEL_NOTE, declared.span, "'%s' is declared here", declared.text);
}

static Type aggregate_result(Builtin builtin, Type value, Type element)
{
    switch (builtin_signatures[builtin].result) {
    case 'i':
        return plain_type(TYPE_INT);
    case 'e':
        return element;
    case 'E':
        return set_type(element);
    case 'f':
        return NUMBER;
    case 'u':
        return (Type){.kind = TYPE_FLOAT, .unit = value.unit};
    default:
        return type_fits(value, NUMBER) ? value : UNKNOWN;
    }
}

static void note_builtin(const Context *context, const Expr *expr)
{
    scope_note_use(context->spec, (NameUse){expr->name.span, .builtin = &builtin_signatures[expr->builtin]});
}

static Type check_aggregate(Context *context, Expr *expr)
{
    note_builtin(context, expr);
    expr->kind = EXPR_AGGREGATE;
    const bool fits_line = is_fit(expr->builtin);
    check_count(context, expr, 1 + (fits_line || has_leading_argument(expr->builtin)), false);
    for (size_t i = 0; !fits_line && i + 1 < expr->operands.count; i++)
        check_as(context, expr->operands.items[i], expr->builtin == BUILTIN_TOP ? plain_type(TYPE_INT) : NUMBER,
                 expr->builtin == BUILTIN_TOP ? "the number of elements" : "the percentage");
    check_binders(context, expr);
    for (size_t i = 0; fits_line && i + 1 < expr->operands.count; i++)
        check_as(context, expr->operands.items[i], NUMBER, "the value that is fitted");
    const Type value = check_expr(context, LAST(expr->operands));
    if (expr->builtin != BUILTIN_COUNT)
        require_fit(context, LAST(expr->operands), NUMBER, "the value that is aggregated");
    context->variables.count -= expr->binders.count;
    return aggregate_result(expr->builtin, value, expr->binders.items[0]->type);
}

/* SUM(set) and its like, which aggregate the elements themselves. */
static Type check_aggregate_of_set(Context *context, Expr *expr)
{
    expr->kind = EXPR_AGGREGATE;
    const Expr *set = expr->operands.items[0];
    const char *role = intern_format(context->spec->interner, "without WHERE, the argument of %s", expr->name.text);
    const Type wanted = set_type(expr->builtin == BUILTIN_COUNT ? UNKNOWN : NUMBER);
    const Type element = require_fit(context, set, wanted, role) ? element_type(set->type) : UNKNOWN;
    context->visits_sets = true;
    return aggregate_result(expr->builtin, element, element);
}

static Type builtin_result(Context *context, const Expr *expr, char result)
{
    Type type = UNKNOWN;
    switch (result) {
    case 'b':
        return plain_type(TYPE_BOOL);
    case 'i':
        return plain_type(TYPE_INT);
    case 'f':
        return NUMBER;
    case 's':
        return plain_type(TYPE_STRING);
    case 'e':
        return element_type(expr->operands.items[0]->type);
    case 'j':
        EACH (operand, expr->operands)
            require_join(context, *operand, &type, "the arguments");
        return type;
    default:
        return type;
    }
}

static void check_membership(Context *context, const Expr *expr)
{
    const Type first = expr->operands.items[0]->type, set = expr->operands.items[1]->type;
    check_compared_values(context, expr->operands.items[0], expr->operands.items[1]);
    Type joined;
    if (!type_join(expr->builtin == BUILTIN_MEMBER ? set_type(first) : first, set, &joined))
        check_error(context->spec, expr->span, "%s can never be in %s", spell(context, first), spell(context, set));
}

static Type check_builtin(Context *context, Expr *expr)
{
    const BuiltinSignature *signature = &builtin_signatures[expr->builtin];
    note_builtin(context, expr);
    check_operands(context, expr);
    if (!signature->parameters) {
        check_error(context->spec, expr->span, "%s needs a set to visit, as in %s", signature->name, signature->usage);
        return UNKNOWN;
    }
    const bool is_extreme = expr->builtin == BUILTIN_MIN || expr->builtin == BUILTIN_MAX;
    if (is_extreme && expr->operands.count == 1 && type_is_number(expr->operands.items[0]->type)) {
        expr->kind = EXPR_BUILTIN; /* of one guard, as when a condition has one label left */
        return expr->operands.items[0]->type;
    }
    if (signature->aggregate && expr->operands.count == 1)
        return check_aggregate_of_set(context, expr);

    expr->kind = EXPR_BUILTIN;
    const size_t errors = context->spec->diagnostics->nr_errors, wanted = strcspn(signature->parameters, "+");
    check_count(context, expr, wanted, signature->parameters[wanted] == '+');
    const bool count_fits = context->spec->diagnostics->nr_errors == errors;
    for (size_t i = 0; count_fits && i < expr->operands.count; i++) {
        const char code = signature->parameters[i < wanted ? i : wanted - 1];
        const Type type = code == 'n'   ? NUMBER
                          : code == 's' ? plain_type(TYPE_STRING)
                          : code == 'S' ? set_type(UNKNOWN)
                                        : UNKNOWN;
        const char *role = intern_format(context->spec->interner, "argument %zu of '%s'", i + 1, expr->name.text);
        require_fit(context, expr->operands.items[i], type, role);
    }
    if (context->spec->diagnostics->nr_errors > errors)
        return UNKNOWN;
    if (expr->builtin == BUILTIN_MEMBER || expr->builtin == BUILTIN_SUBSET)
        check_membership(context, expr);
    return builtin_result(context, expr, signature->result);
}

static Type check_meta(Context *context, Expr *expr, Field field)
{
    const Type type =
        field == FIELD_CONFIDENCE || field == FIELD_SEVERITY ? NUMBER : type_of_field(context->spec, field);
    const Expr *call = expr->operands.count == 1 ? expr->operands.items[0] : NULL;
    if (!call || call->kind != EXPR_CALL || call->binders.count) {
        check_error(context->spec, expr->span, "%s reads a property, as in %s(p(r, e))", field_names[field],
                    field_names[field]);
        return type;
    }
    Property *property = scope_property_argument(context, call->name.text);
    if (!property)
        property = scope_property(context->spec, context->file, call->name);
    if (!property)
        return type;
    if (property->is_template)
        check_error(context->spec, call->name.span, "'%s' is a template; name one of its instances", call->name.text);
    else if (context->depth > LIMIT_EVALUATION_DEPTH - LIMIT_EXPRESSION_DEPTH)
        check_error(context->spec, expr->span, "calls nest more than %d operations deep here", LIMIT_EVALUATION_DEPTH);
    else
        check_property(context->spec, property, context->depth + 1);
    if (!property->has_errors)
        check_arguments(context, call, property->parameters, property->name);
    context->expansion += property->expansion;
    expr->kind = EXPR_META;
    expr->field = field;
    expr->property = property;
    expr->operands = call->operands;
    return type;
}

static Type check_cast(Context *context, Expr *expr, const Class *class)
{
    expr->kind = EXPR_CAST;
    expr->class = class;
    check_operands(context, expr);
    check_count(context, expr, 1, false);
    if (expr->operands.count == 1)
        require_fit(context, expr->operands.items[0], object_type(class), "what is converted");
    return object_type(class);
}

static Type check_unknown_function(Context *context, Expr *expr)
{
    const char *name = expr->name.text;
    if (scope_property_argument(context, name) || spec_lookup(context->spec, context->file, SPACE_PROPERTY, name)) {
        check_error(context->spec, expr->name.span, "'%s' is a property, not a function", name);
        diagnose_hint(context->spec->diagnostics, "read it with CONDITION(%s(...)), CONFIDENCE(...) or SEVERITY(...)",
                      name);
    } else {
        check_error(context->spec, expr->name.span, "unknown %s '%s'", expr->binders.count ? "aggregate" : "function",
                    name);
        Suggestion suggestion = {.typed = name};
        for (Builtin builtin = 0; builtin < NR_BUILTINS && builtin_signatures[builtin].aggregate; builtin++)
            suggestion_consider(&suggestion, builtin_signatures[builtin].name);
        if (!expr->binders.count)
            scope_suggest(context, &suggestion, true);
        const bool has_suggested = diagnose_suggestion(context->spec->diagnostics, &suggestion);
        if (!has_suggested && !expr->binders.count && context->file && !context->file->imports.count)
            diagnose_hint(context->spec->diagnostics, "the shipped functions need IMPORT \"library.asl\";");
        else if (!has_suggested && expr->binders.count)
            diagnose_hint(context->spec->diagnostics, "WHERE goes with SUM, MIN, MAX, AVG, STDEV, MEDIAN, PERCENTILE, "
                                                      "ARGMIN, ARGMAX, TOP, SLOPE, INTERCEPT, CORRELATION and COUNT");
    }
    check_binders(context, expr);
    check_operands(context, expr);
    context->variables.count -= expr->binders.count;
    return UNKNOWN;
}

Type check_call(Context *context, Expr *expr)
{
    expr->builtin = builtin_named(expr->name.text);
    if (expr->binders.count) {
        const bool known = expr->builtin != NR_BUILTINS && builtin_signatures[expr->builtin].aggregate;
        return known ? check_aggregate(context, expr) : check_unknown_function(context, expr);
    }
    Definition *function = scope_definition(context, expr->name.text, true);
    if (function) {
        expr->definition = function;
        scope_note_use(context->spec, (NameUse){expr->name.span, .definition = function});
        check_arguments(context, expr, function->parameters, function->name);
        return use_definition(context, function, expr->span);
    }
    const Symbol *type = spec_lookup(context->spec, context->file, SPACE_TYPE, expr->name.text);
    /* Type names ignore case, so a class named Log or Message takes only the calls that spell it so. */
    const bool spells_class = type && type->class && type->name.text == expr->name.text;
    for (Field field = 0; field < NR_FIELDS && !spells_class; field++)
        if (same_ignoring_case(expr->name.text, field_names[field]))
            return check_meta(context, expr, field);
    if (type && type->class && (expr->builtin == NR_BUILTINS || spells_class))
        return check_cast(context, expr, type->class);
    return expr->builtin != NR_BUILTINS ? check_builtin(context, expr) : check_unknown_function(context, expr);
}
