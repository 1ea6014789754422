/* Finds the equalities in a filter that an index can answer. It matches on structure, so any function gains. */
#include "asl/check.h"

/* The binders from one on, whose values are not known when that one's set is looked up. */
typedef struct {
    VariableList binders;
    size_t first;
} Unbound;

static bool is_unbound(const Expr *expr, void *context)
{
    const Unbound *unbound = context;
    for (size_t i = unbound->first; expr->kind == EXPR_VARIABLE && i < unbound->binders.count; i++)
        if (expr->variable == unbound->binders.items[i])
            return true;
    return false;
}

static bool is_path_from(const Expr *expr, const Variable *variable)
{
    if (expr->kind != EXPR_ATTRIBUTE)
        return false;
    while (expr->kind == EXPR_ATTRIBUTE)
        expr = expr->operands.items[0];
    return expr->kind == EXPR_VARIABLE && expr->variable == variable;
}

static bool is_exact(Type type)
{
    return type.set_depth == 0 && type.kind != TYPE_FLOAT;
}

static void find_key(const Expr *filter, Unbound unbound)
{
    Variable *binder = unbound.binders.items[unbound.first];
    for (size_t side = 0; side < 2 && !binder->key; side++) {
        if (filter->kind == EXPR_AND) {
            find_key(filter->operands.items[side], unbound);
        } else if (filter->kind == EXPR_BINARY && filter->op == OP_EQUAL) {
            const Expr *key = filter->operands.items[side], *probe = filter->operands.items[1 - side];
            if (is_path_from(key, binder) && is_exact(key->type) && is_exact(probe->type) &&
                !syntax_search(probe, is_unbound, &unbound)) {
                binder->key = key;
                binder->probe = probe;
            }
        }
    }
}

void find_index_keys(Expr *expr)
{
    for (size_t i = 0; i < expr->binders.count; i++)
        find_key(expr->filter, (Unbound){expr->binders, i});
}
