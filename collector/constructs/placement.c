#include "collector/constructs/placement.h"

#include <fnmatch.h>
#include <string.h>

#include "collector/constructs/thread_places.h"
#include "collector/symbols/function_names.h"

enum { MOST_DEPTH = 200 };

/* The rows of one path, in one process. */
typedef struct RowNode {
    const RowKey *key;
    Schedule schedule;
    Placement placement;
    const struct RowNode *nearest; /* of those around it */
    bool is_being_placed;
    size_t nr_worksharing_parts;
    VECTOR(struct RowNode *) inner_barriers; /* of a region, the newest first */
    bool knows_barriers;
    Construct *ended; /* by an interval's barrier, or by a region's last */
} RowNode;

typedef struct {
    Placer *placer;
    const RecordedProcess *process;
    Map nodes;
    int depth;
} RowWalk;

const CodeLocation *code_at(Placer *placer, const RecordedProcess *process, Site site)
{
    Symbols *symbols = &placer->constructs.symbols;
    const RecordedName *name = name_with(process, site);
    const Site address = name ? name->site : site;
    const CodeLocation *code = locate(symbols, module_of(process, address), address);
    /* DWARF also has the folder and the inlining, so what libomp was told serves only without it. */
    name = name || code->places.count ? name : name_with(process, id_of_told_place(site));
    return name ? locate_told(symbols, name->text, code) : code;
}

const CodeLocation *last_call_at(Placer *placer, const RecordedProcess *process, Site site)
{
    const CodeLocation *code =
        name_with(process, site) ? NULL : locate_last_call(&placer->constructs.symbols, module_of(process, site), site);
    return code && code->places.count ? code : code_at(placer, process, site);
}

Placement place_within(Placer *placer, CallPath *parent, Construct *construct)
{
    for (CallPath *outer = parent; outer; outer = outer->parent)
        if (outer->construct == construct)
            return (Placement){outer, .is_recursive = true};
    CallPath *path = map_get(&placer->by_parent, key_of(parent), key_of(construct));
    if (!path) {
        path = ARENA_NEW(&placer->constructs.arena, CallPath);
        *path = (CallPath){construct, parent, placer->paths.count};
        map_put(&placer->by_parent, key_of(parent), key_of(construct), path);
        PUSH_IN(&placer->constructs.arena, placer->paths, path);
    }
    return (Placement){.path = path};
}

void placer_start(Placer *placer, Interner *interner, const RecordedRun *run)
{
    *placer = (Placer){.constructs = {.interner = interner, .symbols.interner = interner}};
    place_within(placer, NULL, construct_of_program(&placer->constructs));
    EACH (process, run->processes)
        EACH (recorded, process->rows)
            if (recorded->row->key.site & SITE_IS_ENTRY && recorded->row->key.kind < ROW_MPI)
                constructs_check_source(&placer->constructs, code_at(placer, process, recorded->row->key.site));
}

static bool is_region(const Construct *construct)
{
    return starts_with(construct->kind, "parallel") || strcmp(construct->kind, "teams") == 0;
}

static Construct *region_around(const CallPath *path)
{
    while (path && !is_region(path->construct))
        path = path->parent;
    return path ? path->construct : NULL;
}

static Construct *region_at(Placer *placer, const RecordedProcess *process, Site site)
{
    /* Serial code knows its neighbours only by their sites, and one of those may be a league's. */
    RowKind kind = ROW_PARALLEL;
    for (size_t i = 0; process->has_teams && i < process->rows.count; i++)
        if (process->rows.items[i].row->key.kind == ROW_TEAMS && process->rows.items[i].row->key.site == site)
            kind = ROW_TEAMS;
    return site ? construct_at(&placer->constructs, kind, code_at(placer, process, site), NULL, SCHEDULE_UNKNOWN)
                : NULL;
}

CallPath *place_serial_code(Placer *placer, const RecordedProcess *process, Site before, Site after)
{
    const Construct *previous = region_at(placer, process, before), *next = region_at(placer, process, after);
    return place_within(placer, placer->paths.items[0], construct_of_serial_code(&placer->constructs, previous, next))
        .path;
}

static const Placement *place(RowWalk *walk, RowNode *node);

static bool is_loop_or_sections(RowKind kind)
{
    return kind == ROW_LOOP || kind == ROW_SECTIONS;
}

