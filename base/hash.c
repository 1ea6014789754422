#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

uint64_t hash_word(uint64_t seed, uint64_t word)
{
    uint64_t mixed = (seed ^ (seed >> 29)) * 0x9e3779b97f4a7c15U + word + 1;
    mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93U;
    return mixed ^ (mixed >> 32);
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length)
{
    const unsigned char *byte = bytes;
    uint64_t hash = seed ^ 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ byte[i]) * 0x100000001b3U;
    return hash_word(hash, length);
}

uint64_t hash_string(uint64_t seed, const char *string)
{
    return hash_bytes(seed, string, string ? strlen(string) : 0);
}

uint64_t hash_quickly(const char *bytes, size_t length)
{
    uint64_t hash = length, word = 0;
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_word(hash, word);
    }
    if (length >= sizeof word)
        memcpy(&word, bytes + length - sizeof word, sizeof word);
    for (size_t at = 0; length < sizeof word && at < length; at++)
        word = word << 8 | (unsigned char)bytes[at];
    return hash_word(hash, word);
}

static MapEntry *find_entry(const Map *map, uint64_t first, uint64_t second)
{
    for (size_t i = hash_word(first, second);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

void *map_get(const Map *map, uint64_t first, uint64_t second)
{
    return map->capacity ? find_entry(map, first, second)->value : NULL;
}

static void grow(Map *map)
{
    const Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = allocate_zeroed(map->capacity, sizeof(MapEntry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find_entry(map, old.entries[i].first, old.entries[i].second) = old.entries[i];
    free(old.entries);
}

void map_put(Map *map, uint64_t first, uint64_t second, void *value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    MapEntry *entry = find_entry(map, first, second);
    map->count += !entry->value;
    *entry = (MapEntry){first, second, value};
}

void *map_obtain(Map *map, uint64_t first, uint64_t second, Arena *arena, size_t size)
{
    void *value = map_get(map, first, second);
    if (!value)
        map_put(map, first, second, value = arena_allocate(arena, size));
    return value;
}

void map_free(Map *map)
{
    free(map->entries);
    *map = (Map){0};
}
