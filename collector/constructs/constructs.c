#include "collector/constructs/constructs.h"

#include <string.h>
#include <sys/stat.h>

#include "collector/constructs/source_words.h"

/* How far from its directive a call's line may be: if the runtime tells what kind it is, and if not. */
enum { FARTHEST_LINES = 40, NEARBY_LINES = 3 };

const char *const schedule_names[NR_SCHEDULES] = {NULL, "static", "dynamic", "guided", "auto"};

static const struct {
    const char *name;
    unsigned directive;
} kinds[NR_ROW_KINDS] = {
    [ROW_PARALLEL] = {"parallel", DIRECTIVE_PARALLEL},
    [ROW_TEAMS] = {"teams", DIRECTIVE_TEAMS},
    [ROW_INTERVAL] = {"barrier", DIRECTIVE_BARRIER},
    [ROW_LOOP] = {"for", DIRECTIVE_LOOP},
    [ROW_SECTIONS] = {"sections", DIRECTIVE_SECTIONS},
    [ROW_SINGLE] = {"single", DIRECTIVE_SINGLE},
    [ROW_MASTER] = {"master", DIRECTIVE_MASTER},
    [ROW_CRITICAL] = {"critical", DIRECTIVE_CRITICAL},
    [ROW_LOCK] = {"lock", 0},
    [ROW_ATOMIC] = {"atomic", DIRECTIVE_ATOMIC},
    [ROW_ORDERED] = {"ordered", DIRECTIVE_ORDERED},
    [ROW_TASK] = {"task", DIRECTIVE_TASK},
    [ROW_TASKLOOP] = {"taskloop", DIRECTIVE_TASKLOOP},
    [ROW_TASKWAIT] = {"taskwait", DIRECTIVE_TASKWAIT},
    [ROW_TASKGROUP] = {"taskgroup", DIRECTIVE_TASKGROUP},
    [ROW_WAIT] = {"wait", 0},
    [ROW_SERIAL] = {"serial", 0},
};

SourceFile *source_file_at(Constructs *constructs, const char *path)
{
    SourceFile *file = map_get(&constructs->source_files, key_of(path), 0);
    if (file)
        return file;
    file = ARENA_NEW(&constructs->arena, SourceFile);
    map_put(&constructs->source_files, key_of(path), 0, file);
    struct stat status;
    if (stat(path, &status) == 0 && (file->source = source_read_regular(&constructs->arena, path))) {
        file->directives = find_directives(&constructs->arena, file->source);
        file->modified = nanoseconds_of(status.st_mtim);
    }
    return file;
}

/* For a combined loop, gcc may give the line of the loop statement. */
static const Directive *directive_of_entry(const SourceFile *file, unsigned wanted, int line)
{
    for (const Directive *at = last_directive_up_to(file->directives, line); at; at = at->outer)
        if (at->kinds & wanted && line <= at->last_line + 1)
            return at;
    return NULL;
}

void constructs_check_source(Constructs *constructs, const CodeLocation *entry)
{
    if (!entry->places.count)
        return;
    SourceFile *file = source_file_at(constructs, entry->places.items[0].file);
    const int line = entry->places.items[0].line;
    const Directive *directive =
        directive_of_entry(file, DIRECTIVE_PARALLEL | DIRECTIVE_TEAMS | DIRECTIVE_TASK | DIRECTIVE_TASKLOOP, line);
    if (file->modified > entry->module_time && (!directive || line > directive->last_line))
        *file = (SourceFile){0};
}

typedef struct {
    unsigned wanted;
    bool needs_barrier;
    bool needs_dispatch, needs_no_dispatch; /* gcc calls the runtime for some loops, and only for those */
    const Construct *region;
    const CodeLocation *code;
    Schedule schedule;
} DirectiveSearch;

/* A branch without code was dropped if another of its conditional has some, or if it holds the directive's statement.
 */