/* Without the source, a region that holds one loop and no other barrier is taken to be a combined construct. */
static bool is_combined_with(const RowNode *region, const RowNode *part)
{
    const Directive *directive = region->placement.path->construct->directive;
    if (region->key->kind != ROW_PARALLEL || !is_loop_or_sections(part->key->kind))
        return false;
    if (directive)
        return directive->kinds & (DIRECTIVE_LOOP | DIRECTIVE_SECTIONS);
    return region->nr_worksharing_parts == 1 && region->inner_barriers.count == 0;
}

/* Whether the barrier that ends an interval is that of the last construct that began in it. */
static bool ends_construct(BarrierRole role, const RowNode *last)
{
    const Directive *directive = last->placement.path->construct->directive;
    if (role == BARRIER_IMPLICIT || role == BARRIER_INTERNAL)
        return true;
    if (role == BARRIER_EXPLICIT)
        return false;
    return directive ? !directive->has_nowait && (role != BARRIER_CLOSING || directive->ends_block)
                     : role == BARRIER_UNKNOWN && last->key->kind == ROW_SINGLE;
}

static RowNode *construct_ended_by(RowWalk *walk, const RowNode *interval)
{
    RowNode *last = map_get(&walk->nodes, interval->key->other, 0);
    return last && place(walk, last)->path && ends_construct(interval->key->role, last) ? last : NULL;
}

static bool is_unclaimed_static_loop(const RowNode *region, const Directive *directive)
{
    EACH (interval, region->inner_barriers)
        if ((*interval)->ended->directive == directive)
            return false;
    return directive->kinds & DIRECTIVE_LOOP && !directive->is_dispatched;
}

/*
 * If as many barriers ran as the region's text has, they mostly first ran in its order. That places a barrier whose
 * line was misleading, but only at a loop that no other barrier was taken for.
 */
static void correct_by_order(RowWalk *walk, RowNode *region, const Construct *parallel, DirectiveRefs directives)
{
    VECTOR(RowNode *) own = {0};
    for (size_t i = region->inner_barriers.count; i-- > 0;) {
        const Construct *ended = region->inner_barriers.items[i]->ended;
        const int line = ended->place.line;
        if (ended->source_file == parallel->source_file && line >= parallel->directive->line &&
            line <= parallel->directive->end_line)
            PUSH(own, region->inner_barriers.items[i]);
    }
    const bool is_complete =
        own.count == directives.count || (own.count + 1 == directives.count && LAST(directives)->ends_block);
    for (size_t i = 0; is_complete && i < own.count; i++)
        if (own.items[i]->key->role == BARRIER_UNKNOWN && own.items[i]->ended->directive != directives.items[i] &&
            !construct_ended_by(walk, own.items[i]) && is_unclaimed_static_loop(region, directives.items[i]))
            own.items[i]->ended = construct_beside(&walk->placer->constructs, parallel, directives.items[i]);
    RELEASE(own);
}

static Construct *construct_at_barrier(RowWalk *walk, const RowNode *interval, const CallPath *parent)
{
    const RowNode *last = construct_ended_by(walk, interval);
    if (last)
        return last->placement.path->construct;
    const CodeLocation *code = last_call_at(walk->placer, walk->process, interval->key->site);
    Construct *region = region_around(parent);
    /* flang ends the reduction of a combined loop with a second barrier. */
    if (code->is_flang && region && region->directive && region->directive->kinds & DIRECTIVE_LOOP)
        return region;
    return construct_of_barrier(&walk->placer->constructs, interval->key->role, code, region);
}

static void identify_barriers(RowWalk *walk, RowNode *region)
{
    region->knows_barriers = true;
    EACH (interval, region->inner_barriers)
        (*interval)->ended = construct_at_barrier(walk, *interval, region->placement.path);
    const Construct *parallel = region->placement.path->construct;
    DirectiveRefs directives = {0};
    if (parallel->directive && parallel->code->is_gnu)
        list_barrier_directives(parallel, &directives);
    if (directives.count) {
        correct_by_order(walk, region, parallel, directives);
        /* gcc may drop the barrier of a static loop that ends its region, and then only the source shows that loop. */
        if (LAST(directives)->ends_block && is_unclaimed_static_loop(region, LAST(directives)))
            region->ended = construct_beside(&walk->placer->constructs, parallel, LAST(directives));
    }
    RELEASE(directives);
}

