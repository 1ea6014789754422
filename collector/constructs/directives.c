#include "collector/constructs/directives.h"

#include <string.h>

#include "base/hash.h"

enum { DIGEST_LINES = 3 };

/* Blanks between a directive's words are optional in Fortran, so words are matched in a text without any. */
static void squeeze(Text *squeezed, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!strchr(" \t\n\\&", text[i]))
            text_add_char(squeezed, ascii_lower(text[i]));
}

static unsigned read_kinds(const char *text)
{
    /* Longer words come before their prefixes. After a word that ends the name, only clauses follow. */
    static const struct {
        const char *word;
        unsigned kind;
        bool ends_name, only_first;
    } words[] = {
        {"target", 0, false, true},
        {"teams", DIRECTIVE_TEAMS, false, false},
        {"distribute", 0, false, false},
        {"parallel", DIRECTIVE_PARALLEL, false, false},
        {"master", DIRECTIVE_MASTER, false, false},
        {"masked", DIRECTIVE_MASTER, false, false},
        {"for", DIRECTIVE_LOOP, true, false},
        {"do", DIRECTIVE_LOOP, true, false},
        {"loop", DIRECTIVE_LOOP, true, false},
        {"workshare", DIRECTIVE_LOOP, true, false},
        {"sections", DIRECTIVE_SECTIONS, true, false},
        {"single", DIRECTIVE_SINGLE, true, true},
        {"barrier", DIRECTIVE_BARRIER, true, true},
        {"critical", DIRECTIVE_CRITICAL, true, true},
        {"atomic", DIRECTIVE_ATOMIC, true, true},
        {"ordered", DIRECTIVE_ORDERED, true, true},
        {"taskloop", DIRECTIVE_TASKLOOP, true, false},
        {"taskwait", DIRECTIVE_TASKWAIT, true, true},
        {"taskgroup", DIRECTIVE_TASKGROUP, true, true},
        {"taskyield", 0, true, true},
        {"task", DIRECTIVE_TASK, true, true},
    };
    unsigned kinds = 0;
    for (const char *at = text;;) {
        size_t i = 0;
        while (i < COUNT_OF(words) && (!starts_with(at, words[i].word) || (words[i].only_first && at != text)))
            i++;
        if (i == COUNT_OF(words) || words[i].ends_name)
            return kinds | (i < COUNT_OF(words) ? words[i].kind : 0);
        kinds |= words[i].kind;
        at += strlen(words[i].word);
    }
}

static bool has_clause(const char *squeezed, const char *clause)
{
    for (int depth = 0; *squeezed; squeezed++) {
        if (depth == 0 && starts_with(squeezed, clause))
            return true;
        depth += (*squeezed == '(') - (*squeezed == ')');
    }
    return false;
}

Directive parse_directive(Arena *arena, const char *text)
{
    Text squeezed = {0};
    squeeze(&squeezed, text, strlen(text));
    const char *words = text_string(&squeezed);
    Directive directive = {.kinds = read_kinds(words), .has_nowait = has_clause(words, "nowait")};
    const char *schedule = strstr(words, "schedule(");
    schedule = schedule ? schedule + strlen("schedule(") : "static";
    schedule += schedule[strcspn(schedule, ":)")] == ':' ? strcspn(schedule, ":") + 1 : 0;
    directive.is_dispatched = has_clause(words, "ordered") || strstr(words, "(task,") || strstr(words, "(inscan,") ||
                              strstr(words, "(conditional:") ||
                              (!starts_with(schedule, "static") && !starts_with(schedule, "auto"));
    if (directive.kinds == DIRECTIVE_ORDERED && strstr(words, "(source"))
        directive.kinds = 0; /* nothing waits there */
    if (starts_with(words, "critical(")) {
        const char *name = strchr(text, '(') + 1;
        name += strspn(name, " \t");
        directive.name = arena_string(arena, name, strcspn(name, " \t)"));
    }
    text_free(&squeezed);
    return directive;
}

bool is_standalone(const Directive *directive, const char *text)
{
    return directive->kinds & (DIRECTIVE_BARRIER | DIRECTIVE_TASKWAIT) ||
           (directive->kinds & DIRECTIVE_ORDERED && (strcasestr(text, "depend") || strcasestr(text, "doacross")));
}

/* Lines without a letter, and further directives, would tell little apart. */
static uint64_t digest_of(const Source *source, const Directive *directive)
{
    uint64_t digest = hash_string(directive->kinds, directive->name);
    int taken = 0;
    for (int line = directive->last_line + 1; line <= directive->end_line && taken < DIGEST_LINES; line++) {
        const Span span = source_line(source, (size_t)line);
        Text squeezed = {0};
        squeeze(&squeezed, source->text + span.start, span.end - span.start);
        const char *code = text_string(&squeezed),
                   *comment = strstr(code, "//") ? strstr(code, "//") : strstr(code, "/*");
        text_truncate(&squeezed, comment ? (size_t)(comment - code) : squeezed.length);
        if (!strchr("#!", code[0]) && strpbrk(code, "abcdefghijklmnopqrstuvwxyz")) {
            digest = hash_string(digest, code);
            taken++;
        }
        text_free(&squeezed);
    }
    return digest;
}

static bool is_fortran(const char *name)
{
    static const char *const extensions[] = {".f",   ".for", ".ftn", ".fpp", ".f77", ".f90",
                                             ".f95", ".f03", ".f08", ".f18", ".fypp"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (ends_with_ignoring_case(name, extensions[i]))
            return true;
    return false;
}

DirectiveList find_directives(Arena *arena, const Source *source)
{
    const DirectiveList directives =
        (is_fortran(source->name) ? find_fortran_directives : find_c_directives)(arena, source);
    EACH (directive, directives)
        directive->digest = digest_of(source, directive);
    return directives;
}
