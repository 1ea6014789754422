/* Finds "#pragma omp" in C and C++, and skips over the statement after each, which needs only brackets and keywords. */
#include <ctype.h>
#include <string.h>

#include "collector/constructs/directives.h"

enum { MOST_DEPTH = 200 };

static bool starts_with_word(const char *at, const char *word)
{
    return starts_with(at, word) && !is_name_character(at[strlen(word)]);
}

static const char *skip_comment(const char *at)
{
    if (starts_with(at, "//"))
        return at + strcspn(at, "\n");
    if (!starts_with(at, "/*"))
        return at;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

/* Gives the end of the preprocessor line, and its text without comments if that is asked for. */
static const char *skip_preprocessor_line(const char *at, Text *text)
{
    while (*at && *at != '\n') {
        const char *next = starts_with(at, "\\\n") ? at + 2 : skip_comment(at);
        if (text)
            text_add_char(text, (char)(next == at ? *at : ' '));
        at = next == at ? at + 1 : next;
    }
    return at;
}

static const char *skip_blanks(const char *at, bool skips_preprocessor)
{
    const char *before;
    do {
        before = at;
        at = skip_comment(at + strspn(at, " \t\n\f"));
        if (*at == '#' && skips_preprocessor)
            at = skip_preprocessor_line(at, NULL);
    } while (at != before);
    return at;
}

static const char *skip_token(const char *at)
{
    if (*at == '"' || *at == '\'') {
        const char quote = *at++;
        while (*at && *at != quote && *at != '\n')
            at += at[0] == '\\' && at[1] ? 2 : 1;
        return at + (*at == quote);
    }
    if (!is_name_character(*at))
        return at + (*at != '\0');
    const bool is_number = isdigit((unsigned char)*at);
    while (is_name_character(*at) || (is_number && *at == '\''))
        at++;
    return at;
}

/* Up to and including the bracket that closes the first one, or else a semicolon outside brackets. */
static const char *skip_balanced(const char *at, bool ends_with_bracket)
{
    for (int depth = 0; *(at = skip_blanks(at, true));) {
        const char first = *at;
        depth += (strchr("({[", first) != NULL) - (strchr(")}]", first) != NULL);
        if (depth < 0)
            break;
        at = skip_token(at);
        if (depth == 0 && (ends_with_bracket || first == ';'))
            break;
    }
    return at;
}

static const char *skip_statement(const char *at, int depth)
{
    at = skip_blanks(at, true);
    const bool is_if = starts_with_word(at, "if");
    if (depth > MOST_DEPTH || *at == '{')
        return skip_balanced(at, true);
    if (starts_with_word(at, "do"))
        return skip_balanced(skip_statement(skip_token(at), depth + 1), false);
    if (!is_if && !starts_with_word(at, "for") && !starts_with_word(at, "while") && !starts_with_word(at, "switch"))
        return skip_balanced(at, false);
    const char *end = skip_statement(skip_balanced(skip_token(at), true), depth + 1), *next = skip_blanks(end, true);
    return is_if && starts_with_word(next, "else") ? skip_statement(skip_token(next), depth + 1) : end;
}

static int line_at(const Source *source, const char *at)
{
    const uint32_t offset = (uint32_t)(at - source->text);
    return (int)span_line((Span){source, offset, offset});
}

static const char *after_word(const char *text, const char *word)
{
    text += strspn(text, " \t");
    return starts_with_word(text, word) ? text + strlen(word) : "";
}

/* The statement that a parallel directive governs. */
typedef struct {
    const char *start, *end;
} Statement;

typedef VECTOR(Statement) Statements;

static void add_directive(Arena *arena, const Source *source, DirectiveList *directives, Statements *open,
                          const char *start, const char *end, const char *text, bool is_opaque)
{
    Directive directive = parse_directive(arena, text);
    directive.is_opaque = is_opaque;
    if (!directive.kinds)
        return;
    const char *code_end = is_standalone(&directive, text) ? end : skip_statement(end, 0);
    directive.line = line_at(source, start);
    directive.last_line = line_at(source, end);
    directive.end_line = line_at(source, code_end - 1);
    while (open->count && LAST(*open).end <= start)
        open->count--;
    if (open->count) {
        const Statement block = LAST(*open);
        directive.ends_block =
            *block.start == '{' ? skip_blanks(code_end, true) == block.end - 1 : block.start == start;
    }
    if (directive.kinds & DIRECTIVE_PARALLEL)
        PUSH(*open, (Statement){skip_blanks(end, false), code_end});
    PUSH_IN(arena, *directives, directive);
}

/*
 * Many programs hide their directives in macros, as in OMP(parallel for) or in OMP_FOR before a loop. Adds what the one
 * at hand is likely to stand for, and gives its end.
 */
static const char *read_macro(const char *at, Text *text, bool *is_opaque)
{
    const char *name_end = skip_token(at);
    const size_t length = (size_t)(name_end - at);
    if (!starts_with(at, "OMP") && !memmem(at, length, "_OMP", strlen("_OMP")))
        return name_end;
    const char *end = *name_end == '(' ? skip_balanced(name_end, true) : name_end;
    *is_opaque = memmem(at, length, "FOR", strlen("FOR")) && starts_with_word(skip_blanks(end, false), "for");
    if (*is_opaque)
        text_add(text, memmem(at, length, "PAR", strlen("PAR")) ? "parallel for" : "for");
    else if (end > name_end + 2 &&
             (starts_with(name_end - strlen("OMP"), "OMP") || memmem(at, length, "PRAGMA", strlen("PRAGMA"))))
        text_add_bytes(text, name_end + 1, (size_t)(end - name_end - 2));
    return text->length ? end : name_end;
}

DirectiveList find_c_directives(Arena *arena, const Source *source)
{
    enum { MOST_DIRECTIVES = 20000 };
    DirectiveList directives = {0};
    Statements open = {0}; /* of the parallel regions around the present place */
    for (const char *at = source->text; *(at = skip_blanks(at, false)) && directives.count < MOST_DIRECTIVES;) {
        const char *start = at;
        Text line = {0};
        const char *text = "";
        bool is_opaque = false;
        if (*at == '#') {
            at = skip_preprocessor_line(at + 1, &line);
            text = after_word(after_word(text_string(&line), "pragma"), "omp");
        } else if (starts_with(at, "_Pragma(\"omp ")) {
            text_add_bytes(&line, at + strlen("_Pragma(\"omp "), strcspn(at + strlen("_Pragma(\"omp "), "\""));
            text = text_string(&line);
            at = skip_balanced(skip_token(at), true);
        } else {
            at = isupper((unsigned char)*at) ? read_macro(at, &line, &is_opaque) : skip_token(at);
            text = *after_word(text_string(&line), "omp") ? after_word(text_string(&line), "omp") : text_string(&line);
        }
        if (*text)
            add_directive(arena, source, &directives, &open, start, at, text, is_opaque);
        text_free(&line);
    }
    RELEASE(open);
    return directives;
}
