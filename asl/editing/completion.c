#include "asl/editing/completion.h"

#include <string.h>

#include "asl/check.h"
#include "asl/parse.h"
#include "asl/parser.h"

enum { MOST_VARIABLES = 200 };

typedef struct {
    Spec *spec;
    const Source *source;
    const char *typed;
    Namespace space;
    VariableList variables; /* that the cursor may see */
    CompletionList *found;
} Completer;

static int nesting_of(int kind)
{
    return (kind == '(' || kind == '{' || kind == TOKEN_OPEN_PLACEHOLDER) - (kind == ')' || kind == '}');
}

/* Unknown if the text is no sound expression. */
static Type type_of_text(const Completer *completer, uint32_t start, uint32_t end)
{
    Spec *spec = completer->spec;
    const Definition *query =
        spec_query(spec, "completion", intern_bytes(spec->interner, completer->source->text + start, end - start),
                   completer->variables);
    return query ? query->type : plain_type(TYPE_UNKNOWN);
}

/* Of a binder's set, or of a LET's value. */
static Type type_of_operand(const Completer *completer, const Token *first)
{
    const Token *after = first;
    for (int depth = 0; after->kind != TOKEN_END_OF_TEXT && after->kind != ';'; after++) {
        const int kind = after->kind;
        depth += nesting_of(kind);
        if (depth < 0 || (depth == 0 && (kind == ',' || kind == TOKEN_AND || kind == TOKEN_SUCH_THAT ||
                                         kind == TOKEN_WITH || kind == TOKEN_IN)))
            break;
    }
    return after == first ? plain_type(TYPE_UNKNOWN) : type_of_text(completer, first->span.start, after[-1].span.end);
}

/* The first token of the property, test or definition that the cursor is in. */
static size_t start_of_item(TokenList tokens, uint32_t cursor)
{
    size_t start = 0;
    int depth = 0;
    bool has_block = false;
    for (size_t i = 0; i + 1 < tokens.count && tokens.items[i].span.start < cursor; i++) {
        const int kind = tokens.items[i].kind, before = i ? tokens.items[i - 1].kind : 0;
        depth += nesting_of(kind);
        if ((kind == TOKEN_PROPERTY && before != '<' && before != ',') || kind == TOKEN_TEST || kind == TOKEN_PATTERN ||
            kind == TOKEN_CLASS) {
            start = i;
            depth = 0;
            has_block = true;
        } else if (depth <= 0 && (kind == ';' || (kind == '}' && has_block))) {
            start = i + 1;
            depth = 0;
            has_block = false;
        }
    }
    return start;
}

/* "Type name", "name IN set" and "LET name = value". A binder may follow its use, as in SUM(s.x WHERE s IN set). */
static void find_variables(Completer *completer, TokenList tokens, uint32_t cursor)
{
    Spec *spec = completer->spec;
    for (size_t i = start_of_item(tokens, cursor) + 1;
         i + 1 < tokens.count && completer->variables.count < MOST_VARIABLES; i++) {
        const Token *token = &tokens.items[i];
        const int before = token[-1].kind, after = token[1].kind;
        if ((token->kind == ';' || token->kind == TOKEN_FIELD) && token->span.start >= cursor)
            break;
        if (token->kind != TOKEN_NAME || after == '(' || (token->span.start <= cursor && cursor <= token->span.end))
            continue;
        Type type = plain_type(TYPE_UNKNOWN);
        if (before == TOKEN_NAME)
            type = scope_type(spec, spec->watched_file,
                              (TypeName){{.text = token[-1].text}, i > 1 && token[-2].kind == TOKEN_SETOF});
        else if (after == '=' && (before == TOKEN_LET || before == ','))
            type = type_of_operand(completer, token + 2);
        else if (after == TOKEN_IN && (before == TOKEN_WHERE || before == TOKEN_EXISTS || before == TOKEN_FORALL ||
                                       before == ',' || before == '{'))
            type = element_type(type_of_operand(completer, token + 2));
        if (type.kind != TYPE_UNKNOWN)
            PUSH(completer->variables, spec_variable(spec, token->text, type));
    }
}

