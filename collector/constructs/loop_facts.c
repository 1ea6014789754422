#include "collector/constructs/loop_facts.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "collector/constructs/counted_loops.h"
#include "collector/constructs/source_words.h"

enum { FARTHEST_CARRIED = 500 }; /* in lines, from an assignment to the loop that uses it */

/* The code that one team runs around a loop: its parallel region, or for an orphaned loop its function. */
typedef struct {
    Interner *interner;
    const SourceFile *file;
    const Directive *region; /* or NULL */
    int first, last;
} TeamCode;

static TeamCode surroundings_of(Interner *interner, const SourceFile *file, const Directive *directive)
{
    const int line = directive->line, end_line = directive->end_line;
    for (const Directive *outer = directive; outer; outer = outer->outer)
        if (outer->kinds & DIRECTIVE_PARALLEL && governs(outer, line))
            return (TeamCode){interner, file, outer, outer->line, outer->end_line};
    return (TeamCode){interner, file, NULL, start_of_function(file->source, line),
                      end_of_function(file->source, end_line)};
}

static bool is_static_loop(const Directive *directive)
{
    return directive->kinds == DIRECTIVE_LOOP && starts_with(directive->schedule, "static");
}

/* The next static loop in one direction that is reached without a barrier, or NULL. It goes round a repeated block. */
static const Directive *unparted_loop(const TeamCode *around, const Directive *loop, int step)
{
    const DirectiveList all = around->file->directives;
    const Directive *before = around->region ? around->region : last_directive_up_to(all, around->first - 1);
    const Directive *first = before ? before + 1 : all.items, *last = last_directive_up_to(all, around->last);
    first = first < loop ? first : loop;
    last = last && last > loop ? last : loop;
    for (const Directive *at = loop;;) {
        const bool wraps = at == (step > 0 ? last : first);
        if ((wraps && last->ends_block) || (step > 0 && has_own_barrier(at)))
            return NULL;
        at = wraps ? (step > 0 ? first : last) : at + step;
        if (at == loop || (step < 0 && has_own_barrier(at)))
            return NULL;
        if (is_static_loop(at) && at->end_line != loop->end_line)
            return at;
    }
}

static SplitPartners partners_within(const TeamCode *around, const Directive *loop)
{
    if (!is_static_loop(loop))
        return (SplitPartners){0};
    bool may_leave_function = loop->has_nowait && !around->region;
    for (const Directive *later = loop;
         may_leave_function && later <= &LAST(around->file->directives) && later->line <= around->last; later++)
        may_leave_function &= !has_own_barrier(later);
    return (SplitPartners){unparted_loop(around, loop, -1), unparted_loop(around, loop, 1), may_leave_function};
}

SplitPartners find_split_partners(Interner *interner, const SourceFile *file, const Directive *loop)
{
    const TeamCode around = surroundings_of(interner, file, loop);
    return partners_within(&around, loop);
}

