#include "engine/eval/plan.h"

#include <assert.h>
#include <string.h>

enum { DEEPEST_PLAN = 200, MOST_NODES = 200000 };

static bool is_same_node(const Node *a, const Node *b)
{
    return a->kind == b->kind && a->operands.count == b->operands.count &&
           (!a->operands.count ||
            memcmp(a->operands.items, b->operands.items, a->operands.count * sizeof(Node *)) == 0);
}

/* The detail is all that tells nodes of one kind and the same operands apart. */
static Node *intern_node(Plan *plan, Node draft, uint64_t detail)
{
    uint64_t hash = draft.kind;
    EACH (operand, draft.operands) {
        hash = hash_word(hash, key_of(*operand));
        draft.varies |= (*operand)->varies;
    }
    Node *node = NULL;
    for (; (node = map_get(&plan->nodes, hash, detail)); hash++)
        if (is_same_node(node, &draft) && (draft.kind != NODE_CONSTANT || node->values->kind == draft.values->kind))
            return node;
    node = arena_copy(&plan->arena, &draft, sizeof draft);
    node->operands.items = arena_copy(&plan->arena, draft.operands.items, draft.operands.count * sizeof(Node *));
    map_put(&plan->nodes, hash, detail, node);
    return node;
}

Node *plan_row(Plan *plan)
{
    return intern_node(plan, (Node){NODE_ROW, .varies = true, .row_mask = SIZE_MAX}, 0);
}

Node *plan_constant(Plan *plan, Value value)
{
    return intern_node(plan, (Node){NODE_CONSTANT, .values = arena_copy(&plan->arena, &value, sizeof value)},
                       value.bits);
}

static Node *unary(Plan *plan, NodeKind kind, const Expr *expr, Node *operand, uint64_t detail)
{
    return intern_node(plan, (Node){kind, expr, .operands = {&operand, 1, 0}}, detail);
}

static Node *binary(Plan *plan, NodeKind kind, const Expr *expr, Operator op, Node *left, Node *right)
{
    return intern_node(plan, (Node){kind, expr, op, .operands = {(Node *[]){left, right}, 2, 0}},
                       kind == NODE_BUILTIN ? expr->builtin : op);
}

/* A value declared a float may still be an int, as that of MAX(x WHERE ...) is, so only objects can skip this. */
static Node *converted(Plan *plan, const Expr *expr, Node *node, Type type)
{
    const bool may_change = type_is(type, TYPE_FLOAT)
                                ? !(node->kind == NODE_ATTRIBUTE && node->expr->attribute->type.kind == TYPE_FLOAT)
                                : type.class && !type.set_depth;
    const bool is_converted =
        node->kind == NODE_CONVERT && node->type.kind == type.kind && node->type.class == type.class;
    if (!may_change || is_converted)
        return node;
    return intern_node(plan, (Node){NODE_CONVERT, expr, .type = type, .operands = {&node, 1, 0}}, key_of(type.class));
}

/* An upcast cannot fail, and leaving it out lets calls with the same object share their nodes. */
static Node *plan_as(Plan *plan, const Expr *expr, const Bound *bound, Type type)
{
    Node *node = plan_expression(plan, expr, bound);
    return type.class && expr->type.class && class_extends(expr->type.class, type.class)
               ? node
               : converted(plan, expr, node, type);
}

static Bound *new_bound(Plan *plan, VariableList variables, Node *const *nodes, size_t frame_size)
{
    const Bound draft = {variables, arena_copy(&plan->arena, nodes, variables.count * sizeof(Node *)),
                         .frame_size = frame_size};
    return arena_copy(&plan->arena, &draft, sizeof draft);
}

const Bound *plan_property(Plan *plan, const Property *property, Node *const *arguments)
{
    Bound *bound = new_bound(plan, property->parameters, arguments, property->frame_size);
    return bound->property = bound;
}

const Bound *plan_frame(Plan *plan, Activation *frame, Variable *variable)
{
    Node *row = plan_row(plan);
    Bound *bound = new_bound(plan, (VariableList){arena_copy(&plan->arena, &variable, sizeof variable), 1, 0}, &row, 0);
    bound->live = frame;
    bound->property =
        frame->property ? arena_copy(&plan->arena, &(Bound){.live = frame->property}, sizeof(Bound)) : NULL;
    return bound;
}

static const Bound *outer_scope(const Bound *scope)
{
    return scope->property == scope ? NULL : scope->property;
}