static void offer(const Completer *completer, const char *name, NameUse use)
{
    if (strncasecmp(name, completer->typed, strlen(completer->typed)) != 0)
        return;
    EACH (earlier, *completer->found)
        if (strcmp(earlier->name, name) == 0)
            return;
    PUSH(*completer->found, (Completion){name, use});
}

static void offer_attributes(const Completer *completer, const Class *class)
{
    for (; class; class = class->base)
        EACH (attribute, class->attributes)
            offer(completer, (*attribute)->name.text, (NameUse){.attribute = *attribute});
}

/* Where the chain of names, dots and calls that ends here begins. */
static uint32_t chain_start(const char *text, uint32_t end)
{
    for (int depth = 0; end > 0; end--) {
        const char character = text[end - 1];
        if (depth == 0 && character != ')' && character != '.' && !is_name_character(character))
            break;
        depth += (character == ')') - (character == '(');
    }
    return end;
}

static void offer_after_dot(const Completer *completer, uint32_t dot)
{
    const Type owner = type_of_text(completer, chain_start(completer->source->text, dot), dot);
    if (type_is(owner, TYPE_OBJECT))
        offer_attributes(completer, owner.class);
    /* In SUM(s.su| the variable is not bound yet, so any class may be meant. */
    for (size_t i = 0; owner.kind == TYPE_UNKNOWN && i < completer->spec->classes.count; i++)
        offer_attributes(completer, completer->spec->classes.items[i]);
}

static void offer_symbol(const char *name, void *context)
{
    const Completer *completer = context;
    const Symbol *symbol = spec_lookup(completer->spec, completer->spec->watched_file, completer->space, name);
    const Builtin builtin = symbol || completer->space != SPACE_FUNCTION ? NR_BUILTINS : builtin_named(name);
    offer(completer, name,
          (NameUse){.symbol = symbol, .builtin = builtin == NR_BUILTINS ? NULL : &builtin_signatures[builtin]});
}

static void offer_names(Completer *completer)
{
    static const char *const words[] = {"WHERE",    "WITH",    "EXISTS", "FORALL", "SUCH THAT",
                                        "PROPERTY", "REFINES", "IMPORT", "EXPECT", "ASSERT"};
    for (size_t i = completer->variables.count; i-- > 0;)
        offer(completer, completer->variables.items[i]->name.text,
              (NameUse){.variable = completer->variables.items[i]});
    for (completer->space = 0; completer->space < NR_SPACES; completer->space++)
        spec_each_name(completer->spec, completer->spec->watched_file, completer->space, offer_symbol, completer);
    for (size_t i = 0; i < COUNT_OF(words) + NR_FIELDS; i++)
        offer(completer, i < NR_FIELDS ? field_names[i] : words[i - NR_FIELDS], (NameUse){0});
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const Completion *)a)->name, ((const Completion *)b)->name);
}

uint32_t complete_name(Spec *spec, const Source *source, uint32_t cursor, CompletionList *found)
{
    uint32_t start = cursor;
    while (start > 0 && is_name_character(source->text[start - 1]))
        start--;
    Completer completer = {spec, source, intern_bytes(spec->interner, source->text + start, cursor - start),
                           .found = found};
    Diagnostics *shown = spec->diagnostics, ignored = {0};
    spec->diagnostics = &ignored;
    TokenList tokens = tokens_of(spec->interner, source);
    /* After a dot that nothing follows yet, WHERE would be taken for the attribute. */
    for (size_t i = 0; i + 1 < tokens.count; i++)
        if (tokens.items[i].kind == '.' && tokens.items[i].span.end == cursor &&
            tokens.items[i + 1].span.start > cursor)
            tokens.items[i].kind = '+';
    classify_tokens(source, &tokens);
    find_variables(&completer, tokens, cursor);
    if (start > 0 && source->text[start - 1] == '.')
        offer_after_dot(&completer, start - 1);
    else
        offer_names(&completer);
    SORT(*found, by_name);
    spec->diagnostics = shown;
    diagnostics_free(&ignored);
    RELEASE(tokens);
    RELEASE(completer.variables);
    return start;
}