static bool was_dropped(const Directive *directive, const CodeLocation *code, const char *file)
{
    for (const Branch *branch = directive->branch; branch; branch = branch->outer) {
        const bool holds_statement =
            directive->last_line < directive->end_line && directive->end_line < branch->end_line;
        if (branch->is_never_taken ||
            (!has_code_in_lines(code, file, branch->line, branch->end_line) &&
             has_code_in_lines(code, file, holds_statement ? 1 : branch->first->line,
                               holds_statement ? INT32_MAX : branch->first->end_of_conditional)))
            return true;
    }
    return false;
}

static bool fits(const Directive *directive, const char *file, DirectiveSearch search)
{
    const bool is_plain_loop = directive->kinds & DIRECTIVE_LOOP && !directive->is_opaque;
    return directive->kinds & search.wanted && (!search.needs_barrier || has_own_barrier(directive)) &&
           !(is_plain_loop && (directive->is_dispatched ? search.needs_no_dispatch : search.needs_dispatch)) &&
           !was_dropped(directive, search.code, file);
}

/* Decides between directives that stand before one statement, in the branches of a conditional. */
static int plausibility(const Directive *directive, Schedule schedule)
{
    const bool agrees = schedule && starts_with(directive->schedule, schedule_names[schedule]);
    return 4 * agrees + 2 * starts_with(directive->schedule, "runtime") * (schedule != SCHEDULE_UNKNOWN) +
           (!directive->branch || directive->branch->is_usual);
}

static bool are_alternatives(const Directive *a, const Directive *b)
{
    return a->branch && b->branch && a->branch != b->branch && a->branch->first == b->branch->first &&
           a->end_line == b->end_line;
}

/* The innermost fitting directive whose code holds the place. */
static const Directive *directive_around(Constructs *constructs, SourcePlace place, DirectiveSearch search)
{
    const Directive *found = NULL;
    const DirectiveList directives = source_file_at(constructs, place.file)->directives;
    for (const Directive *at = last_directive_up_to(directives, place.line); at; at = at->outer)
        if (governs(at, place.line) && fits(at, place.file, search) &&
            (!found || (are_alternatives(found, at) &&
                        plausibility(at, search.schedule) >= plausibility(found, search.schedule))))
            found = at;
    return found;
}

/* The first of the places that has a fitting directive around it. */
static const Directive *first_around(Constructs *constructs, PlaceList places, DirectiveSearch search,
                                     SourcePlace *found)
{
    EACH (place, places) {
        const Directive *directive = directive_around(constructs, *place, search);
        if (directive) {
            *found = *place;
            return directive;
        }
    }
    return NULL;
}

/* The directive around most of the places. */
static const Directive *most_around(Constructs *constructs, PlaceList places, DirectiveSearch search,
                                    SourcePlace *found)
{
    const Directive *best = NULL;
    size_t most = 0;
    EACH (place, places) {
        const Directive *directive = directive_around(constructs, *place, search);
        size_t votes = 0;
        EACH (other, places)
            votes += directive && directive_around(constructs, *other, search) == directive;
        if (votes > most) {
            most = votes;
            best = directive;
            *found = *place;
        }
    }
    return best;
}

/* The last resort: by distance, within the parallel region if the line is in one. */
static const Directive *nearest_directive(Constructs *constructs, SourcePlace place, DirectiveSearch search,
                                          int farthest)
{
    const SourceFile *file = source_file_at(constructs, place.file);
    const Construct *region = search.region;
    const bool is_bounded =
        region && region->source_file == file && region->directive && governs(region->directive, place.line);
    const Directive *best = NULL;
    EACH (directive, file->directives) {
        const int gap =
            place.line > directive->end_line ? place.line - directive->end_line : directive->line - place.line;
        if (gap <= farthest && fits(directive, place.file, search) &&
            (!is_bounded || governs(region->directive, directive->line))) {
            farthest = gap - 1;
            best = directive;
        }
    }
    return best;
}