static Placement place_interval(RowWalk *walk, const RowNode *interval, RowNode *region, CallPath *parent)
{
    const RowKey *key = interval->key;
    if (region && !region->knows_barriers)
        identify_barriers(walk, region);
    const RowNode *closed = construct_ended_by(walk, interval), *last = map_get(&walk->nodes, key->other, 0);
    CallPath *path = parent;
    if (closed)
        path = closed->placement.path;
    else if (key->role != BARRIER_CLOSING)
        path = place_within(walk->placer, parent,
                            interval->ended ? interval->ended : construct_at_barrier(walk, interval, parent))
                   .path;
    else if (region && region->ended)
        path = place_within(walk->placer, parent, region->ended).path;
    if (!closed && last && last->placement.path && last->key->kind == ROW_SINGLE && key->role != BARRIER_EXPLICIT &&
        code_at(walk->placer, walk->process, last->key->site)->is_gnu)
        last->placement.path->construct->has_uncertain_end = true;
    return (Placement){path, .region = key->role == BARRIER_CLOSING && path != parent ? parent : NULL};
}

static bool is_in_library_code(const RowWalk *walk, const RowKey *key)
{
    const CodeLocation *code = code_at(walk->placer, walk->process, key->site);
    return code->places.count ? is_system_header(code->places.items[0].file) : is_system_module(code->module);
}

static Construct *construct_of_library_call(const RowWalk *walk, const RowKey *key)
{
    Constructs *constructs = &walk->placer->constructs;
    const UsersCall call = users_call_of(&constructs->symbols, walk->process, key->path, key->site);
    Construct *construct =
        construct_at_place(constructs, key->kind == ROW_WAIT ? "wait" : "lock", call.code, call.place, NULL);
    describe_lock(&constructs->symbols, walk->process, key->path, construct);
    return construct;
}

static Placement place_construct(RowWalk *walk, const RowNode *node, const RowNode *outer, CallPath *parent)
{
    const RowKey *key = node->key;
    if (outer && is_combined_with(outer, node)) {
        parent = outer->placement.path;
        parent->construct->kind = key->kind == ROW_LOOP ? "parallel for" : "parallel sections";
        return (Placement){.path = parent};
    }
    if (key->kind == ROW_WAIT || (key->kind == ROW_LOCK && is_in_library_code(walk, key)))
        return place_within(walk->placer, parent, construct_of_library_call(walk, key));
    const bool may_be_last = key->kind == ROW_LOCK || key->kind == ROW_TASKWAIT || key->kind == ROW_TASKGROUP;
    const CodeLocation *code = (may_be_last ? last_call_at : code_at)(walk->placer, walk->process, key->site);
    Construct *construct =
        construct_at(&walk->placer->constructs, key->kind, code, region_around(parent), node->schedule);
    if (key->kind == ROW_LOCK)
        describe_lock(&walk->placer->constructs.symbols, walk->process, key->path, construct);
    /* An outlined function has no name in a stripped library, but the function that opens its region may have one. */
    if (!construct->place.function && key->kind <= ROW_TEAMS && key->other)
        construct->place.function = code_at(walk->placer, walk->process, key->other)->function;
    return place_within(walk->placer, parent, construct);
}

