/* Hash functions, and a map from a pair of words to a pointer. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

/* Finding ids and region fingerprints are stored by users, so these results must never change. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length);
uint64_t hash_string(uint64_t seed, const char *string); /* NULL hashes like "" */
uint64_t hash_word(uint64_t seed, uint64_t word);

uint64_t hash_quickly(const char *bytes, size_t length); /* for tables in memory only */

typedef struct {
    uint64_t first, second;
    void *value;
} MapEntry;

/* A zeroed Map is empty and ready. Values are never NULL. */
typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, uint64_t first, uint64_t second);
void map_put(Map *map, uint64_t first, uint64_t second, void *value);
/* The value, which is first made of so many zeroed bytes from the arena if there is none. */
void *map_obtain(Map *map, uint64_t first, uint64_t second, Arena *arena, size_t size);
void map_free(Map *map);

static inline uint64_t key_of(const void *pointer)
{
    return (uintptr_t)pointer;
}

#endif
