/* Sorts the visits into a call tree, from which the profile is made as another tool's is. */
#include "engine/trace/trace.h"

typedef struct {
    Events *events;
    Map children, cells;
    uint32_t *masters;      /* by visit, for a worker's part; else 0 */
    const TreeNode **nodes; /* by visit */
} Sorter;

static const TreeNode *child_of(Sorter *sorter, const TreeNode *parent, const Timer *timer)
{
    CallTree *tree = sorter->events->tree;
    TreeNode *node = map_get(&sorter->children, key_of(parent), key_of(timer));
    if (!node)
        map_put(&sorter->children, key_of(parent), key_of(timer), node = add_node(tree, &tree->nodes, timer, parent));
    return node;
}

uint32_t parent_beyond_role(const Events *events, const Visit *visit)
{
    const Visit *parent = visit->parent == NONE ? NULL : &events->visits.items[visit->parent];
    return parent && timer_is(events->regions.items[parent->region].timer, "thread") ? parent->parent : visit->parent;
}

/* A worker's part is at its master's node, and that thread may come later. */
static const TreeNode *node_of(Sorter *sorter, uint32_t index, int depth)
{
    enum { DEEPEST = 20000 };
    const Events *events = sorter->events;
    const Visit *visit = &events->visits.items[index];
    const uint32_t master = sorter->masters[index];
    if (sorter->nodes[index])
        return sorter->nodes[index];
    sorter->masters[index] = 0;
    const uint32_t parent = parent_beyond_role(events, visit);
    const TreeNode *node = master && depth < DEEPEST
                               ? node_of(sorter, master, depth + 1)
                               : child_of(sorter, parent == NONE ? NULL : node_of(sorter, parent, depth + 1),
                                          events->regions.items[visit->region].timer);
    return sorter->nodes[index] = node;
}

static void count_bytes(const Events *events, uint32_t visit, uint64_t size)
{
    if (visit == NONE || !size)
        return;
    cell_of(events, visit)->nr_messages++;
    cell_of(events, visit)->bytes += (int64_t)(size % (UINT64_C(1) << 40));
}

static void add_up(Events *events)
{
    EACH (visit, events->visits) {
        visit->own += visit->end - visit->start;
        if (visit->parent != NONE)
            events->visits.items[visit->parent].own -= visit->end - visit->start;
    }
    EACH (visit, events->visits) {
        TraceCell *cell = &events->cells.items[visit->cell];
        visit->own = most(visit->own, 0);
        cell->nr_visits += visit->nr_failures ? visit->nr_failures : 1;
        cell->nr_failures += visit->nr_failures;
        cell->inclusive += visit->end - visit->start;
        cell->exclusive += visit->own;
    }
    EACH (send, events->sends)
        count_bytes(events, send->call, send->size);
    EACH (receive, events->receives)
        count_bytes(events, receive->completion, receive->size);
    EACH (arrival, events->arrivals)
        count_bytes(events, arrival->call, arrival->size);
}

void assign_cells(Events *events)
{
    Sorter sorter = {events, .masters = allocate_zeroed(events->visits.count, sizeof *sorter.masters),
                     .nodes = allocate_zeroed(events->visits.count, sizeof *sorter.nodes)};
    Arena arena = {0};
    EACH (part, events->parts)
        sorter.masters[part->visit] = part->master == NONE || part->master == part->visit ? 0 : part->master;
    for (uint32_t i = 0; i < events->visits.count; i++) {
        Visit *visit = &events->visits.items[i];
        const uint32_t node = (uint32_t)node_of(&sorter, i, 0)->index,
                       *cell = map_get(&sorter.cells, node, visit->thread);
        visit->cell = cell ? *cell : (uint32_t)events->cells.count;
        if (!cell) {
            map_put(&sorter.cells, node, visit->thread, arena_copy(&arena, &visit->cell, sizeof visit->cell));
            PUSH(events->cells, (TraceCell){.node = node, .thread = visit->thread});
        }
    }
    add_up(events);
    free(sorter.masters);
    free(sorter.nodes);
    map_free(&sorter.children);
    map_free(&sorter.cells);
    arena_free(&arena);
}

/* For time that is in no visit of its own. */
static void add_part(Sorter *sorter, const TreeNode *node, const Timer *timer, uint32_t location, int64_t time)
{
    TreeNode *part = time > 0 ? (TreeNode *)child_of(sorter, node, timer) : NULL;
    if (part)
        PUSH_IN(&sorter->events->tree->arena, part->cells, (Cell){location, 0, (double)time / 1e9, (double)time / 1e9});
}

void fill_call_tree(Events *events)
{
    static const Timer RUNTIME = {.bucket = BUCKET_region_ctrl}, CLOSING = {.bucket = BUCKET_region_wait};
    CallTree *tree = events->tree;
    Sorter sorter = {.events = events};
    uint32_t *locations = allocate_zeroed(events->threads.count, sizeof *locations);
    for (size_t i = 0; i < events->threads.count; i++) {
        const TraceThread *thread = &events->threads.items[i];
        const Visit *whole = &events->visits.items[thread->first];
        locations[i] = (uint32_t)tree->locations.count;
        /* The run begins with its first process, and a worker is timed by its first thread. */
        if (thread->is_counted)
            PUSH_IN(&tree->arena, tree->locations,
                    (Location){thread->process, thread->number, thread->number ? 0 : (double)whole->end / 1e9});
    }
    if (events->has_own_clocks && events->parts.count)
        PUSH_IN(&tree->arena, tree->remarks,
                "EZTrace does not show waiting at a taskwait, in nested teams, or on libgomp at a critical section, so "
                "that counts as work. Record the program with aslcheck to see it.");
    if (tree->locations.count < events->threads.count && !events->parts.count &&
        events->threads.items[events->threads.count - 1].process == 0)
        PUSH_IN(&tree->arena, tree->gaps,
                "The threads are in no OpenMP team, and so cannot be ranked from a trace alone. Rank the profile that "
                "aslcheck records.");
    else if (tree->locations.count < events->threads.count)
        PUSH_IN(&tree->arena, tree->remarks, "Threads that are in no OpenMP team are left out of the figures.");
    EACH (cell, events->cells) {
        TreeNode *node = tree->nodes.items[cell->node];
        if (!events->threads.items[cell->thread].is_counted || timer_is(node->timer, "thread"))
            continue;
        PUSH_IN(&tree->arena, node->cells,
                (Cell){locations[cell->thread], (double)cell->nr_visits, (double)cell->inclusive / 1e9,
                       (double)most(cell->exclusive - cell->ctrl - cell->stalled - cell->closing_wait, 0) / 1e9});
        node->bytes += (double)cell->bytes;
        add_part(&sorter, node, &RUNTIME, locations[cell->thread], least(cell->ctrl, cell->exclusive));
        add_part(&sorter, node, &CLOSING, locations[cell->thread], least(cell->closing_wait, cell->exclusive));
    }
    tree->has_bytes = tree->is_measured[BUCKET_region_ctrl] = tree->is_measured[BUCKET_cross_thread_dep_wait] =
        tree->is_measured[BUCKET_cross_thread_dep_ctrl] = true;
    free(locations);
    map_free(&sorter.children);
}
