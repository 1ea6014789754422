#include "collector/constructs/source_words.h"

#include <ctype.h>
#include <string.h>

#include "collector/constructs/directives.h"
#include "collector/constructs/tokens.h"

enum { LONGEST_FUNCTION = 5000 };

static const char *text_of_line(const Source *source, int line)
{
    const Span span = source_line(source, (size_t)line);
    return span.start == span.end ? "" : source->text + span.start;
}

static const char *skip_subscripts(const char *at, bool is_fortran)
{
    for (int depth = 0; *at && *at != '\n'; at++) {
        depth += *at == (is_fortran ? '(' : '[');
        if (!depth && !strchr(" \t", *at))
            break;
        depth -= depth && *at == (is_fortran ? ')' : ']');
    }
    return at;
}

static bool is_assignment(const char *line, const char *start, const char *end, bool is_fortran)
{
    const char *after = skip_subscripts(end, is_fortran), *sign = after + (*after && strchr("+-*/|&^%", *after));
    return (sign[0] == '=' && sign[1] != '=' && !(is_fortran && sign != after)) || starts_with(after, "++") ||
           starts_with(after, "--") ||
           (start - line >= 2 && (starts_with(start - 2, "++") || starts_with(start - 2, "--")));
}

/* Fortran's "!$" is code when OpenMP is on. */
static const char *skip_comment_or_string(const char *at, bool is_fortran)
{
    if (*at != '!' && *at != '/' && *at != '"' && *at != '\'')
        return at;
    const char *end = at + strcspn(at, "\n");
    if (is_fortran ? *at == '!' && at[1] != '$' : starts_with(at, "//"))
        return end;
    const char *closer = !is_fortran && starts_with(at, "/*") ? "*/" : *at == '"' ? "\"" : *at == '\'' ? "'" : NULL;
    const char *close = closer ? memmem(at + 1, (size_t)(end - at - 1), closer, strlen(closer)) : NULL;
    return close ? close + strlen(closer) : closer ? end : at;
}

void read_words(Interner *interner, const Source *source, int line, SourceWords *words)
{
    const bool is_fortran = is_fortran_file(source->name);
    const char *text = text_of_line(source, line);
    Text name = {0};
    words->count = 0;
    if (is_fortran && *text && strchr("cC*", *text) && text[1] != '$' && is_fixed_form(source))
        return;
    for (const char *at = text; *at && *at != '\n';) {
        const char *start = at;
        text_truncate(&name, 0);
        for (; is_name_character(*at); at++)
            text_add_char(&name, ascii_lower(*at));
        const char *after = skip_comment_or_string(start, is_fortran);
        if (after == start && name.length && !isdigit((unsigned char)*start))
            PUSH(*words, (SourceWord){intern(interner, name.bytes), is_assignment(text, start, at, is_fortran),
                                      at[strspn(at, " \t")] == '('});
        at = after != start ? after : at + !name.length;
    }
    text_free(&name);
}

int line_mentioning(Interner *interner, const Source *source, int first, int last, const char *name)
{
    SourceWords words = {0};
    int found = 0;
    for (int line = first; line <= last && !found; line++) {
        read_words(interner, source, line, &words);
        EACH (word, words)
            found = same_ignoring_case(word->name, name) ? line : found;
    }
    RELEASE(words);
    return found;
}

static bool ends_function(const Source *source, int line, bool is_fortran)
{
    static const char *const units[] = {"subroutine", "function", "program"};
    const char *text = text_of_line(source, line);
    if (!is_fortran)
        return *text == '}';
    text += strspn(text, " \t");
    if (strncasecmp(text, "end", strlen("end")) != 0)
        return strncasecmp(text, "contains", strlen("contains")) == 0;
    text += strlen("end") + strspn(text + strlen("end"), " \t");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strncasecmp(text, units[i], strlen(units[i])) == 0)
            return true;
    return strchr("\n!", *text);
}

static int edge_of_function(const Source *source, int line, int step)
{
    const bool is_fortran = is_fortran_file(source->name);
    int edge = line;
    while (abs(edge - line) < LONGEST_FUNCTION && edge + step >= 1 && edge + step <= (int)source->line_starts.count &&
           !ends_function(source, edge + step, is_fortran))
        edge += step;
    return edge;
}

int start_of_function(const Source *source, int line)
{
    return edge_of_function(source, line, -1);
}

int end_of_function(const Source *source, int line)
{
    return edge_of_function(source, line, 1);
}
