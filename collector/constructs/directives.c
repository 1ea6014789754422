#include "collector/constructs/directives.h"

#include <ctype.h>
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

/* Moves the text past the words that it reads. */
static unsigned read_kinds(const char **text)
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
    for (const char *start = *text;;) {
        size_t i = 0;
        while (i < COUNT_OF(words) && (!starts_with(*text, words[i].word) || (words[i].only_first && *text != start)))
            i++;
        if (i == COUNT_OF(words))
            return kinds;
        kinds |= words[i].kind;
        *text += strlen(words[i].word);
        if (words[i].ends_name)
            return kinds;
    }
}

/* The words outside brackets that follow the directive's name. */
static StringList read_clauses(Arena *arena, const char *text, size_t name_length)
{
    StringList clauses = {0};
    size_t nr_letters = 0;
    for (int depth = 0; *text;) {
        const size_t length = depth == 0 && nr_letters >= name_length ? name_length_at(text) : 0;
        if (length) {
            Text word = {0};
            squeeze(&word, text, length);
            PUSH_IN(arena, clauses, arena_string(arena, word.bytes, word.length));
            text_free(&word);
        }
        depth += (*text == '(') - (*text == ')');
        nr_letters += isalpha((unsigned char)*text) != 0;
        text += length ? length : 1;
    }
    return clauses;
}

bool has_clause(const Directive *directive, const char *name)
{
    EACH (clause, directive->clauses)
        if (strcmp(*clause, name) == 0)
            return true;
    return false;
}

bool clause_lists(const Directive *directive, const char *clause, const char *variable)
{
    const size_t length = strlen(variable);
    for (const char *list = directive ? directive->text : ""; (list = strstr(list, clause));) {
        list += strlen(clause);
        if (*list != '(')
            continue;
        list += list[strcspn(list, ":)")] == ':' ? strcspn(list, ":") : 0;
        for (; *list && *list != ')'; list += 1 + strcspn(list + 1, ",)"))
            if (strncasecmp(list + 1, variable, length) == 0 && strchr(",)", list[1 + length]))
                return true;
    }
    return false;
}

bool has_own_barrier(const Directive *directive)
{
    return directive->kinds == DIRECTIVE_BARRIER ||
           (directive->kinds & DIRECTIVES_OF_WORKSHARING && !(directive->kinds & DIRECTIVE_PARALLEL) &&
            !directive->has_nowait);
}

Directive parse_directive(Arena *arena, const char *text)
{
    Text squeezed = {0};
    squeeze(&squeezed, text, strlen(text));
    const char *words = arena_string(arena, text_string(&squeezed), squeezed.length), *name_end = words;
    Directive directive = {.kinds = read_kinds(&name_end), .text = words};
    directive.clauses = read_clauses(arena, text, (size_t)(name_end - words));
    directive.has_nowait = has_clause(&directive, "nowait");
    const char *schedule = has_clause(&directive, "schedule") ? strstr(words, "schedule(") : NULL;
    schedule = schedule ? schedule + strlen("schedule(") : "static";
    directive.schedule = schedule += schedule[strcspn(schedule, ":)")] == ':' ? strcspn(schedule, ":") + 1 : 0;
    directive.is_dispatched = has_clause(&directive, "ordered") || strstr(words, "(task,") ||
                              strstr(words, "(inscan,") || strstr(words, "(conditional:") ||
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

bool is_fortran_file(const char *name)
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
        (is_fortran_file(source->name) ? find_fortran_directives : find_c_directives)(arena, source);
    EACH (directive, directives) {
        directive->digest = digest_of(source, directive);
        directive->outer = directive > directives.items ? directive - 1 : NULL;
        while (directive->outer && directive->outer->end_line < directive->line)
            directive->outer = directive->outer->outer;
    }
    find_branches(arena, source, directives);
    return directives;
}

static int by_line(const void *a, const void *b)
{
    return ORDER(((const Directive *)a)->line, ((const Directive *)b)->line);
}

const Directive *last_directive_up_to(DirectiveList directives, int line)
{
    const size_t count = COUNT_UP_TO(directives, &(Directive){.line = line}, by_line);
    return count ? &directives.items[count - 1] : NULL;
}
