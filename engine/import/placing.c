#include "engine/import/placing.h"

#include <string.h>

enum { DEEPEST_PATH = 200 };

typedef struct {
    CallTree *tree;
    Placing placing;
    Map regions, paths;
} NodePlacer;

static ImportedRegion *region_of(NodePlacer *placer, const Timer *timer)
{
    const uint64_t first = hash_word(key_of(timer->kind), key_of(timer->identity)),
                   second = hash_word(key_of(timer->file), (uint64_t)timer->line);
    ImportedRegion *region = map_get(&placer->regions, first, second);
    if (!region) {
        Arena *arena = &placer->tree->arena;
        region = arena_copy(arena, &(ImportedRegion){*timer, .index = placer->placing.regions.count}, sizeof *region);
        map_put(&placer->regions, first, second, region);
        PUSH_IN(arena, placer->placing.regions, region);
    }
    region->timer.is_throttled |= timer->is_throttled;
    return region;
}

static ImportedPath *path_of(NodePlacer *placer, ImportedPath *parent, ImportedRegion *region)
{
    while (parent && parent->depth >= DEEPEST_PATH)
        parent = parent->parent;
    ImportedPath *path = map_get(&placer->paths, key_of(parent), key_of(region));
    if (!path) {
        Arena *arena = &placer->tree->arena;
        path =
            arena_copy(arena, &(ImportedPath){region, parent, .depth = parent ? parent->depth + 1 : 0}, sizeof *path);
        map_put(&placer->paths, key_of(parent), key_of(region), path);
        PUSH_IN(arena, placer->placing.paths, path);
        path->account = account_add_path(arena, &region->account, parent ? parent->account : NULL);
        path->account->is_used = true;
    }
    return path;
}

static bool is_construct(const Timer *timer)
{
    return timer->kind && !timer_is(timer, "function") && !timer_is(timer, "user") && !timer_is(timer, "mpi") &&
           !timer_is(timer, "serial");
}

/* A loop on the very line of its parallel region is one combined construct with it. */
static bool combines(NodePlacer *placer, const Timer *timer, ImportedRegion *outer)
{
    const bool is_combined = (timer_is(timer, "for") || timer_is(timer, "sections")) &&
                             starts_with(outer->timer.kind, "parallel") && timer->file &&
                             timer->file == outer->timer.file && timer->line == outer->timer.line;
    if (is_combined)
        outer->timer.kind = intern_format(placer->tree->interner, "parallel %s", timer->kind);
    return is_combined;
}

/* A region within itself is the same call path, as in a recording. */
static void find_path(NodePlacer *placer, Placed *placed)
{
    const Timer *timer = placed->node->timer;
    const Placed *parent = placed->parent;
    if (!timer->kind || (parent->construct && combines(placer, timer, parent->path->region))) {
        placed->path = parent->construct ? parent->construct->path : parent->path;
        return;
    }
    ImportedRegion *region = region_of(placer, timer);
    const Placed *outer = region->own.count ? parent : NULL;
    while (outer && outer->path->region != region)
        outer = outer->parent;
    placed->is_within_itself = outer != NULL;
    placed->path = outer ? outer->path : path_of(placer, parent->path, region);
    if (!region->timer.function && is_construct(timer) && parent->parent && parent->parent->parent)
        region->timer.function = parent->path->region->timer.function;
    if (!placed->is_duplicate || !is_construct(timer))
        PUSH_IN(&placer->tree->arena, region->own, placed);
}

/* In a flat profile with teams, nothing tells in which construct a function ran, so its time is the program's. */
static const Placed *payee_of(const NodePlacer *placer, const Placed *placed, const Placed *program)
{
    if (placed->is_duplicate)
        return NULL;
    if (placed->mpi_call || placed->construct)
        return placed->mpi_call ? placed->mpi_call : placed->construct;
    return placer->tree->is_flat && placer->placing.has_teams && !timer_is(placed->node->timer, "serial") ? program
                                                                                                          : placed;
}

Placing place_nodes(CallTree *tree)
{
    NodePlacer placer = {.tree = tree};
    const char *name = intern(tree->interner, "program");
    Placed *all = arena_allocate(&tree->arena, (tree->nodes.count + 1) * sizeof *all),
           *program = all + tree->nodes.count;
    program->path = path_of(&placer, NULL, region_of(&placer, &(Timer){name, .name = name}));
    EACH (node, tree->nodes)
        placer.placing.has_teams |= (*node)->timer->kind && starts_with((*node)->timer->kind, "parallel");
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const TreeNode *node = tree->nodes.items[i];
        const Placed *parent = node->parent ? &all[node->parent->index] : program;
        Placed *placed = &all[i];
        *placed = (Placed){node, parent, .is_duplicate = parent->is_duplicate || node->timer->is_duplicate};
        find_path(&placer, placed);
        placed->construct = is_construct(node->timer) ? placed : parent->construct;
        placed->mpi_call = !parent->mpi_call && timer_is(node->timer, "mpi") ? placed : parent->mpi_call;
        placed->payee = payee_of(&placer, placed, program);
        if (placed->payee)
            PUSH_IN(&tree->arena, placed->payee->path->region->paying, placed);
    }
    placer.placing.nodes = all;
    map_free(&placer.regions);
    map_free(&placer.paths);
    return placer.placing;
}
