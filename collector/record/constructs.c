#include "collector/record/constructs.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* How far from its directive a call's line may be, outside a parallel region that bounds the search. */
enum { FARTHEST_LINES = 40 };

static const struct {
    const char *name;
    unsigned directive;
} kinds[NR_ROW_KINDS] = {
    [ROW_PARALLEL] = {"parallel", DIRECTIVE_PARALLEL},
    [ROW_TEAMS] = {"teams", DIRECTIVE_TEAMS},
    [ROW_STRETCH] = {"barrier", DIRECTIVE_BARRIER},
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
    [ROW_SERIAL] = {"serial", 0},
};

static SourceFile *source_file(Constructs *constructs, const char *path)
{
    SourceFile *file = map_get(&constructs->source_files, key_of(path), 0);
    if (file)
        return file;
    file = ARENA_NEW(&constructs->arena, SourceFile);
    map_put(&constructs->source_files, key_of(path), 0, file);
    struct stat status;
    if (stat(path, &status) == 0 && (file->source = source_read_regular(&constructs->arena, path))) {
        file->directives = find_directives(&constructs->arena, file->source);
        file->modified = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
    }
    return file;
}

/* For a combined loop, gcc may give the line of the loop statement. */
static const Directive *directive_of_entry(const SourceFile *file, unsigned wanted, int line)
{
    const Directive *found = NULL;
    EACH (directive, file->directives)
        if (directive->kinds & wanted && directive->line <= line && line <= directive->last_line + 1)
            found = directive;
    return found;
}

void constructs_check_source(Constructs *constructs, const CodeLocation *entry)
{
    if (!entry->places.count)
        return;
    SourceFile *file = source_file(constructs, entry->places.items[0].file);
    const int line = entry->places.items[0].line;
    const Directive *directive =
        directive_of_entry(file, DIRECTIVE_PARALLEL | DIRECTIVE_TEAMS | DIRECTIVE_TASK | DIRECTIVE_TASKLOOP, line);
    if (file->modified > entry->module_time && (!directive || line > directive->last_line))
        *file = (SourceFile){0};
}

static bool has_own_barrier(const Directive *directive)
{
    return directive->kinds == DIRECTIVE_BARRIER ||
           (directive->kinds & DIRECTIVES_OF_WORKSHARING && !(directive->kinds & DIRECTIVE_PARALLEL) &&
            !directive->has_nowait);
}

typedef enum { SEARCH_AROUND, SEARCH_BEFORE, SEARCH_AFTER } Direction;

typedef struct {
    unsigned wanted;
    bool needs_barrier;
    Direction direction;
    const Construct *region;
} Search;

static bool contains(const Directive *directive, int line)
{
    return directive->line <= line && line <= directive->end_line;
}

/* Smaller is likelier; INT_MAX is out of the question. Loops are rotated, so a search goes on at the region's other
 * end. */
static int distance_to(const Directive *directive, int line, Search search, const Directive *bounds)
{
    enum { WRAPPED = 1 << 24 };
    if (!(directive->kinds & search.wanted) || (search.needs_barrier && !has_own_barrier(directive)) ||
        (bounds && (!contains(bounds, directive->line) || directive == bounds)))
        return INT_MAX;
    const bool is_past = line > (search.direction == SEARCH_AFTER ? directive->last_line : directive->end_line);
    if (line >= directive->line && !is_past)
        return -directive->line; /* the innermost */
    const int gap = is_past ? line - directive->end_line : directive->line - line;
    if (!bounds && gap > FARTHEST_LINES)
        return INT_MAX;
    if (search.direction == SEARCH_AROUND || is_past == (search.direction == SEARCH_BEFORE))
        return gap;
    return bounds ? WRAPPED - gap : WRAPPED + gap;
}

