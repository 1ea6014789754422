/*
 * A pattern's matches are objects like any others, and are found once for the same arguments. So the store keeps them,
 * which is the one way in which it grows during evaluation: nothing that was there before changes.
 */
#include "asl/limits.h"
#include "engine/eval/evaluator.h"

static Value stored(Store *store, Value value)
{
    if (value.kind != VALUE_SET || value.set->is_stored)
        return value;
    Set *set = arena_copy(&store->arena, value.set, sizeof *set);
    set->items = set->items ? arena_copy(&store->arena, set->items, set->count * sizeof(Value)) : NULL;
    set->is_stored = true;
    return (Value){.kind = VALUE_SET, .set = set};
}

Value evaluate_match(Evaluator *evaluator, const Expr *match, Activation *frame)
{
    Store *store = (Store *)evaluator->store;
    Value values[LIMIT_PATTERN_MEMBERS];
    for (size_t i = 0; i < match->operands.count; i++)
        values[i] = evaluate(evaluator, match->operands.items[i], frame);
    if (++store->nr_matches > LIMIT_MATCHES)
        return evaluator_fail(evaluator, match->span, "patterns have more than %d matches", LIMIT_MATCHES);
    const Value object = store_add_many(store, match->class, 1);
    store->nr_objects--; /* or each match would raise the limit on steps */
    for (size_t i = 0; i < match->operands.count; i++)
        store_set(store, object, match->class->attributes.items[i], stored(store, values[i]));
    return object;
}

Value evaluate_pattern(Evaluator *evaluator, const Definition *pattern, Activation *frame)
{
    Store *store = (Store *)evaluator->store;
    uint64_t key = 0;
    for (size_t i = 0; i < pattern->parameters.count; i++)
        key = hash_word(key + frame->slots[i].value.kind, frame->slots[i].value.bits);
    const Value *known = map_get(&store->matches, key_of(pattern), key);
    if (known)
        return *known;
    const Value matches = stored(store, evaluate_quietly(evaluator, pattern->body, frame));
    if (!evaluator->error)
        map_put(&store->matches, key_of(pattern), key, arena_copy(&store->arena, &matches, sizeof matches));
    return matches;
}
