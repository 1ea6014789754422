/* Completes names at the prompt. After a dot it asks the checker for the type of what stands before. */
#include <ctype.h>
#include <string.h>

#include "engine/api/analysis.h"

typedef struct {
    const char *typed;
    StringList *names;
} Offer;

static void offer(const char *name, void *context)
{
    const Offer *wanted = context;
    if (strncasecmp(name, wanted->typed, strlen(wanted->typed)) == 0)
        PUSH(*wanted->names, name);
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Where the chain of names, dots and calls that ends at end begins. */
static size_t chain_start(const char *text, size_t end)
{
    for (int depth = 0; end > 0; end--) {
        const char character = text[end - 1];
        if (depth == 0 && character != ')' && character != '.' && !is_name_character(character))
            break;
        depth += (character == ')') - (character == '(');
    }
    return end;
}

/* Where the chain that begins at start ends. */
static size_t chain_end(const char *text, size_t start)
{
    for (int depth = 0; text[start]; start++) {
        const char character = text[start];
        if (depth == 0 && character != '(' && character != '.' && !is_name_character(character))
            break;
        depth += (character == '(') - (character == ')');
    }
    return start;
}

/* Wraps the chain in every "x IN set" that comes before it, so that the checker knows those variables. */
static const Class *class_of_chain(aslcheck_analysis *analysis, const char *text, size_t start, size_t end)
{
    Text probe = {0};
    for (size_t at = 1; at + 4 < start; at++) {
        if (strncasecmp(text + at, " IN ", 4) != 0 || chain_end(text, at + 4) > start)
            continue;
        const size_t variable = chain_start(text, at);
        text_format(&probe, "%s%.*s", probe.length ? ", " : " WHERE ", (int)(chain_end(text, at + 4) - variable),
                    text + variable);
    }
    const char *expression =
        intern_format(&analysis->interner, "{%.*s%s}", (int)(end - start), text + start, text_string(&probe));
    text_free(&probe);
    Diagnostics ignored = {0};
    analysis->spec.diagnostics = &ignored;
    const Definition *query = spec_query(&analysis->spec, "completion", expression);
    analysis->spec.diagnostics = &analysis->diagnostics;
    diagnostics_free(&ignored);
    return query && query->type.set_depth == 1 ? query->type.class : NULL;
}

static void offer_attributes(const Class *class, Offer *wanted)
{
    for (; class; class = class->base)
        EACH (attribute, class->attributes)
            offer((*attribute)->name.text, wanted);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t analysis_complete(aslcheck_analysis *analysis, const char *text, StringList *names)
{
    size_t start = strlen(text);
    while (start > 0 && is_name_character(text[start - 1]))
        start--;
    Offer wanted = {text + start, names};
    if (start > 0 && text[start - 1] == '.') {
        const Class *class = class_of_chain(analysis, text, chain_start(text, start - 1), start - 1);
        offer_attributes(class, &wanted);
        /* In SUM(s.su| the variable is bound only later, so any class may be meant. */
        for (size_t i = 0; !class && i < analysis->spec.classes.count; i++)
            offer_attributes(analysis->spec.classes.items[i], &wanted);
    } else {
        static const char *const words[] = {"WHERE",     "WITH",      "EXISTS",     "FORALL",
                                            "SUCH THAT", "CONDITION", "CONFIDENCE", "SEVERITY"};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            offer(words[i], &wanted);
        for (Namespace space = 0; space < NR_SPACES; space++)
            spec_each_name(&analysis->spec, NULL, space, offer, &wanted);
    }
    SORT(*names, by_name);
    size_t kept = 0;
    EACH (name, *names)
        if (kept == 0 || strcmp(*name, names->items[kept - 1]) != 0)
            names->items[kept++] = *name;
    names->count = kept;
    return start;
}
