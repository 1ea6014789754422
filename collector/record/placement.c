#include "collector/record/placement.h"

#include <string.h>

enum { MOST_DEPTH = 200 };

/* The rows of one path, in one process. */
typedef struct {
    const RowKey *key;
    Placement placement;
    bool is_being_placed;
    size_t nr_worksharing_parts, nr_inner_barriers;
} Node;

typedef struct {
    Placer *placer;
    const RecordedProcess *process;
    Map nodes;
    int depth;
} Walk;

static const CodeLocation *code_at(Placer *placer, const RecordedProcess *process, Site site)
{
    const size_t number = site >> SITE_MODULE_SHIFT;
    return locate(&placer->constructs.symbols, number < process->modules.count ? process->modules.items[number] : NULL,
                  site);
}

/* A construct within itself is the same call path, so recursion makes no new ones. */
static Placement place_within(Placer *placer, Context *parent, Construct *construct)
{
    for (Context *outer = parent; outer; outer = outer->parent)
        if (outer->construct == construct)
            return (Placement){outer, true, NULL};
    Context *context = map_get(&placer->by_parent, key_of(parent), key_of(construct));
    if (!context) {
        context = ARENA_NEW(&placer->constructs.arena, Context);
        *context = (Context){construct, parent, placer->contexts.count};
        map_put(&placer->by_parent, key_of(parent), key_of(construct), context);
        PUSH_IN(&placer->constructs.arena, placer->contexts, context);
    }
    return (Placement){context, false, NULL};
}

void placer_start(Placer *placer, Interner *interner, const RecordedRun *run)
{
    *placer = (Placer){.constructs = {.interner = interner, .symbols.interner = interner}};
    place_within(placer, NULL, construct_of_program(&placer->constructs));
    EACH (process, run->processes)
        EACH (recorded, process->rows)
            if (recorded->row->key.site & SITE_IS_ENTRY)
                constructs_check_source(&placer->constructs, code_at(placer, process, recorded->row->key.site));
}

static bool is_region(const Construct *construct)
{
    return starts_with(construct->kind, "parallel") || strcmp(construct->kind, "teams") == 0;
}

static const Construct *region_around(const Context *context)
{
    while (context && !is_region(context->construct))
        context = context->parent;
    return context ? context->construct : NULL;
}

static Construct *region_at(Placer *placer, const RecordedProcess *process, Site site)
{
    /* Serial code knows its neighbours only by their sites, and one of those may be a league's. */
    RowKind kind = ROW_PARALLEL;
    for (size_t i = 0; process->has_teams && i < process->rows.count; i++)
        if (process->rows.items[i].row->key.kind == ROW_TEAMS && process->rows.items[i].row->key.site == site)
            kind = ROW_TEAMS;
    return site ? construct_at(&placer->constructs, kind, code_at(placer, process, site), NULL) : NULL;
}

Context *place_serial_code(Placer *placer, const RecordedProcess *process, Site before, Site after)
{
    const Construct *previous = region_at(placer, process, before), *next = region_at(placer, process, after);
    return place_within(placer, placer->contexts.items[0],
                        construct_of_serial_code(&placer->constructs, previous, next))
        .context;
}

static const Placement *place(Walk *walk, Node *node);

static bool is_loop_or_sections(RowKind kind)
{
    return kind == ROW_LOOP || kind == ROW_SECTIONS;
}

/* Without the source, a region that holds one loop and no other barrier is taken to be a combined construct. */
static bool is_combined_with(const Node *region, const Node *part)
{
    const Directive *directive = region->placement.context->construct->directive;
    if (region->key->kind != ROW_PARALLEL || !is_loop_or_sections(part->key->kind))
        return false;
    if (directive)
        return directive->kinds & (DIRECTIVE_LOOP | DIRECTIVE_SECTIONS);
    return region->nr_worksharing_parts == 1 && region->nr_inner_barriers == 0;
}

/* Whether the barrier that ends a stretch is that of the last construct that began in it. */
static bool ends_construct(BarrierRole role, const Node *last)
{
    const Directive *directive = last->placement.context->construct->directive;
    if (role == BARRIER_IMPLICIT || role == BARRIER_INTERNAL)
        return true;
    if (role == BARRIER_EXPLICIT)
        return false;
    return directive ? !directive->has_nowait && (role != BARRIER_CLOSING || directive->ends_block)
                     : role == BARRIER_UNKNOWN && last->key->kind == ROW_SINGLE;
}

