#include "engine/profile/value.h"

#include "base/hash.h"
#include "base/vector.h"

bool set_has(Value set, Value element)
{
    for (size_t i = 0; i < set_count(set); i++)
        if (values_equal(set_item(set, i), element))
            return true;
    return false;
}

static bool sets_equal(Value a, Value b)
{
    if (a.set->count != b.set->count || value_hash(a) != value_hash(b))
        return false;
    for (size_t i = 0; i < a.set->count; i++)
        if (!values_equal(set_item(a, i), set_item(b, i)) && !set_has(b, set_item(a, i)))
            return false;
    return true;
}

bool values_equal(Value a, Value b)
{
    if (is_number(a) && is_number(b) && (a.kind == VALUE_FLOAT || b.kind == VALUE_FLOAT))
        return number_or(a, 0) == number_or(b, 0);
    return a.kind == b.kind && (a.kind == VALUE_SET ? sets_equal(a, b) : a.bits == b.bits);
}

uint64_t value_hash(Value value)
{
    if (is_number(value))
        return hash_word(0, float_value(number_or(value, 0) + 0.0).bits); /* adding 0.0 turns -0.0 into 0.0 */
    uint64_t hash = value.kind == VALUE_SET ? 0 : value.bits;
    for (size_t i = 0; i < set_count(value); i++)
        hash += value_hash(set_item(value, i));
    return hash_word(value.kind, hash);
}

static bool is_run_of_rows(const Value *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (items[i].kind != VALUE_OBJECT || items[i].object.class_id != items[0].object.class_id ||
            items[i].object.row != items[0].object.row + i)
            return false;
    return count > 0;
}

Value set_of_distinct(Arena *arena, const Value *items, size_t count, bool is_stored)
{
    Set *set = ARENA_NEW(arena, Set);
    *set = (Set){.count = count, .is_stored = is_stored};
    if (items && is_run_of_rows(items, count))
        set->first = items[0].object;
    else
        set->items = arena_copy(arena, items, count * sizeof *items);
    return (Value){.kind = VALUE_SET, .set = set};
}

Value set_of_rows(Arena *arena, Object first, size_t count)
{
    const Set set = {.count = count, .first = first, .is_stored = true};
    return (Value){.kind = VALUE_SET, .set = arena_copy(arena, &set, sizeof set)};
}

__attribute__((nonnull)) static bool is_first_of_its_value(Map *seen, const Value *item)
{
    const uint64_t hash = value_hash(*item);
    for (uint64_t collisions = 0;; collisions++) {
        const Value *earlier = map_get(seen, hash, collisions);
        if (!earlier)
            map_put(seen, hash, collisions, (void *)item);
        if (!earlier || values_equal(*earlier, *item))
            return !earlier;
    }
}

Value set_value(Arena *arena, const Value *items, size_t count, bool is_stored)
{
    if (is_run_of_rows(items, count))
        return set_of_distinct(arena, items, count, is_stored);
    Map seen = {0};
    VECTOR(Value) distinct = {0};
    for (size_t i = 0; i < count; i++)
        if (is_first_of_its_value(&seen, &items[i]))
            PUSH(distinct, items[i]);
    const Value set = set_of_distinct(arena, distinct.items, distinct.count, is_stored);
    RELEASE(distinct);
    map_free(&seen);
    return set;
}
