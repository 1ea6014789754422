#include "engine/report/views/call_trees.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Store *store;
    Map children;
} TreeMaker;

static NamedCall *child_for(TreeMaker *maker, NamedCall *parent, Value node)
{
    const char *name = get(maker->store, node, ATTR_name).string;
    NamedCall *child = map_obtain(&maker->children, key_of(parent), key_of(name), maker->arena, sizeof *child);
    if (!child->name) {
        *child = (NamedCall){name, is_true(get(maker->store, node, ATTR_is_library)),
                             .is_construct = is_defined(get(maker->store, node, ATTR_region))};
        PUSH_IN(maker->arena, parent->children, child);
    }
    return child;
}

static double seconds_of(const TreeMaker *maker, Value node, AttributeId attribute)
{
    return number_or(get(maker->store, node, attribute), 0);
}

static int by_weight(double first_weight, double second_weight, const NamedCall *first, const NamedCall *second)
{
    return first_weight != second_weight ? ORDER(second_weight, first_weight) : strcmp(first->name, second->name);
}

static int by_whole_time(const void *a, const void *b)
{
    const NamedCall *first = *(NamedCall *const *)a, *second = *(NamedCall *const *)b;
    return by_weight(first->inclusive + first->waiting, second->inclusive + second->waiting, first, second);
}

static int by_own_work(const void *a, const void *b)
{
    const NamedCall *first = *(NamedCall *const *)a, *second = *(NamedCall *const *)b;
    return by_weight(first->exclusive, second->exclusive, first, second);
}

static NamedCall *sorted(NamedCall *call, int (*compare)(const void *, const void *))
{
    SORT(call->children, compare);
    EACH (child, call->children)
        sorted(*child, compare);
    return call;
}

static void add_downwards(TreeMaker *maker, NamedCall *parent, Value node)
{
    NamedCall *call = child_for(maker, parent, node);
    call->inclusive += seconds_of(maker, node, ATTR_inclusive);
    call->exclusive += seconds_of(maker, node, ATTR_exclusive);
    call->waiting += seconds_of(maker, node, ATTR_waiting);
    const Value children = get(maker->store, node, ATTR_children);
    for (size_t i = 0; i < set_count(children); i++)
        add_downwards(maker, call, set_item(children, i));
}

NamedCall *top_down_tree(Arena *arena, const Store *store, Value experiment)
{
    TreeMaker maker = {arena, .store = store};
    NamedCall *root = ARENA_NEW(arena, NamedCall);
    const Value nodes = get(store, experiment, ATTR_call_nodes);
    for (size_t i = 0; i < set_count(nodes); i++)
        if (!is_defined(get(store, set_item(nodes, i), ATTR_parent)))
            add_downwards(&maker, root, set_item(nodes, i));
    EACH (child, root->children) {
        root->inclusive += (*child)->inclusive;
        root->waiting += (*child)->waiting;
    }
    map_free(&maker.children);
    return sorted(root, by_whole_time);
}

static void add_upwards(TreeMaker *maker, NamedCall *root, Value node)
{
    const double own = seconds_of(maker, node, ATTR_exclusive);
    NamedCall *const function = child_for(maker, root, node);
    function->exclusive += own;
    root->exclusive += own;
    bool is_recursive = false;
    NamedCall *call = function;
    for (Value outer = node; is_defined(outer = get(maker->store, outer, ATTR_parent));) {
        is_recursive |= get(maker->store, outer, ATTR_name).string == function->name;
        if (own > 0)
            (call = child_for(maker, call, outer))->exclusive += own;
    }
    function->inclusive += is_recursive ? 0 : seconds_of(maker, node, ATTR_inclusive);
    function->waiting += is_recursive ? 0 : seconds_of(maker, node, ATTR_waiting);
}

NamedCall *bottom_up_tree(Arena *arena, const Store *store, Value experiment)
{
    TreeMaker maker = {arena, .store = store};
    NamedCall *root = ARENA_NEW(arena, NamedCall);
    const Value nodes = get(store, experiment, ATTR_call_nodes);
    for (size_t i = 0; i < set_count(nodes); i++)
        add_upwards(&maker, root, set_item(nodes, i));
    map_free(&maker.children);
    return sorted(root, by_own_work);
}

/* A construct's name has its line, which moves. Those of one caller are then told apart by their kind and order. */
const NamedCall *twin_of(const NamedCall *call, const NamedCall *caller, const NamedCall *old_caller)
{
    const char *place = call->is_construct ? strstr(call->name, " at ") : NULL;
    const size_t length = place ? (size_t)(place - call->name) + strlen(" at ") : strlen(call->name) + 1;
    const NamedCall *twin = NULL;
    long rank = 0, nr_twins = 0, nr_alike = 0;
    EACH (other, caller->children) {
        nr_alike += strncmp((*other)->name, call->name, length) == 0;
        rank += strncmp((*other)->name, call->name, length) == 0 && strverscmp((*other)->name, call->name) < 0;
    }
    for (size_t i = 0; old_caller && i < old_caller->children.count; i++) {
        const NamedCall *old = old_caller->children.items[i];
        long old_rank = 0;
        if (strncmp(old->name, call->name, length) != 0)
            continue;
        nr_twins++;
        EACH (other, old_caller->children)
            old_rank +=
                place && strncmp((*other)->name, call->name, length) == 0 && strverscmp((*other)->name, old->name) < 0;
        twin = old_rank == rank ? old : twin;
    }
    for (size_t i = 0; nr_twins != nr_alike && old_caller && i < old_caller->children.count; i++)
        if (old_caller->children.items[i]->name == call->name)
            return old_caller->children.items[i];
    return nr_twins == nr_alike ? twin : NULL;
}