static Node *plan_variable(Plan *plan, const Variable *variable, const Bound *bound)
{
    const Bound *home = variable->of_property ? bound->property : bound;
    for (const Bound *scope = bound; scope; scope = outer_scope(scope))
        for (size_t i = 0; i < scope->variables.count; i++)
            if (scope->variables.items[i] == variable)
                return scope->nodes[i];
    assert(home);
    return plan_constant(plan, home->live->slots[variable->slot].value);
}

static bool needs_variable(const Expr *expr, void *context)
{
    const Variable *variable = context;
    const bool reads_property = expr->kind == EXPR_LOCAL || expr->kind == EXPR_LABEL || expr->kind == EXPR_GUARD ||
                                (expr->kind == EXPR_CALL && expr->definition->owner);
    return expr->kind == EXPR_VARIABLE ? expr->variable == variable
                                       : reads_property && variable->of_property && !variable->set;
}

static Node *plan_plain(Plan *plan, const Expr *expr, const Bound *bound)
{
    Node draft = {NODE_PLAIN, expr, .bound = bound};
    const bool is_live = bound->live;
    for (const Bound *scope = bound; scope; scope = outer_scope(scope)) {
        for (size_t i = 0; i < scope->variables.count; i++) {
            if (syntax_search(expr, needs_variable, scope->variables.items[i])) {
                PUSH_IN(&plan->arena, draft.variables, scope->variables.items[i]);
                PUSH_IN(&plan->arena, draft.operands, scope->nodes[i]);
            }
        }
    }
    return intern_node(plan, draft, key_of(expr) + is_live);
}

static Node *plan_call(Plan *plan, const Expr *call, const Bound *caller)
{
    const Definition *function = call->definition;
    if (function->pattern)
        return plan_plain(plan, call, caller);
    EACH (open, plan->open_calls)
        if (*open == function)
            return plan_plain(plan, call, caller);
    NodeList arguments = {0};
    for (size_t i = 0; i < function->parameters.count; i++)
        PUSH_IN(&plan->arena, arguments,
                plan_as(plan, call->operands.items[i], caller, function->parameters.items[i]->type));
    /* A node that is never run stands for the call, so that each is written out once. */
    const Bound *property = function->owner ? caller->property : NULL;
    const Node *same_call = intern_node(plan, (Node){NODE_PLAIN, .operands = arguments}, key_of(function));
    Node *result = map_get(&plan->planned, key_of(same_call), key_of(property));
    if (result)
        return result;
    Bound *callee = new_bound(plan, function->parameters, arguments.items, function->frame_size);
    callee->property = property;
    PUSH_IN(&plan->arena, plan->open_calls, function);
    result = plan_as(plan, function->body, callee, function->type);
    plan->open_calls.count--;
    map_put(&plan->planned, key_of(same_call), key_of(property), result);
    return result;
}

static Node *plan_local(Plan *plan, const Expr *expr, const Bound *bound)
{
    if (bound->property->live)
        return plan_plain(plan, expr, bound);
    Node *node = map_get(&plan->planned, key_of(expr->definition), key_of(bound->property));
    if (!node) {
        node = plan_as(plan, expr->definition->body, bound->property, expr->definition->type);
        map_put(&plan->planned, key_of(expr->definition), key_of(bound->property), node);
    }
    return node;
}

/* UNIQUE({x IN s WITH x.key == probe}), whatever function it stands in. */
static Node *plan_unique(Plan *plan, const Expr *expr, const Bound *bound)
{
    const Expr *set = expr->operands.items[0];
    const Variable *binder =
        set->kind == EXPR_COLLECT && !set->operands.count && set->binders.count == 1 ? set->binders.items[0] : NULL;
    if (!binder || !binder->key || set->filter->kind != EXPR_BINARY)
        return plan_plain(plan, expr, bound);
    Node *operands[] = {plan_expression(plan, binder->set, bound), plan_expression(plan, binder->probe, bound)};
    return intern_node(plan, (Node){NODE_LOOKUP, binder->key, .operands = {operands, 2, 0}},
                       key_path_hash(binder->key));
}

