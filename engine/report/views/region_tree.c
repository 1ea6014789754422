#include "engine/report/views/region_tree.h"

#include <string.h>

void add_region_label(Text *text, const Store *store, Value region)
{
    const char *name = get(store, region, ATTR_name).string,
               *function = string_or(get(store, region, ATTR_function), NULL);
    text_add_printable(text, name);
    if (function &&
        (is_defined(get(store, region, ATTR_file)) ? strcmp(name, function) != 0 : !strstr(name, function))) {
        text_add(text, " in ");
        text_add_printable(text, function);
    }
}

static int by_falling_duration(const void *a, const void *b)
{
    const RegionNode *first = *(RegionNode *const *)a, *second = *(RegionNode *const *)b;
    return first->duration != second->duration ? ORDER(second->duration, first->duration)
                                               : ORDER(first->region.bits, second->region.bits);
}

const RegionNode *region_tree(Arena *arena, const Store *store, Value experiment)
{
    const Value profile = get(store, experiment, ATTR_profile), program = get(store, experiment, ATTR_program);
    VECTOR(RegionNode *) nodes = {0};
    Map by_path = {0};
    RegionNode *root = NULL;
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i), paths = get(store, summary, ATTR_path_sums);
        for (size_t j = 0; j < (set_count(paths) ? set_count(paths) : 1); j++) {
            const Value sums = set_count(paths) ? set_item(paths, j) : get(store, summary, ATTR_sums),
                        path = get(store, sums, ATTR_path);
            RegionNode *node = ARENA_NEW(arena, RegionNode);
            *node = (RegionNode){get(store, summary, ATTR_region),
                                 sums,
                                 get(store, set_count(paths) ? sums : summary, ATTR_nr_executions),
                                 get(store, path, ATTR_parent),
                                 .duration = number_or(get(store, sums, ATTR_duration), 0),
                                 .is_throttled = is_true(get(store, summary, ATTR_is_throttled))};
            if (is_defined(path))
                map_put(&by_path, path.bits, 0, node);
            if (!root && values_equal(node->region, program))
                root = node;
            else
                PUSH_IN(arena, nodes, node);
        }
    }
    EACH (node, nodes) {
        RegionNode *parent = is_defined((*node)->parent_path) ? map_get(&by_path, (*node)->parent_path.bits, 0) : NULL;
        parent = parent ? parent : root;
        if (parent)
            PUSH_IN(arena, parent->children, *node);
    }
    EACH (node, nodes)
        SORT((*node)->children, by_falling_duration);
    if (root)
        SORT(root->children, by_falling_duration);
    map_free(&by_path);
    return root;
}