static bool names_a_thread(const char *name)
{
    static const char *const parts[] = {"thread_num", "threadnum", "thread_id", "threadid"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return strcmp(name, "tid") == 0;
}

static bool has_marked(const Map *marked, SourceWords words)
{
    EACH (word, words)
        if (names_a_thread(word->name) || map_get(marked, key_of(word->name), 0))
            return true;
    return false;
}

static void mark(Map *marked, const char *name)
{
    map_put(marked, key_of(name), 0, marked);
}

/* Threadprivate variables, and the macros and functions that stand for the thread's number. */
static void find_thread_names(Interner *interner, SourceFile *file)
{
    SourceWords words = {0};
    const char *last_function = NULL;
    for (int line = 1; line <= (int)file->source->line_starts.count; line++) {
        read_words(interner, file->source, line, &words);
        const bool has_thread = has_marked(&file->thread_names, words);
        bool is_private = false;
        EACH (word, words) {
            if (is_private)
                mark(&file->thread_names, word->name);
            is_private |= strcmp(word->name, "threadprivate") == 0;
            if (has_thread && strcmp(word->name, "define") == 0 && word < &LAST(words))
                mark(&file->thread_names, word[1].name);
            if (has_thread && strcmp(word->name, "return") == 0 && last_function)
                mark(&file->thread_names, last_function);
            if (word->is_called && word > words.items && !word[-1].is_assigned && !word[-1].is_called &&
                !names_a_thread(word->name))
                last_function = word->name;
        }
    }
    for (int line = 1; line <= (int)file->source->line_starts.count; line++) {
        read_words(interner, file->source, line, &words);
        if (has_marked(&file->thread_names, words))
            PUSH(file->thread_lines, line);
    }
    file->knows_thread_names = true;
    RELEASE(words);
}

static int by_number(const void *a, const void *b)
{
    return ORDER(*(const int *)a, *(const int *)b);
}

static int first_line_that_matters(const TeamCode *around, const Directive *loop)
{
    const SourceFile *file = around->file;
    const int before =
        (loop->line - around->first > FARTHEST_CARRIED ? loop->line - FARTHEST_CARRIED : around->first) - 1;
    const size_t next = COUNT_UP_TO(file->thread_lines, &before, by_number);
    return next < file->thread_lines.count && file->thread_lines.items[next] < loop->line
               ? file->thread_lines.items[next]
               : loop->line;
}

/* Whatever is assigned on a line with the thread's number carries it on, until a loop counts with that name anew. */
static bool depends_on_thread(const TeamCode *around, const Directive *loop)
{
    Map carriers = {0};
    SourceWords words = {0};
    bool depends = false;
    const char *counter = NULL;
    for (int line = first_line_that_matters(around, loop); line <= loop->end_line && !depends; line++) {
        read_words(around->interner, around->file->source, line, &words);
        const bool is_inside = line > loop->last_line;
        bool has_thread = has_marked(&around->file->thread_names, words);
        EACH (word, words) {
            counter = !counter && is_inside && word->is_assigned ? word->name : counter;
            has_thread |= word->name != counter && map_get(&carriers, key_of(word->name), 0);
            depends |= is_inside && word->is_assigned &&
                       (clause_lists(loop, "firstprivate", word->name) ||
                        clause_lists(around->region, "firstprivate", word->name));
        }
        depends |= is_inside && has_thread;
        EACH (word, words)
            if (has_thread && word->is_assigned)
                mark(&carriers, word->name);
    }
    RELEASE(words);
    map_free(&carriers);
    return depends;
}

/* NaN unless they are just a whole number. */
static double literal_of(CodeTokens tokens)
{
    const double sign = take_token(&tokens, "-") ? -1 : 1;
    double number = 0;
    const char *rest = tokens.end - tokens.first == 1 ? scan_number(tokens.first->text, &number) : NULL;
    return rest && !*rest && number < INT32_MAX ? sign * number : NAN;
}

int64_t iterations_in_source(Interner *interner, const Construct *construct)
{
    const Directive *directive = construct->directive;
    if (!directive || !(directive->kinds & DIRECTIVE_LOOP) || directive->kinds & DIRECTIVE_TEAMS ||
        directive->is_opaque || has_clause(directive, "collapse"))
        return 0;
    const Source *source = construct->source_file->source;
    const int line = directive->last_line + 1;
    if (line > (int)source->line_starts.count)
        return 0;
    const CountedLoop loop = read_loop(source, read_tokens(interner, source, line, line));
    if (!loop.counter || loop.counts_down || !is_empty(loop.step))
        return 0;
    const double count = literal_of(loop.last) - literal_of(loop.first) + loop.includes_last;
    return count > 0 ? (int64_t)count : 0;
}

LoopFacts read_loop_facts(Interner *interner, const Construct *construct)
{
    SourceFile *file = construct->source_file;
    const Directive *directive = construct->directive;
    if (!file->knows_thread_names)
        find_thread_names(interner, file);
    const TeamCode around = surroundings_of(interner, file, directive);
    LoopFacts facts = {.depends_on_thread = depends_on_thread(&around, directive)};
    for (const Directive *loop = directive;
         loop <= &LAST(file->directives) && governs(directive, loop->line) && !facts.shares_split; loop++) {
        const SplitPartners partners = partners_within(&around, loop);
        const Directive *partner = partners.after ? partners.after : partners.before;
        facts.shares_split = partner || partners.may_be_elsewhere;
        facts.partner_line = partner ? partner->line : 0;
    }
    return facts;
}