static Node *plan_builtin(Plan *plan, const Expr *expr, const Bound *bound)
{
    const Builtin builtin = expr->builtin;
    const bool is_extreme = builtin == BUILTIN_MIN || builtin == BUILTIN_MAX;
    EACH (operand, expr->operands)
        if ((*operand)->kind == EXPR_GUARD || expr->type.set_depth)
            return plan_plain(plan, expr, bound);
    if (builtin == BUILTIN_UNIQUE)
        return plan_unique(plan, expr, bound);
    Node *node = plan_expression(plan, expr->operands.items[0], bound);
    if (builtin == BUILTIN_DEFINED)
        return unary(plan, NODE_DEFINED, expr, node, 0);
    if (expr->operands.count == 1)
        return unary(plan, NODE_BUILTIN, expr, node, builtin);
    for (size_t i = 1; i < expr->operands.count; i++)
        node = binary(plan,
                      is_extreme                    ? NODE_EXTREME
                      : builtin == BUILTIN_COALESCE ? NODE_COALESCE
                                                    : NODE_BUILTIN,
                      expr, builtin == BUILTIN_MIN ? OP_LESS : OP_GREATER, node,
                      plan_expression(plan, expr->operands.items[i], bound));
    return is_extreme || builtin == BUILTIN_COALESCE ? converted(plan, expr, node, expr->type) : node;
}

/* A visit of a set that was not recorded is undefined, and finding that out needs no visit. */
static Node *plan_visit(Plan *plan, const Expr *expr, const Bound *bound)
{
    Node *visit = plan_plain(plan, expr, bound);
    if (expr->kind == EXPR_AGGREGATE && has_leading_argument(expr->builtin))
        return visit;
    Node *set =
        plan_expression(plan, expr->binders.count ? expr->binders.items[0]->set : expr->operands.items[0], bound);
    return set->kind == NODE_ATTRIBUTE || set->kind == NODE_IF_DEFINED
               ? binary(plan, NODE_IF_DEFINED, expr, 0, set->kind == NODE_ATTRIBUTE ? set : set->operands.items[0],
                        visit)
               : visit;
}

static Node *plan_kind(Plan *plan, const Expr *expr, const Bound *bound)
{
    Expr *const *operands = expr->operands.items;
    switch (expr->kind) {
    case EXPR_UNDEFINED:
    case EXPR_BOOL:
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_STRING:
        return plan_constant(plan, literal_value(expr));
    case EXPR_VARIABLE:
        return plan_variable(plan, expr->variable, bound);
    case EXPR_LOCAL:
    case EXPR_LABEL:
        return plan_local(plan, expr, bound);
    case EXPR_ATTRIBUTE:
        return unary(plan, NODE_ATTRIBUTE, expr, plan_expression(plan, operands[0], bound), key_of(expr->attribute));
    case EXPR_CALL:
        return plan_call(plan, expr, bound);
    case EXPR_BUILTIN:
        return plan_builtin(plan, expr, bound);
    case EXPR_AGGREGATE:
    case EXPR_COLLECT:
    case EXPR_EXISTS:
    case EXPR_FORALL:
        return plan_visit(plan, expr, bound);
    case EXPR_CAST:
        return plan_as(plan, operands[0], bound, expr->type);
    case EXPR_NOT:
        return unary(plan, NODE_NOT, expr, plan_expression(plan, operands[0], bound), 0);
    case EXPR_NEGATE:
        return binary(plan, NODE_OPERATOR, expr, OP_SUBTRACT, plan_constant(plan, int_value(0)),
                      plan_expression(plan, operands[0], bound));
    case EXPR_BINARY:
    case EXPR_AND:
    case EXPR_OR:
        return binary(plan,
                      expr->kind == EXPR_BINARY ? NODE_OPERATOR
                      : expr->kind == EXPR_AND  ? NODE_AND
                                                : NODE_OR,
                      expr, expr->op, plan_expression(plan, operands[0], bound),
                      plan_expression(plan, operands[1], bound));
    case EXPR_IF: {
        Node *parts[] = {plan_expression(plan, operands[0], bound), plan_as(plan, operands[1], bound, expr->type),
                         plan_as(plan, operands[2], bound, expr->type)};
        return intern_node(plan, (Node){NODE_IF, expr, .operands = {parts, 3, 0}}, 0);
    }
    default:
        return plan_plain(plan, expr, bound);
    }
}

Node *plan_expression(Plan *plan, const Expr *expr, const Bound *bound)
{
    plan->depth++;
    Node *node =
        (plan->depth > DEEPEST_PLAN || plan->nodes.count > MOST_NODES ? plan_plain : plan_kind)(plan, expr, bound);
    plan->depth--;
    return node;
}

void plan_free(Plan *plan)
{
    map_free(&plan->nodes);
    map_free(&plan->planned);
    arena_free(&plan->arena);
}
