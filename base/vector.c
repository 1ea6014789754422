#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    *capacity = count ? 2 * count : 4;
    if (!arena)
        return reallocate(items, *capacity, item_size);
    void *moved = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(moved, items, count * item_size) : moved;
}

void vector_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
