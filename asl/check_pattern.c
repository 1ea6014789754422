/*
 * Checks a pattern as the set {MATCH(members...) WHERE events AND constraint}. A member that is given with "=" is
 * written out wherever it is used, so that the planner can run the constraint in batches.
 */
#include "asl/check.h"

static void check_event(Context *context, Variable *event)
{
    check_expr(context, event->set);
    const Type element = require_set(context, event->set, "what follows IN");
    const bool is_narrower = element.class && event->type.class && !class_extends(element.class, event->type.class);
    if (element.kind != TYPE_UNKNOWN && event->type.kind != TYPE_UNKNOWN &&
        (!type_fits(element, event->type) || element.kind != event->type.kind || is_narrower))
        check_error(context->spec, event->type_name.name.span, "'%s' is declared as %s, but the set's elements are %s",
                    event->name.text, spell(context, event->type), spell(context, element));
    scope_bind(context, event);
}

static void check_alias(Context *context, Variable *alias)
{
    const double before = context->expansion;
    check_as(context, alias->value, alias->type,
             intern_format(context->spec->interner, "the value of '%s'", alias->name.text));
    alias->expansion = context->expansion - before;
    if (!check_expansion(context->spec, alias->name, &alias->expansion))
        *alias->value = (Expr){EXPR_UNDEFINED, .span = alias->value->span};
    context->expansion = before;
    PUSH(context->variables, alias);
}

static void check_member(Context *context, const Pattern *pattern, size_t index)
{
    Variable *member = pattern->members.items[index];
    member->type = pattern->class->attributes.items[index]->type;
    (member->set ? check_event : check_alias)(context, member);
}

void check_pattern(Context *context, const Definition *definition)
{
    const Pattern *pattern = definition->pattern;
    Expr *body = definition->body, *match = body->operands.items[0];
    EACH (parameter, definition->parameters)
        if ((*parameter)->type.set_depth)
            check_error(context->spec, (*parameter)->name.span, "a pattern's parameter cannot be a set");
    for (size_t i = 0; i < pattern->nr_events; i++)
        check_member(context, pattern, i);
    if (body->filter) {
        check_as(context, body->filter, plain_type(TYPE_BOOL), "the CONSTRAINT");
        if (check_expansion(context->spec, definition->name, &context->expansion))
            find_index_keys(body);
    }
    for (size_t i = pattern->nr_events; i < pattern->members.count; i++)
        check_member(context, pattern, i);
    EACH (operand, match->operands)
        check_expr(context, *operand);
    match->class = pattern->class;
    match->type = object_type(pattern->class);
    body->type = set_type(match->type);
    context->visits_sets = true;
}