static bool matches(StringList patterns, const char *name)
{
    EACH (pattern, patterns)
        if (name && fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

/* clang instruments outlined functions too, and the Fortran module's own are no part of the program. */
static bool is_left_out(const RowWalk *walk, Site site, const char *name)
{
    Placer *placer = walk->placer;
    const char *symbol = global_symbol(&placer->constructs.symbols, module_of(walk->process, site), site);
    return (symbol && (is_outlined_symbol(symbol) || starts_with(symbol, "__aslcheck_regions_"))) ||
           matches(placer->excluded_functions, name) ||
           (placer->included_functions.count && !matches(placer->included_functions, name));
}

static Placement place_scope(const RowWalk *walk, const RowKey *key, CallPath *parent)
{
    Placer *placer = walk->placer;
    if (key->kind == ROW_USER) {
        const RecordedName *name = name_with(walk->process, key->site);
        const CodeLocation *code = code_at(placer, walk->process, name ? name->site : 0);
        return place_within(placer, parent,
                            construct_of_scope(&placer->constructs, name ? name->text : "other regions", code));
    }
    const CodeLocation *code = code_at(placer, walk->process, key->site);
    if (!is_left_out(walk, key->site, code->places.count ? code->places.items[0].function : code->function))
        return place_within(placer, parent, construct_of_scope(&placer->constructs, NULL, code));
    return (Placement){parent, .is_folded = true};
}

static Placement place_mpi_call(const RowWalk *walk, const RowKey *key, CallPath *parent)
{
    const RecordedName *name = name_with(walk->process, key->other);
    const CodeLocation *code = last_call_at(walk->placer, walk->process, key->site);
    return place_within(walk->placer, parent,
                        construct_of_mpi_call(&walk->placer->constructs, name ? name->text : "MPI", code));
}

static RowNode *placed_node(RowWalk *walk, uint64_t path)
{
    RowNode *node = path && walk->depth < MOST_DEPTH ? map_get(&walk->nodes, path, 0) : NULL;
    return node && place(walk, node)->path ? node : NULL;
}

/* Recursion goes back to an earlier call path, whose parents no longer show all that is around a row. */
static bool lies_within_itself(const RowNode *node)
{
    const CallPath *path = node->placement.path;
    if (node->nearest && node->nearest->placement.path == path)
        return node->nearest->placement.is_recursive;
    const RowNode *outer = node->nearest;
    while (outer && outer->placement.path->construct != path->construct)
        outer = outer->nearest;
    return outer != NULL;
}

static const Placement *place(RowWalk *walk, RowNode *node)
{
    if (node->placement.path || node->is_being_placed)
        return &node->placement;
    node->is_being_placed = true;
    walk->depth++;
    const RowKey *key = node->key;
    RowNode *outer = placed_node(walk, key->parent_path);
    const RowNode *scope = placed_node(walk, key->scope), *nearest = scope ? scope : outer;
    /* A region that never reached a barrier has no row, so what ran in it stands directly below the program. */
    CallPath *parent = nearest ? nearest->placement.path : walk->placer->paths.items[0];
    if (key->kind == ROW_SERIAL)
        node->placement.path = place_serial_code(walk->placer, walk->process, key->other, key->site);
    else if (key->kind == ROW_MPI)
        node->placement = place_mpi_call(walk, key, parent);
    else if (key->kind >= ROW_USER)
        node->placement = place_scope(walk, key, parent);
    else
        node->placement = key->kind == ROW_INTERVAL ? place_interval(walk, node, outer, parent)
                                                    : place_construct(walk, node, outer, parent);
    node->nearest = nearest;
    node->placement.around = parent;
    node->placement.is_recursive |= lies_within_itself(node);
    walk->depth--;
    return &node->placement;
}

Placement *place_rows(Placer *placer, const RecordedProcess *process)
{
    Arena *arena = &placer->constructs.arena;
    RowWalk walk = {.placer = placer, .process = process};
    VECTOR(RowNode *) nodes = {0};
    EACH (recorded, process->rows) {
        if (map_get(&walk.nodes, recorded->row->key.path, 0))
            continue;
        PUSH_IN(arena, nodes, ARENA_NEW(arena, RowNode));
        LAST(nodes)->key = &recorded->row->key;
        LAST(nodes)->schedule = recorded->row->schedule;
        map_put(&walk.nodes, recorded->row->key.path, 0, LAST(nodes));
    }
    EACH (node, nodes) {
        const RowKey *key = (*node)->key;
        RowNode *outer = map_get(&walk.nodes, key->parent_path, 0);
        if (outer) {
            outer->nr_worksharing_parts += is_loop_or_sections(key->kind) || key->kind == ROW_SINGLE;
            if (key->kind == ROW_INTERVAL && key->role != BARRIER_CLOSING && key->role != BARRIER_INTERNAL)
                PUSH_IN(arena, outer->inner_barriers, *node);
        }
    }
    Placement *placements = arena_allocate(arena, process->rows.count * sizeof *placements);
    /* Rows are listed newest first; this way round, call paths come in the order in which the program met them. */
    for (size_t i = process->rows.count; i-- > 0;) {
        placements[i] = *place(&walk, map_get(&walk.nodes, process->rows.items[i].row->key.path, 0));
        if (placements[i].is_folded && !placements[i].path->parent)
            placements[i].path = place_serial_code(placer, process, 0, 0);
    }
    map_free(&walk.nodes);
    return placements;
}

void placer_free(Placer *placer)
{
    map_free(&placer->by_parent);
    constructs_free(&placer->constructs);
}
