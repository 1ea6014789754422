#include "engine/attribution/hotspots.h"

#include <assert.h>
#include <string.h>

static int by_seconds(const void *a, const void *b)
{
    const Hotspot *first = a, *second = b;
    const int order = first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                                        : strcmp(first->function, second->function);
    return order ? order : ORDER(first->code.bits, second->code.bits);
}

HotspotList functions_among(Arena *arena, const Store *store, ValueList code)
{
    HotspotList list = {0};
    Map indices = {0};
    EACH (item, code) {
        const char *function = string_or(get(store, *item, ATTR_function), NULL),
                   *module = string_or(get(store, *item, ATTR_module), NULL);
        const double seconds = number_or(get(store, *item, ATTR_seconds), 0);
        if (!function || seconds <= 0)
            continue;
        const size_t *index = map_get(&indices, key_of(function), key_of(module));
        if (!index) {
            map_put(&indices, key_of(function), key_of(module), arena_copy(arena, &list.count, sizeof list.count));
            PUSH_IN(arena, list, (Hotspot){function, .code = *item});
        }
        assert(list.items);
        Hotspot *hotspot = &list.items[index ? *index : list.count - 1];
        hotspot->seconds += seconds;
        if (seconds > number_or(get(store, hotspot->code, ATTR_seconds), 0))
            hotspot->code = *item;
    }
    map_free(&indices);
    SORT(list, by_seconds);
    return list;
}

HotspotList hotspots_among(Arena *arena, const Store *store, Value set)
{
    enum { MOST_HOTSPOTS = 5, LEAST_PERCENT = 5 };
    ValueList code = {0};
    for (size_t i = 0; i < set_count(set); i++)
        PUSH(code, set_item(set, i));
    HotspotList list = functions_among(arena, store, code);
    RELEASE(code);
    double total = 0;
    EACH (hotspot, list)
        total += hotspot->seconds;
    size_t count = 0;
    while (count < list.count && count < MOST_HOTSPOTS &&
           (!count || 100 * list.items[count].seconds >= LEAST_PERCENT * total))
        count++;
    list.count = count;
    return list;
}
