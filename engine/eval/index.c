/* Groups a stored set by a key, once, so that summary(r, e) and its like are lookups and not scans. */
#include "engine/eval/evaluator.h"

static Value follow(const Store *store, const Expr *path, Value element)
{
    if (path->kind != EXPR_ATTRIBUTE)
        return element;
    const Value owner = follow(store, path->operands.items[0], element);
    return is_defined(owner) ? store_get(store, owner, path->attribute) : owner;
}

/* All groups of all indexes share one map, so an index is only a token that keeps its groups apart. */
static const void *build_index(Evaluator *evaluator, Value set, const Expr *key)
{
    void *index = arena_allocate(&evaluator->lasting, 1);
    map_put(&evaluator->indexes, set.bits, key_of(key), index);
    evaluator_charge(evaluator, key->span, set_count(set));
    for (size_t i = 0; i < set_count(set); i++) {
        const Value element = set_item(set, i), value = follow(evaluator->store, key, element);
        if (!is_defined(value))
            continue;
        ValueList *group = map_get(&evaluator->indexes, key_of(index), value.bits);
        if (!group) {
            group = ARENA_NEW(&evaluator->lasting, ValueList);
            map_put(&evaluator->indexes, key_of(index), value.bits, group);
        }
        PUSH_IN(&evaluator->lasting, *group, element);
    }
    return index;
}

ValueList index_lookup(Evaluator *evaluator, Value set, const Expr *key, Value probe)
{
    const void *index = map_get(&evaluator->indexes, set.bits, key_of(key));
    if (!index)
        index = build_index(evaluator, set, key);
    const ValueList *group = is_defined(probe) ? map_get(&evaluator->indexes, key_of(index), probe.bits) : NULL;
    return group ? *group : (ValueList){0};
}