static Construct *find_or_add(Constructs *constructs, const Construct *draft, uint64_t first, uint64_t second)
{
    Construct *construct = map_get(&constructs->by_key, first, second);
    if (!construct) {
        construct = arena_copy(&constructs->arena, draft, sizeof *draft);
        construct->index = constructs->all.count;
        map_put(&constructs->by_key, first, second, construct);
        PUSH_IN(&constructs->arena, constructs->all, construct);
    }
    return construct;
}

static Construct *add_construct(Constructs *constructs, RowKind kind, const CodeLocation *code, SourcePlace place,
                                const Directive *directive)
{
    Construct draft = {kinds[kind].name, place, code, place.file ? source_file_at(constructs, place.file) : NULL,
                       .directive = directive};
    if (directive)
        draft.place.line = directive->line;
    if (directive && kind == ROW_PARALLEL && directive->kinds & (DIRECTIVE_LOOP | DIRECTIVE_SECTIONS))
        draft.kind = directive->kinds & DIRECTIVE_LOOP ? "parallel for" : "parallel sections";
    const uint64_t within = place.file ? (uint64_t)draft.place.line : code->offset;
    return find_or_add(constructs, &draft, key_of(place.file ? place.file : code->module),
                       within * NR_ROW_KINDS + kind);
}

static SourcePlace outermost_place(const CodeLocation *code)
{
    return code->places.count ? LAST(code->places) : (SourcePlace){.function = code->function};
}

static const Directive *directive_of_call(Constructs *constructs, RowKind kind, const CodeLocation *code,
                                          DirectiveSearch search, SourcePlace *place)
{
    const bool may_lack_line = kind == ROW_SINGLE || kind == ROW_ORDERED || kind == ROW_ATOMIC || kind == ROW_LOOP;
    const Directive *directive = first_around(constructs, code->places, search, place);
    /* gcc has a line for a loop's start in C, and it is the directive's or the next. */
    if (may_lack_line && !(kind == ROW_LOOP && directive && place->line <= directive->last_line + 1)) {
        const Directive *entered = first_around(constructs, code->entered, search, place);
        directive = entered ? entered : directive;
    }
    /* An atomic call may be a reduction's, and a taskgroup a taskloop's, so only a directive right there counts. */
    if (directive || kind == ROW_ATOMIC || kind == ROW_TASKGROUP)
        return directive;
    return nearest_directive(constructs, *place, search, FARTHEST_LINES);
}

Construct *construct_at(Constructs *constructs, RowKind kind, const CodeLocation *code, const Construct *region,
                        Schedule schedule)
{
    const bool is_outlined = kind == ROW_PARALLEL || kind == ROW_TEAMS || kind == ROW_TASK || kind == ROW_TASKLOOP;
    const bool has_exact_line = is_outlined || kind == ROW_LOCK || kind == ROW_CRITICAL || kind == ROW_TASKWAIT;
    SourcePlace place = code->places.count && has_exact_line ? code->places.items[0] : outermost_place(code);
    const Directive *directive = NULL;
    if (place.file && is_outlined) {
        directive = directive_of_entry(source_file_at(constructs, place.file), kinds[kind].directive, place.line);
    } else if (place.file && kinds[kind].directive) {
        const DirectiveSearch search = {kinds[kind].directive, .needs_dispatch = code->is_gnu, .region = region, code,
                                        schedule};
        directive = directive_of_call(constructs, kind, code, search, &place);
    }
    return add_construct(constructs, kind, code, place, directive);
}

static Construct *construct_of_directive(Constructs *constructs, const CodeLocation *code, SourcePlace place,
                                         const Directive *directive)
{
    const unsigned found = directive ? directive->kinds : 0;
    const RowKind kind = found & DIRECTIVE_LOOP       ? ROW_LOOP
                         : found & DIRECTIVE_SECTIONS ? ROW_SECTIONS
                         : found & DIRECTIVE_SINGLE   ? ROW_SINGLE
                                                      : ROW_INTERVAL;
    return add_construct(constructs, kind, code, place, directive);
}

