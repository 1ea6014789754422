/* An attribute's comment may list all its values, in a line that begins "Values:". Another text is then a slip. */
#include <string.h>

#include "asl/check.h"

enum { MOST_EDITS = 3 };

static const char MARK[] = "Values: ";

static void check_value(const Context *context, const Attribute *attribute, const char *list, const Expr *value)
{
    Suggestion suggestion = {.typed = value->string};
    const int length = (int)strcspn(list, ".\n");
    for (const char *at = list; at < list + length; at += strspn(at, ", ")) {
        const char *known = intern_bytes(context->spec->interner, at, strcspn(at, ",.\n"));
        if (known == value->string)
            return;
        suggestion_consider(&suggestion, known);
        at += strlen(known);
    }
    Diagnostics *diagnostics = context->spec->diagnostics;
    diagnose(diagnostics, LEVEL_WARNING, value->span, "no %s that aslcheck records has the %s \"%s\"",
             attribute->owner->name.text, attribute->name.text, value->string);
    if (suggestion.best && suggestion.distance <= MOST_EDITS)
        diagnose_hint(diagnostics, "did you mean \"%s\"?", suggestion.best);
    else
        diagnose_hint(diagnostics, "it is one of: %.*s", length, list);
}

/* Whoever declares a subclass writes profiles of their own, which may have any values. */
static bool has_own_subclass(const Context *context, const Class *class)
{
    EACH (file, context->file->visible)
        EACH (own, (*file)->classes)
            if (!(*file)->is_shipped && class_extends(*own, class))
                return true;
    return false;
}

void check_compared_values(const Context *context, const Expr *attribute, const Expr *values)
{
    const Attribute *compared = attribute->kind == EXPR_ATTRIBUTE ? attribute->attribute : NULL;
    const char *line = compared && compared->documentation ? strstr(compared->documentation, MARK) : NULL;
    /* A template has been checked once by itself. */
    if (!line || (context->property && context->property->template_name.text) ||
        has_own_subclass(context, compared->owner))
        return;
    if (values->kind == EXPR_STRING)
        check_value(context, compared, line + strlen(MARK), values);
    for (size_t i = 0; values->kind == EXPR_SET && i < values->operands.count; i++)
        check_compared_values(context, attribute, values->operands.items[i]);
}
