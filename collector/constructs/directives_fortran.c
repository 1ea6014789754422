/* Finds "!$omp" in free and fixed form. A construct ends at its end directive, or with its do loop. */
#include <ctype.h>
#include <string.h>

#include "collector/constructs/directives.h"

typedef struct {
    const Source *source;
    Arena *arena;
    DirectiveList directives;
    VECTOR(size_t) open; /* directives whose end directive may still come */
} Scanner;

static const char *line_text(const Scanner *scanner, int line)
{
    return scanner->source->text + source_line(scanner->source, (size_t)line).start;
}

/* The text after the sentinel, or NULL. */
static const char *after_sentinel(const char *line)
{
    const char *start = strchr("cC*", *line) && *line ? line : line + strspn(line, " \t");
    return *start && (start == line || *start == '!') && strchr("!cC*", *start) &&
                   strncasecmp(start + 1, "$omp", 4) == 0
               ? start + 5
               : NULL;
}

/* Joins a directive with its continuations, and gives its last line. */
static int read_directive(const Scanner *scanner, int line, Text *text)
{
    for (;; line++) {
        const char *part = after_sentinel(line_text(scanner, line)),
                   *next = after_sentinel(line_text(scanner, line + 1));
        if (!part)
            return line;
        part += text->length && *part && !strchr(" \t\n", *part); /* the mark of a continuation */
        text_add_char(text, ' ');
        const size_t length = strcspn(part, "!\n");
        text_add_bytes(text, part, length);
        if (!next || (!memchr(part + 1, '&', length ? length - 1 : 0) && strchr(" \t\n0", *next)))
            return line;
    }
}

static bool starts_with_keyword(const char *code, const char *keyword)
{
    return strncasecmp(code, keyword, strlen(keyword)) == 0 && !isalpha((unsigned char)code[strlen(keyword)]) &&
           code[strlen(keyword)] != '_';
}

/* The line of the "end do", or of the labelled statement, that ends the loop after the given line. */
static int end_of_loop(const Scanner *scanner, int line)
{
    enum { LONGEST_LOOP = 20000 };
    VECTOR(long) labels = {0};
    int end = line + 1;
    for (int at = line + 1; at <= (int)scanner->source->line_starts.count && at < line + LONGEST_LOOP; at++) {
        const char *code = line_text(scanner, at);
        code += strspn(code, " \t");
        const long label = isdigit((unsigned char)*code) ? strtol(code, NULL, 10) : 0;
        code += strspn(code, "0123456789 \t");
        const char *after_name = code + strcspn(code, ":(=! \n");
        after_name += strspn(after_name, " \t");
        code = *after_name == ':' ? after_name + 1 + strspn(after_name + 1, " \t") : code;
        const size_t before = labels.count;
        if (starts_with_keyword(code, "do")) {
            const char *rest = code + 2 + strspn(code + 2, " \t");
            PUSH(labels, isdigit((unsigned char)*rest) ? strtol(rest, NULL, 10) : 0);
        } else if (label && before && LAST(labels) == label) {
            while (labels.count && LAST(labels) == label)
                labels.count--;
        } else if (before && (starts_with_keyword(code, "enddo") || starts_with_keyword(code, "end do"))) {
            labels.count--;
        }
        if (before && !labels.count) {
            end = at;
            break;
        }
    }
    RELEASE(labels);
    return end;
}

static bool has_only_comments(const Scanner *scanner, int first, int last)
{
    for (int line = first; line <= last; line++) {
        const char *text = line_text(scanner, line);
        if (after_sentinel(text) || (!strchr("!\n#", text[strspn(text, " \t")]) &&
                                     !(strchr("cC*", text[0]) && !isalpha((unsigned char)text[1]))))
            return false;
    }
    return true;
}

static void close_directive(Scanner *scanner, const Directive *end, int line, int last_line)
{
    size_t depth = scanner->open.count;
    while (depth > 0 && scanner->directives.items[scanner->open.items[depth - 1]].kinds != end->kinds)
        depth--;
    if (depth == 0)
        return;
    scanner->open.count = depth - 1;
    Directive *closed = &scanner->directives.items[scanner->open.items[depth - 1]];
    closed->end_line = last_line;
    closed->has_end_directive = true;
    closed->has_nowait |= end->has_nowait;
    EACH (clause, end->clauses)
        PUSH_IN(scanner->arena, closed->clauses, *clause);
    for (Directive *inner = closed + 1; closed->kinds & DIRECTIVE_PARALLEL && inner <= &LAST(scanner->directives);
         inner++)
        inner->ends_block |= has_only_comments(scanner, inner->end_line + 1, line - 1);
}

static void add_directive(Scanner *scanner, const char *text, int line, int last_line)
{
    text += strspn(text, " \t");
    const bool is_end = strncasecmp(text, "end", 3) == 0;
    Directive directive = parse_directive(scanner->arena, text + (is_end ? 3 : 0));
    if (!directive.kinds)
        return;
    if (is_end) {
        close_directive(scanner, &directive, line, last_line);
        return;
    }
    directive.line = line;
    directive.last_line = directive.end_line = last_line;
    if (!is_standalone(&directive, text)) {
        directive.end_line =
            directive.kinds & (DIRECTIVE_LOOP | DIRECTIVE_TASKLOOP) ? end_of_loop(scanner, last_line) : last_line + 1;
        PUSH(scanner->open, scanner->directives.count);
    }
    PUSH_IN(scanner->arena, scanner->directives, directive);
}

DirectiveList find_fortran_directives(Arena *arena, const Source *source)
{
    enum { MOST_DIRECTIVES = 20000 };
    Scanner scanner = {.source = source, .arena = arena};
    for (int line = 1; line <= (int)source->line_starts.count && scanner.directives.count < MOST_DIRECTIVES; line++) {
        if (!after_sentinel(line_text(&scanner, line)))
            continue;
        Text text = {0};
        const int last_line = read_directive(&scanner, line, &text);
        add_directive(&scanner, text_string(&text), line, last_line);
        text_free(&text);
        line = last_line;
    }
    RELEASE(scanner.open);
    return scanner.directives;
}
