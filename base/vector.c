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

size_t vector_count_up_to(const void *items, size_t count, size_t item_size, const void *key,
                          int (*compare)(const void *, const void *))
{
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (compare((const char *)items + middle * item_size, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int by_string(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