static Placement place_stretch(Walk *walk, const RowKey *key, Context *parent)
{
    Constructs *constructs = &walk->placer->constructs;
    Node *last = map_get(&walk->nodes, key->other, 0);
    Context *context = NULL;
    if (last && place(walk, last)->context && ends_construct(key->role, last)) {
        context = last->placement.context;
    } else if (key->role == BARRIER_CLOSING) {
        /* With a runtime that shows every construct's barrier, nothing of the last one is left for this stretch. */
        Construct *ending = parent->construct->code && parent->construct->code->is_gnu
                                ? construct_ending(constructs, parent->construct)
                                : NULL;
        const bool is_unseen = ending && strcmp(ending->kind, "for") == 0;
        context = is_unseen ? place_within(walk->placer, parent, ending).context : parent;
    } else {
        Construct *construct = construct_of_barrier(
            constructs, key->role, code_at(walk->placer, walk->process, key->site), region_around(parent));
        context = place_within(walk->placer, parent, construct).context;
    }
    if (last && last->key->kind == ROW_SINGLE && last->placement.context && context != last->placement.context &&
        key->role != BARRIER_EXPLICIT && code_at(walk->placer, walk->process, last->key->site)->is_gnu)
        last->placement.context->construct->has_uncertain_end = true;
    return (Placement){context, false, key->role == BARRIER_CLOSING && context != parent ? parent : NULL};
}

static Placement place_construct(Walk *walk, const Node *node, const Node *outer, Context *parent)
{
    const RowKey *key = node->key;
    if (outer && is_combined_with(outer, node)) {
        parent->construct->kind = key->kind == ROW_LOOP ? "parallel for" : "parallel sections";
        return (Placement){parent, false, NULL};
    }
    Construct *construct = construct_at(&walk->placer->constructs, key->kind,
                                        code_at(walk->placer, walk->process, key->site), region_around(parent));
    /* An outlined function has no name in a stripped library, but the function that opens its region may have one. */
    if (!construct->place.function && key->kind <= ROW_TEAMS && key->other)
        construct->place.function = code_at(walk->placer, walk->process, key->other)->function;
    return place_within(walk->placer, parent, construct);
}

static const Placement *place(Walk *walk, Node *node)
{
    if (node->placement.context || node->is_being_placed)
        return &node->placement;
    node->is_being_placed = true;
    walk->depth++;
    const RowKey *key = node->key;
    Node *outer = walk->depth < MOST_DEPTH ? map_get(&walk->nodes, key->parent_path, 0) : NULL;
    outer = outer && place(walk, outer)->context ? outer : NULL;
    /* A region that never reached a barrier has no row, so what ran in it stands directly below the program. */
    Context *parent = outer ? outer->placement.context : walk->placer->contexts.items[0];
    if (key->kind == ROW_SERIAL)
        node->placement.context = place_serial_code(walk->placer, walk->process, key->other, key->site);
    else
        node->placement =
            key->kind == ROW_STRETCH ? place_stretch(walk, key, parent) : place_construct(walk, node, outer, parent);
    node->placement.is_recursive |= outer && outer->placement.is_recursive;
    walk->depth--;
    return &node->placement;
}

Placement *place_rows(Placer *placer, const RecordedProcess *process)
{
    Arena *arena = &placer->constructs.arena;
    Walk walk = {.placer = placer, .process = process};
    VECTOR(Node *) nodes = {0};
    EACH (recorded, process->rows) {
        if (map_get(&walk.nodes, recorded->row->key.path, 0))
            continue;
        PUSH_IN(arena, nodes, ARENA_NEW(arena, Node));
        LAST(nodes)->key = &recorded->row->key;
        map_put(&walk.nodes, recorded->row->key.path, 0, LAST(nodes));
    }
    EACH (node, nodes) {
        const RowKey *key = (*node)->key;
        Node *outer = map_get(&walk.nodes, key->parent_path, 0);
        if (outer) {
            outer->nr_worksharing_parts += is_loop_or_sections(key->kind) || key->kind == ROW_SINGLE;
            outer->nr_inner_barriers +=
                key->kind == ROW_STRETCH && key->role != BARRIER_CLOSING && key->role != BARRIER_INTERNAL;
        }
    }
    Placement *placements = arena_allocate(arena, process->rows.count * sizeof *placements);
    /* Rows are listed newest first; this way round, contexts come in the order in which the program met them. */
    for (size_t i = process->rows.count; i-- > 0;)
        placements[i] = *place(&walk, map_get(&walk.nodes, process->rows.items[i].row->key.path, 0));
    map_free(&walk.nodes);
    return placements;
}

void placer_free(Placer *placer)
{
    map_free(&placer->by_parent);
    constructs_free(&placer->constructs);
}