Construct *construct_of_barrier(Constructs *constructs, BarrierRole role, const CodeLocation *code,
                                const Construct *region)
{
    const DirectiveSearch explicit = {DIRECTIVE_BARRIER, .region = region, code};
    SourcePlace place = outermost_place(code);
    const Directive *directive = NULL;
    if (place.file && (code->has_own_line || role != BARRIER_UNKNOWN))
        directive = first_around(constructs, code->places, explicit, &place);
    /* The runtime would have shown the start of anything else, so what is left for gcc is a static loop. */
    const DirectiveSearch loop = {DIRECTIVE_LOOP, .needs_barrier = true, .needs_no_dispatch = true, .region = region,
                                  code};
    if (place.file && !directive && role == BARRIER_UNKNOWN) {
        directive = most_around(constructs, code->origins, loop, &place);
        directive = directive ? directive : first_around(constructs, code->places, loop, &place);
        directive = directive ? directive : first_around(constructs, code->places, explicit, &place);
        directive = directive ? directive : nearest_directive(constructs, place, loop, NEARBY_LINES);
    }
    /* flang gives a barrier the line of the code before it, and ends a workshare or a reduction with one more. */
    if (place.file && !directive && code->is_flang) {
        const DirectiveSearch any_loop = {DIRECTIVE_LOOP, .needs_barrier = true, .region = region, code};
        directive = first_around(constructs, code->places, any_loop, &place);
        directive = directive ? directive : nearest_directive(constructs, place, explicit, NEARBY_LINES);
    }
    Construct *construct = construct_of_directive(constructs, code, place, directive);
    construct->has_uncertain_end |= !directive && role != BARRIER_EXPLICIT;
    return construct;
}

void list_barrier_directives(const Construct *region, DirectiveRefs *list)
{
    const DirectiveList directives = region->source_file->directives;
    int nested_end = 0;
    for (const Directive *inner = region->directive + 1;
         inner <= &LAST(directives) && governs(region->directive, inner->line); inner++) {
        if (inner->kinds & DIRECTIVE_PARALLEL && inner->end_line > nested_end)
            nested_end = inner->end_line;
        if (inner->line <= nested_end || !has_own_barrier(inner) ||
            was_dropped(inner, region->code, region->place.file))
            continue;
        if (!list->count || !are_alternatives(LAST(*list), inner))
            PUSH(*list, inner);
        else if (plausibility(inner, SCHEDULE_UNKNOWN) > plausibility(LAST(*list), SCHEDULE_UNKNOWN))
            LAST(*list) = inner;
    }
}

Construct *construct_beside(Constructs *constructs, const Construct *known, const Directive *directive)
{
    return construct_of_directive(constructs, known->code, known->place, directive);
}

Construct *construct_at_place(Constructs *constructs, const char *kind, const CodeLocation *code, SourcePlace place,
                              const char *name)
{
    const Construct draft = {kind, place, code, place.file ? source_file_at(constructs, place.file) : NULL,
                             .name = name};
    const uint64_t within = place.file ? (uint64_t)place.line : code ? code->offset : 0;
    return find_or_add(constructs, &draft, key_of(place.file || !code ? place.file : code->module),
                       hash_word(hash_string(key_of(name), kind), within));
}

Construct *construct_around_sample(Constructs *constructs, const CodeLocation *code)
{
    SourcePlace place = {0};
    const Directive *loop =
        first_around(constructs, code->places, (DirectiveSearch){DIRECTIVE_LOOP, .code = code}, &place);
    return loop && loop->kinds == DIRECTIVE_LOOP ? construct_of_directive(constructs, code, place, loop) : NULL;
}

Construct *construct_of_serial_code(Constructs *constructs, const Construct *before, const Construct *after)
{
    Construct draft = {.kind = "serial", .before = before, .after = after};
    /* Until samples say more, it stands where it begins. Where the program's first code begins is not known. */
    if (before) {
        draft.place = before->place;
        draft.place.line = before->directive ? before->directive->end_line + 1 : before->place.line;
        draft.source_file = before->source_file;
    }
    return find_or_add(constructs, &draft, key_of(before) + 1, key_of(after));
}

