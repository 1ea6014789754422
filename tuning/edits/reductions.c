#include "tuning/edits/reductions.h"

#include <string.h>

#include "collector/constructs/tokens.h"

typedef struct {
    const Directive *guard;
    CodeTokens target;   /* a variable, or an element of an array */
    const char *reducer; /* as in the clause; NULL if the statement is no reduction */
    size_t nr_mentions;  /* of the variable, by the statement's form */
    bool is_chosen;
} Update;

typedef VECTOR(Update) UpdateList;

#define BELOW_PRODUCT "<< >> < > <= >= == != /= & | ^ && || ? , .and. .or. .eqv. .neqv."

static bool take_same(CodeTokens *tokens, CodeTokens wanted)
{
    CodeTokens rest = *tokens;
    const bool is_there = same_tokens(take_variable(&rest), wanted);
    *tokens = is_there ? rest : *tokens;
    return is_there;
}

/* As in max(x, v) or std::min(v, x). */
static const char *read_extreme(CodeTokens target, CodeTokens value)
{
    if (take_token(&value, "std") && !take_token(&value, "::"))
        return NULL;
    const char *reducer = take_token(&value, "max fmax fmaxf MAX amax1 dmax1 max0")   ? "max"
                          : take_token(&value, "min fmin fminf MIN amin1 dmin1 min0") ? "min"
                                                                                      : NULL;
    CodeTokens arguments = take_bracket(&value);
    const CodeTokens first = take_until(&arguments, ",");
    return is_empty(value) && (same_tokens(first, target) || same_tokens(arguments, target)) ? reducer : NULL;
}

/* The value of "target = value". The rest of it must not bind more loosely than the operator. */
static const char *read_value(CodeTokens target, CodeTokens value)
{
    if (take_same(&value, target)) {
        const CodeToken *sign = value.first;
        if (take_token(&value, "+ -"))
            return find_outside_brackets(value, BELOW_PRODUCT) ? NULL : "+";
        if (take_token(&value, "* & | ^ .and. .or."))
            return find_outside_brackets(value, "+ - / % * " BELOW_PRODUCT) ? NULL : sign->text;
        return NULL;
    }
    for (CodeTokens rest = value; !is_empty(rest) && !find_outside_brackets(value, BELOW_PRODUCT);) {
        take_until(&rest, "+");
        if (same_tokens(rest, target))
            return "+";
    }
    return read_extreme(target, value);
}

/* As in: if (v > x) x = v */
static Update read_comparison(CodeTokens statement)
{
    static const char GREATER[] = "> >= .gt. .ge.", COMPARISONS[] = "> >= .gt. .ge. < <= .lt. .le.";
    CodeTokens right = take_bracket(&statement);
    const CodeToken *sign = find_outside_brackets(right, COMPARISONS);
    const CodeTokens left = take_until(&right, COMPARISONS);
    CodeTokens value = bare(statement);
    const CodeTokens target = take_variable(&value);
    const bool is_on_right = same_tokens(right, target);
    if (!sign || !take_token(&value, "=") || !same_tokens(value, is_on_right ? left : right) ||
        !(is_on_right || same_tokens(left, target)))
        return (Update){0};
    return (Update){NULL, target, token_is(sign, GREATER) == is_on_right ? "max" : "min", .nr_mentions = 2};
}

static Update read_update(CodeTokens statement)
{
    static const char *const signs[][2] = {{"+= -=", "+"}, {"*=", "*"}, {"&=", "&"}, {"|=", "|"}, {"^=", "^"}};
    if (take_token(&statement, "if"))
        return read_comparison(statement);
    const bool has_prefix = take_token(&statement, "++ --");
    Update update = {.target = take_variable(&statement), .nr_mentions = 1};
    if ((has_prefix || take_token(&statement, "++ --")) && is_empty(statement)) {
        update.reducer = "+";
    } else if (take_token(&statement, "=")) {
        update.reducer = read_value(update.target, statement);
        update.nr_mentions = 2;
    }
    for (size_t i = 0; i < COUNT_OF(signs) && update.nr_mentions == 1; i++)
        if (take_token(&statement, signs[i][0]))
            update.reducer = signs[i][1];
    /* Another assignment within it may need the lock. */
    for (const CodeToken *token = update.target.first; token < statement.end; token++)
        if (token_is(token, ASSIGNMENTS) && token != update.target.end)
            update.reducer = NULL;
    return is_empty(update.target) || find_outside_brackets(statement, ",") ? (Update){0} : update;
}

