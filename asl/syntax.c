#include "asl/syntax.h"

const char *const field_names[NR_FIELDS] = {"CONDITION", "CONFIDENCE", "SEVERITY", "MESSAGE", "ADVICE",
                                            "CAUTION",   "HOTSPOTS",   "WORST",    "ASIDE",   "CALLERS",
                                            "PLACE",     "NEEDS",      "TRIALS"};

static Expr *copy_expr(Arena *arena, const Expr *original);

static VariableList copy_variables(Arena *arena, VariableList originals)
{
    VariableList copies = {0};
    EACH (original, originals) {
        Variable *copy = arena_copy(arena, *original, sizeof *copy);
        copy->set = copy_expr(arena, copy->set);
        PUSH_IN(arena, copies, copy);
    }
    return copies;
}

static Expr *copy_expr(Arena *arena, const Expr *original)
{
    if (!original)
        return NULL;
    Expr *copy = arena_copy(arena, original, sizeof *copy);
    copy->operands = (ExprList){0};
    EACH (operand, original->operands)
        PUSH_IN(arena, copy->operands, copy_expr(arena, *operand));
    copy->binders = copy_variables(arena, original->binders);
    copy->filter = copy_expr(arena, original->filter);
    return copy;
}

void syntax_copy_body(Arena *arena, Property *instance, const Property *template)
{
    instance->parameters = copy_variables(arena, template->parameters);
    EACH (original, template->locals) {
        Definition *copy = arena_copy(arena, *original, sizeof *copy);
        copy->parameters = copy_variables(arena, copy->parameters);
        copy->body = copy_expr(arena, copy->body);
        PUSH_IN(arena, instance->locals, copy);
    }
    for (Field field = 0; field < NR_FIELDS; field++)
        instance->fields[field] = copy_expr(arena, template->fields[field]);
}

bool syntax_search(const Expr *expr, bool (*visit)(const Expr *expr, void *context), void *context)
{
    if (!expr)
        return false;
    if (visit(expr, context))
        return true;
    EACH (binder, expr->binders)
        if (syntax_search((*binder)->set, visit, context))
            return true;
    EACH (operand, expr->operands)
        if (syntax_search(*operand, visit, context))
            return true;
    return syntax_search(expr->filter, visit, context);
}
