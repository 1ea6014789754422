/* Finds the elements of a set by a key. A large stored set is grouped once, so that summary(r, e) is no scan. */
#include "engine/eval/evaluator.h"

enum { SHORTEST_INDEXED_SET = 8 };

/* Positions count from 1, and 0 ends a chain. A chain has the elements of one bucket, in their order. */
struct Index {
    size_t bucket_mask;
    uint32_t *buckets, *next;
    uint64_t *keys;
};

static Value follow(const Store *store, const Expr *path, Value element)
{
    if (path->kind != EXPR_ATTRIBUTE)
        return element;
    const Value owner = follow(store, path->operands.items[0], element);
    return is_defined(owner) ? store_get(store, owner, path->attribute) : owner;
}

uint64_t key_path_hash(const Expr *key)
{
    return key->kind == EXPR_ATTRIBUTE ? hash_word(key_path_hash(key->operands.items[0]), key_of(key->attribute)) : 0;
}

/* Neighbouring rows get neighbouring buckets, since they are mostly looked up in turn. */
static size_t bucket_of(const Index *index, uint64_t key)
{
    return (hash_word(key & UINT32_MAX, key >> 42) + (key >> 32)) & index->bucket_mask;
}

static const Index *index_of(Evaluator *evaluator, Value set, const Expr *key)
{
    Index *index = map_get(&evaluator->indexes, set.bits, key_path_hash(key));
    if (index)
        return index;
    const size_t count = set_count(set);
    size_t nr_buckets = 1;
    while (nr_buckets < count)
        nr_buckets *= 2;
    Arena *arena = &evaluator->lasting;
    index = ARENA_NEW(arena, Index);
    *index = (Index){nr_buckets - 1, arena_allocate(arena, nr_buckets * sizeof(uint32_t)),
                     arena_allocate(arena, count * sizeof(uint32_t)), arena_allocate(arena, count * sizeof(uint64_t))};
    map_put(&evaluator->indexes, set.bits, key_path_hash(key), index);
    evaluator_charge(evaluator, key->span, count);
    for (size_t i = count; i-- > 0;) {
        const Value value = follow(evaluator->store, key, set_item(set, i));
        if (!is_defined(value))
            continue;
        uint32_t *bucket = &index->buckets[bucket_of(index, value.bits)];
        index->keys[i] = value.bits;
        index->next[i] = *bucket;
        *bucket = (uint32_t)i + 1;
    }
    return index;
}

bool is_indexed(Value set)
{
    return set.set->is_stored && set.set->count >= SHORTEST_INDEXED_SET;
}

static void settle_from(Matches *matches, size_t position)
{
    const Index *index = matches->index;
    const size_t count = set_count(matches->set);
    while (index && position && index->keys[position - 1] != matches->probe.bits)
        position = index->next[position - 1];
    while (!index && position <= count &&
           !values_equal(follow(matches->store, matches->key, set_item(matches->set, position - 1)), matches->probe))
        position++;
    matches->at = position ? position - 1 : count;
}

Matches find_matches(Evaluator *evaluator, Value set, const Expr *key, Value probe)
{
    Matches matches = {
        set_count(set), evaluator->store, set, probe, key, is_indexed(set) ? index_of(evaluator, set, key) : NULL};
    if (!matches.index)
        evaluator_charge(evaluator, key->span, set_count(set));
    if (is_defined(probe))
        settle_from(&matches, matches.index ? matches.index->buckets[bucket_of(matches.index, probe.bits)] : 1);
    return matches;
}

void next_match(Matches *matches)
{
    settle_from(matches, matches->index ? matches->index->next[matches->at] : matches->at + 2);
}