/* Adds none unless all of its statements are updates. */
static void read_guard(Interner *interner, const Source *source, const Directive *guard, UpdateList *updates)
{
    const size_t nr_earlier = updates->count;
    for (CodeTokens code = bare(read_tokens(interner, source, guard->last_line + 1, guard->end_line));
         !is_empty(code);) {
        Update update = read_update(take_until(&code, ";"));
        update.guard = guard;
        PUSH_IN(&interner->arena, *updates, update);
        if (!update.reducer) {
            updates->count = nr_earlier;
            return;
        }
    }
}

static const char *name_of(const Update *update)
{
    return update->target.first->text;
}

static void choose(UpdateList updates, const Directive *guard)
{
    EACH (update, updates) {
        if (update->guard != guard || update->is_chosen)
            continue;
        update->is_chosen = true;
        EACH (other, updates)
            if (name_of(other) == name_of(update))
                choose(updates, other->guard);
    }
}

/* Whether a clause other than shared names it. The directive's text is in lower case. */
static bool is_in_clause(const Directive *directive, const char *name)
{
    const char *text = directive->text, *shared_end = text;
    for (const char *at = text + 1; *at; at++) {
        shared_end = starts_with(at, "shared(") ? at + strcspn(at, ")") : shared_end;
        if (at > shared_end && strchr("(,:", at[-1]) && strncasecmp(at, name, strlen(name)) == 0 &&
            strchr("),[(", at[strlen(name)]))
            return true;
    }
    return false;
}

static bool is_only_updated(CodeTokens region, UpdateList updates, const Update *update)
{
    size_t nr_mentions = 0;
    EACH (other, updates)
        if (name_of(other) == name_of(update) && strcmp(other->reducer, update->reducer) == 0)
            nr_mentions += other->nr_mentions;
    return nr_mentions == count_mentions(region, name_of(update));
}

/* NULL if a task lies between them or the team is nested, since then the clause would not cover the update. */
static const Directive *team_around(const Directive *guard)
{
    const Directive *team = NULL;
    for (const Directive *outer = guard->outer; outer; outer = outer->outer) {
        if (team || outer->kinds & (DIRECTIVE_TASK | DIRECTIVE_TASKLOOP | DIRECTIVE_TEAMS))
            return NULL;
        team = outer->kinds & DIRECTIVE_PARALLEL ? outer : NULL;
    }
    return team;
}

static void add_edits(Interner *interner, const EditedFile *file, const Update *update, EditList *edits)
{
    const Directive *team = team_around(update->guard);
    const Span name = update->target.first->span;
    const char *written = intern_bytes(interner, name.source->text + name.start, name.end - name.start);
    const Edit three[] = {{file, update->guard, EDIT_REMOVE, NULL, NULL},
                          {file, team, EDIT_UNSHARE, name_of(update), NULL},
                          {file, team, EDIT_SET_CLAUSE, intern(interner, "reduction"),
                           intern_format(interner, "%s:%s", update->reducer, written)}};
    for (size_t i = 0; i < COUNT_OF(three); i++)
        PUSH_IN(&interner->arena, *edits, three[i]);
}

const char *plan_reduction(Interner *interner, const EditedFile *file, const Directive *guard, EditList *edits)
{
    const unsigned GUARDS = DIRECTIVE_CRITICAL | DIRECTIVE_ATOMIC;
    const Source *source = file->code.source;
    if (!(guard->kinds & GUARDS))
        return "there is no critical or atomic directive";
    const Directive *team = team_around(guard), *end = team;
    if (!team)
        return "it stands in a task, in a nested team, or in another function than its parallel region";
    UpdateList updates = {0};
    for (; end <= &LAST(file->code.directives) && governs(team, end->line); end++)
        if (end->kinds & GUARDS && team_around(end) == team)
            read_guard(interner, source, end, &updates);
    choose(updates, guard);
    const CodeTokens region = read_tokens(interner, source, team->last_line + 1, team->end_line);
    const size_t nr_earlier = edits->count;
    EACH (update, updates) {
        bool is_free = !update->is_chosen || is_only_updated(region, updates, update);
        for (const Directive *inner = team; update->is_chosen && inner < end; inner++)
            is_free &= inner->kinds & GUARDS || !is_in_clause(inner, name_of(update));
        if (!is_free)
            return intern_format(interner, "the parallel region also uses %s in another way", name_of(update));
        if (update->is_chosen)
            add_edits(interner, file, update, edits);
    }
    return edits->count > nr_earlier ? NULL : "what it guards is not plainly a sum, a product, a maximum or the like";
}
