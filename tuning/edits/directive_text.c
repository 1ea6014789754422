#include "tuning/edits/directive_text.h"

#include <ctype.h>
#include <string.h>

#include "collector/constructs/tokens.h"

enum { FIXED_FORM_WIDTH = 72, FREE_FORM_WIDTH = 132, LEAST_WIDTH = 80 };

typedef struct {
    size_t start, end;
} TextRange;

/* How the file's directives are written. */
typedef struct {
    bool is_fortran, is_fixed_form, is_upper_case;
    bool has_blank_before_bracket, has_blanks_at_colon, has_tight_commas;
    size_t width;
} DirectiveStyle;

static DirectiveStyle style_of(const SourceFile *file, const char *directive)
{
    const Source *source = file->source;
    DirectiveStyle style = {is_fortran_file(source->name), is_fixed_form(source), .width = LEAST_WIDTH};
    style.is_upper_case = style.is_fortran && (strstr(directive, "PARALLEL") || strstr(directive, " DO"));
    int spaced_brackets = 0, spaced_colons = 0, tight_commas = 0;
    EACH (other, file->directives) {
        const char *end = source->text + source_line(source, (size_t)other->last_line).end;
        for (const char *at = source->text + source_line(source, (size_t)other->line).start + 1; at < end; at++) {
            spaced_brackets += *at != '(' ? 0 : at[-1] == ' ' ? 1 : -1;
            spaced_colons += *at != ':' ? 0 : at[-1] == ' ' ? 1 : -1;
            tight_commas += *at != ',' ? 0 : isspace((unsigned char)at[1]) ? -1 : 1;
        }
    }
    style.has_blank_before_bracket = spaced_brackets > 0;
    style.has_blanks_at_colon = spaced_colons > 0;
    style.has_tight_commas = tight_commas > 0;
    for (size_t line = 1; line <= source->line_starts.count; line++) {
        const Span span = source_line(source, line);
        style.width = span.end - span.start > style.width ? span.end - span.start : style.width;
    }
    if (style.is_fixed_form || (style.is_fortran && style.width > FREE_FORM_WIDTH))
        style.width = style.is_fixed_form ? FIXED_FORM_WIDTH : FREE_FORM_WIDTH;
    return style;
}

/* A copy of the same length with blanks for comments, sentinels and the marks of continuation. The caller frees it. */
static char *code_of(const Text *text, const DirectiveStyle *style)
{
    char *code = duplicate(text_string(text));
    for (char *at = code; *at; at++) {
        size_t length = *at == (style->is_fortran ? '&' : '\\');
        if (style->is_fortran && strncasecmp(at + 1, "$omp", strlen("$omp")) == 0)
            length = strlen("!$omp") + (style->is_fixed_form && !strchr("\n", at[strlen("!$omp")]));
        else if (starts_with(at, style->is_fortran ? "!" : "//"))
            length = strcspn(at, "\n");
        else if (!style->is_fortran && starts_with(at, "/*") && strstr(at + 2, "*/"))
            length = (size_t)(strstr(at + 2, "*/") + 2 - at);
        memset(at, ' ', length + (!length && *at == '\n'));
    }
    return code;
}

/* The word, with the bracket after it, at that depth of brackets and from that place on. Empty if there is none. */
static TextRange find_word(const char *code, size_t from, const char *word, bool ignores_case)
{
    int depth = 0;
    for (size_t at = from, length = 0; code[at] && depth >= 0; at += length ? length : 1) {
        depth += (code[at] == '(') - (code[at] == ')');
        length = name_length_at(code + at);
        if (depth || length != strlen(word) || (ignores_case ? strncasecmp : strncmp)(code + at, word, length) != 0)
            continue;
        size_t end = at + length + strspn(code + at + length, " \t");
        if (code[end] != '(')
            return (TextRange){at, at + length};
        do
            depth += (code[end] == '(') - (code[end] == ')');
        while (code[++end] && depth);
        return (TextRange){at, end};
    }
    return (TextRange){0};
}

static void replace(Text *text, TextRange old, const char *new)
{
    char *rest = duplicate(text_string(text) + old.end);
    text_truncate(text, old.start);
    text_format(text, "%s%s", new, rest);
    free(rest);
}

/* Takes a comma beside it along, or else the blanks before it. Marks of continuation stay. */
static void remove_item(Text *text, const char *code, TextRange item)
{
    const size_t next = item.end + strspn(code + item.end, " \t");
    size_t previous = item.start;
    while (isspace((unsigned char)code[previous - 1]))
        previous--;
    if (code[next] == ',')
        replace(text, (TextRange){next, next + 1 + (text->bytes[next + 1] == ' ')}, "");
    while (code[next] != ',' && item.start > previous && text->bytes[item.start - 1] == ' ')
        item.start--;
    replace(text, item, "");
    if (code[next] != ',' && code[previous - 1] == ',')
        replace(text, (TextRange){previous - 1, previous}, "");
}