static const Directive *nearest_directive(const SourceFile *file, int line, Search search)
{
    const Construct *region = search.region;
    const Directive *bounds =
        region && region->source_file == file && region->directive && contains(region->directive, line)
            ? region->directive
            : NULL;
    const Directive *best = NULL;
    int least = INT_MAX;
    EACH (directive, file->directives) {
        const int distance = distance_to(directive, line, search, bounds);
        if (distance < least) {
            least = distance;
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
    Construct draft = {kinds[kind].name, place, code, place.file ? source_file(constructs, place.file) : NULL,
                       .directive = directive};
    if (directive)
        draft.place.line = directive->line;
    if (directive && kind == ROW_PARALLEL && directive->kinds & (DIRECTIVE_LOOP | DIRECTIVE_SECTIONS))
        draft.kind = directive->kinds & DIRECTIVE_LOOP ? "parallel for" : "parallel sections";
    const uint64_t within = place.file ? (uint64_t)draft.place.line : code->offset;
    return find_or_add(constructs, &draft, key_of(place.file ? place.file : code->module),
                       within * NR_ROW_KINDS + kind);
}

/* Of the inlined functions at a call, the innermost that has such a directive around the line holds the construct. */
static const Directive *find_directive(Constructs *constructs, const CodeLocation *code, Search search,
                                       SourcePlace *place)
{
    EACH (candidate, code->places) {
        const Directive *directive =
            nearest_directive(source_file(constructs, candidate->file), candidate->line, search);
        if (candidate == &LAST(code->places) ||
            (directive && candidate->line >= directive->line - 1 && candidate->line <= directive->end_line)) {
            *place = *candidate;
            return directive;
        }
    }
    return NULL;
}

Construct *construct_at(Constructs *constructs, RowKind kind, const CodeLocation *code, const Construct *region)
{
    SourcePlace place = {.function = code->function};
    const Directive *directive = NULL;
    const bool is_outlined = kind == ROW_PARALLEL || kind == ROW_TEAMS || kind == ROW_TASK || kind == ROW_TASKLOOP;
    if (code->places.count && (is_outlined || kind == ROW_LOCK || kind == ROW_ATOMIC || kind == ROW_TASKGROUP)) {
        place = code->places.items[0];
        const SourceFile *file = source_file(constructs, place.file);
        /* An atomic call may be a reduction's, and a taskgroup a taskloop's, so only a directive right there counts. */
        directive = is_outlined ? directive_of_entry(file, kinds[kind].directive, place.line)
                                : nearest_directive(file, place.line,
                                                    (Search){kinds[kind].directive, false, SEARCH_AROUND, region});
        directive = is_outlined || (directive && contains(directive, place.line)) ? directive : NULL;
    } else {
        /* gcc gives the call that begins these no line, so it carries one of the code before. */
        const Direction direction = code->is_gnu && kind == ROW_SINGLE ? SEARCH_AFTER : SEARCH_AROUND;
        directive = find_directive(constructs, code, (Search){kinds[kind].directive, false, direction, region}, &place);
        if (!directive && kind == ROW_CRITICAL && code->places.count)
            place = code->places.items[0];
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
                                                      : ROW_STRETCH;
    return add_construct(constructs, kind, code, place, directive);
}

Construct *construct_of_barrier(Constructs *constructs, BarrierRole role, const CodeLocation *code,
                                const Construct *region)
{
    /* The runtime would have shown the start of sections or a single, so what is left for gcc is a static loop. */
    const unsigned wanted = DIRECTIVE_BARRIER | (role == BARRIER_UNKNOWN ? DIRECTIVE_LOOP : 0);
    SourcePlace place = {.function = code->function};
    const Directive *directive =
        find_directive(constructs, code, (Search){wanted, true, SEARCH_BEFORE, region}, &place);
    const bool is_plausible = directive && (directive->kinds != DIRECTIVE_BARRIER || role == BARRIER_EXPLICIT ||
                                            directive->line == place.line);
    return construct_of_directive(constructs, code, place, is_plausible ? directive : NULL);
}

Construct *construct_ending(Constructs *constructs, const Construct *region)
{
    if (!region->directive || region->directive->kinds & DIRECTIVES_OF_WORKSHARING)
        return NULL;
    const DirectiveList directives = region->source_file->directives;
    for (const Directive *inner = region->directive + 1;
         inner <= &LAST(directives) && contains(region->directive, inner->line); inner++) {
        if (inner->kinds & DIRECTIVE_PARALLEL)
            return NULL;
        if (inner->ends_block && inner->kinds & DIRECTIVES_OF_WORKSHARING)
            return construct_of_directive(constructs, region->code, region->place, inner);
    }
    return NULL;
}

Construct *construct_of_serial_code(Constructs *constructs, const Construct *before, const Construct *after)
{
    const Construct *neighbour = after ? after : before;
    Construct draft = {.kind = "serial", .before = before, .after = after};
    if (neighbour) {
        draft.place = neighbour->place;
        draft.source_file = neighbour->source_file;
    }
    return find_or_add(constructs, &draft, key_of(before) + 1, key_of(after));
}

Construct *construct_of_program(Constructs *constructs)
{
    return find_or_add(constructs, &(Construct){.kind = "program", .name = "program"}, 2, 0);
}

void constructs_free(Constructs *constructs)
{
    symbols_free(&constructs->symbols);
    map_free(&constructs->by_key);
    map_free(&constructs->source_files);
    arena_free(&constructs->arena);
}
