/* Finds the branch of #if that each directive stands in. Which one was compiled, only the binary can tell for sure. */
#include <string.h>

#include "collector/constructs/directives.h"

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t");
}

static bool is_just(const char *condition, const char *word)
{
    return starts_with(condition, word) && strchr("\n/", *skip_spaces(condition + strlen(word)));
}

/* Takes the line after its "#". A macro that a conditional asks for is taken to be absent, unless it is OpenMP's. */
static Branch read_condition(const char *line)
{
    const size_t keyword_length = strspn(line, "abcdefghijklmnopqrstuvwxyz");
    const char *condition = skip_spaces(line + keyword_length),
               *openmp = memmem(condition, strcspn(condition, "\n"), "_OPENMP", strlen("_OPENMP"));
    const bool is_negated = starts_with(line, "ifndef") || *condition == '!';
    const bool is_present = is_just(condition, "1") || openmp;
    return (Branch){.is_never_taken = is_just(condition, "0") || (is_negated && is_just(condition, "_OPENMP")),
                    .is_usual = starts_with(line, "else") || is_negated != is_present};
}

static Branch *open_branch(Arena *arena, const char *text, int line, const Branch *outer, Branch *previous)
{
    Branch *branch = ARENA_NEW(arena, Branch);
    *branch = read_condition(text);
    branch->outer = outer;
    branch->first = previous ? previous->first : branch;
    branch->line = line;
    branch->end_line = branch->end_of_conditional = INT32_MAX;
    branch->is_usual &= !previous || !(previous->is_usual || previous->first->is_usual);
    return branch;
}

void find_branches(Arena *arena, const Source *source, DirectiveList directives)
{
    VECTOR(Branch *) open = {0};
    size_t next = 0;
    for (int line = 1; directives.count && line <= (int)source->line_starts.count; line++) {
        for (; next < directives.count && directives.items[next].line <= line; next++)
            directives.items[next].branch = open.count ? LAST(open) : NULL;
        const char *text = skip_spaces(source->text + source_line(source, (size_t)line).start);
        if (*text != '#')
            continue;
        text = skip_spaces(text + 1);
        if (starts_with(text, "if")) {
            PUSH(open, open_branch(arena, text, line, open.count ? LAST(open) : NULL, NULL));
        } else if (open.count && starts_with(text, "el")) {
            LAST(open)->end_line = line;
            LAST(open) = open_branch(arena, text, line, LAST(open)->outer, LAST(open));
        } else if (open.count && starts_with(text, "endif")) {
            LAST(open)->end_line = LAST(open)->first->end_of_conditional = line;
            open.count--;
        }
    }
    RELEASE(open);
}