static bool fits(const Text *text, TextRange old, size_t length, size_t width)
{
    size_t line_start = old.start;
    while (line_start && text->bytes[line_start - 1] != '\n')
        line_start--;
    return old.start - line_start + length + strcspn(text->bytes + old.end, "\n") <= width;
}

/* A new line begins like the directive's last, if it has several. */
static void add_continuation(Text *out, const Text *text, const DirectiveStyle *style)
{
    const char *last = strrchr(text->bytes, '\n'), *line = last ? last + 1 : text->bytes;
    const int indent = (int)strspn(line, " \t"), sentinel = indent + (int)strlen("!$omp");
    if (!style->is_fortran)
        text_format(out, " \\\n%.*s%s", indent, line, last ? "" : "    ");
    else
        text_format(out, "%s\n%.*s%c ", style->is_fixed_form ? "" : " &", sentinel, line,
                    last && style->is_fixed_form ? line[sentinel] : '&');
}

static void append_clause(Text *text, const char *clause, const DirectiveStyle *style)
{
    char *code = code_of(text, style);
    size_t end = text->length;
    while (end && isspace((unsigned char)code[end - 1]))
        end--;
    Text added = {0};
    if (fits(text, (TextRange){end, end}, 1 + strlen(clause), style->width))
        text_add_char(&added, ' ');
    else
        add_continuation(&added, text, style);
    text_add(&added, clause);
    replace(text, (TextRange){end, end}, text_string(&added));
    text_free(&added);
    free(code);
}

/* Names of the program keep their letter case, which a macro's needs. So only the first word of the arguments changes.
 */
static void spell_clause(Text *out, const Edit *edit, const char *old_condition, const DirectiveStyle *style)
{
    const bool is_reduction = strcmp(edit->name, "reduction") == 0;
    const size_t keyword = is_reduction || strcmp(edit->name, "schedule") == 0 ? name_length_at(edit->arguments) : 0;
    for (const char *at = edit->name; *at; at++)
        text_add_char(out, (char)(style->is_upper_case ? toupper((unsigned char)*at) : *at));
    if (!*edit->arguments)
        return;
    text_add(out, style->has_blank_before_bracket ? " (" : "(");
    if (old_condition)
        text_format(out, "%s %s ", old_condition, !style->is_fortran ? "&&" : style->is_upper_case ? ".AND." : ".and.");
    for (const char *at = edit->arguments; *at; at++) {
        if (*at == ':' && is_reduction && style->has_blanks_at_colon)
            text_add(out, " : ");
        else
            text_add_char(
                out,
                (char)(style->is_upper_case && at < edit->arguments + keyword ? toupper((unsigned char)*at) : *at));
        at += at[0] == ',' && at[1] == ' ' && style->has_tight_commas;
    }
    text_add_char(out, ')');
}

/* A condition that is there may be needed for the result, so a new one is added to it. */
static void set_clause(Text *text, char *code, const Edit *edit, const DirectiveStyle *style)
{
    const bool sets_grain = strcmp(edit->name, "grainsize") == 0 || strcmp(edit->name, "num_tasks") == 0;
    TextRange old = strcmp(edit->name, "reduction") == 0
                        ? (TextRange){0}
                        : find_word(code, 0, sets_grain ? "grainsize" : edit->name, true);
    old = sets_grain && !old.end ? find_word(code, 0, "num_tasks", true) : old;
    Text condition = {0}, clause = {0};
    for (size_t at = old.start + strcspn(code + old.start, "("); strcmp(edit->name, "if") == 0 && at < old.end; at++)
        if (code[at] != ' ' || code[at - 1] != ' ')
            text_add_char(&condition, code[at]);
    spell_clause(&clause, edit, condition.length ? condition.bytes : NULL, style);
    const bool fits_in_place = old.end && fits(text, old, clause.length, style->width);
    if (fits_in_place)
        replace(text, old, text_string(&clause));
    else if (old.end)
        remove_item(text, code, old);
    if (!fits_in_place)
        append_clause(text, text_string(&clause), style);
    text_free(&condition);
    text_free(&clause);
}

static void stop_sharing(Text *text, const char *code, const char *name, const DirectiveStyle *style)
{
    for (TextRange list = {0}; (list = find_word(code, list.end, "shared", true)).end;) {
        const size_t start = list.start + strcspn(code + list.start, "(");
        const TextRange variable =
            start < list.end ? find_word(code, start + 1, name, style->is_fortran) : (TextRange){0};
        if (variable.end) {
            remove_item(text, code, memchr(code + start, ',', list.end - start) ? variable : list);
            return;
        }
    }
}

void edit_directive_text(Text *text, const Edit *edit)
{
    const DirectiveStyle style = style_of(&edit->file->code, text_string(text));
    char *code = code_of(text, &style);
    if (edit->kind == EDIT_SET_CLAUSE)
        set_clause(text, code, edit, &style);
    else if (edit->kind == EDIT_UNSHARE)
        stop_sharing(text, code, edit->name, &style);
    else
        text_truncate(text, 0);
    free(code);
}