Construct *construct_of_scope(Constructs *constructs, const char *name, const CodeLocation *code)
{
    Construct draft = {name ? "user" : "function", {.function = code->function}, .code = code};
    EACH (place, code->places)
        if (!draft.place.file && (!name || !is_system_header(place->file)))
            draft.place = *place;
    draft.source_file = draft.place.file ? source_file_at(constructs, draft.place.file) : NULL;
    if (name) {
        if (!draft.place.file && code->function && starts_with(code->function, "aslcheck_regions::"))
            draft.place.function = NULL;
        draft.name = intern(constructs->interner, *name ? name : "a region without a name");
        return find_or_add(constructs, &draft, key_of(draft.name), UINT64_MAX);
    }
    draft.name = draft.place.function;
    return draft.name ? find_or_add(constructs, &draft, key_of(draft.name),
                                    key_of(draft.place.file ? draft.place.file : code->module))
                      : find_or_add(constructs, &draft, key_of(code), 0);
}

/* Whether a Fortran statement that begins on the first line goes on to the last. */
static bool continues_to(const Source *source, int first, int last)
{
    for (; first < last; first++) {
        const Span line = source_line(source, (size_t)first), next = source_line(source, (size_t)first + 1);
        const char *mark = source->text + next.start + strspn(source->text + next.start, " ");
        if (!memchr(source->text + line.start, '&', line.end - line.start) && mark - source->text != next.start + 5)
            return false;
    }
    return first == last;
}

/* The line of the procedure that names the function, and that the code comes to next from the last line that ran. */
static SourcePlace place_of_fortran_call(Constructs *constructs, const char *function, Approach approach,
                                         SourcePlace given)
{
    const Source *source = source_file_at(constructs, approach.procedure.file)->source;
    if (!source)
        return given;
    const int end = end_of_function(source, approach.procedure.line);
    SourcePlace place = approach.procedure;
    place.function = place.function ? place.function : given.function;
    size_t nr_passed = 0;
    for (int line = place.line; (line = line_mentioning(constructs->interner, source, line + 1, end, function));) {
        place.line = line;
        const bool is_ahead = line >= approach.last_line || continues_to(source, line, approach.last_line);
        if (is_ahead && nr_passed++ == approach.nr_like_calls)
            break;
    }
    return place.line == approach.procedure.line ? given : place;
}

Construct *construct_of_mpi_call(Constructs *constructs, const char *function, const CodeLocation *code)
{
    Construct draft = {"mpi", outermost_place(code), code, .mpi_function = intern(constructs->interner, function)};
    for (size_t i = code->places.count; i-- > 0;)
        if (!is_system_header(code->places.items[i].file))
            draft.place = code->places.items[i];
    if (code->approach.procedure.file)
        draft.place = place_of_fortran_call(constructs, function, code->approach, draft.place);
    draft.source_file = draft.place.file ? source_file_at(constructs, draft.place.file) : NULL;
    return find_or_add(
        constructs, &draft, key_of(draft.place.file ? draft.place.file : code->module),
        hash_word(key_of(draft.mpi_function), draft.place.file ? (uint64_t)draft.place.line : code->offset));
}

bool is_scope(const Construct *construct)
{
    return strcmp(construct->kind, "user") == 0 || strcmp(construct->kind, "function") == 0;
}

Construct *construct_of_program(Constructs *constructs)
{
    return find_or_add(constructs, &(Construct){.kind = "program", .name = "program"}, 2, 0);
}

void constructs_free(Constructs *constructs)
{
    symbols_free(&constructs->symbols);
    EACH (construct, constructs->all) {
        if ((*construct)->source_file) {
            map_free(&(*construct)->source_file->thread_names);
            RELEASE((*construct)->source_file->thread_lines);
        }
    }
    map_free(&constructs->by_key);
    map_free(&constructs->source_files);
    arena_free(&constructs->arena);
}
