/* Growable arrays of any type. A zeroed vector is empty and ready. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <stdlib.h>

#include "base/memory.h"

#define VECTOR(Type)            \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

void *vector_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
void vector_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
size_t vector_count_up_to(const void *items, size_t count, size_t item_size, const void *key,
                          int (*compare)(const void *, const void *));

/* Appends to a vector whose items live in an arena, or on the heap if the arena is NULL. */
#define PUSH_IN(arena, vector, ...)                                                                                  \
    do {                                                                                                             \
        const __typeof__(*(vector).items) pushed_ = (__VA_ARGS__);                                                   \
        if (!(vector).items || (vector).count >= (vector).capacity)                                                  \
            (vector).items = vector_grow(arena, (vector).items, (vector).count, &(vector).capacity, sizeof pushed_); \
        (vector).items[(vector).count++] = pushed_;                                                                  \
    } while (0)

#define PUSH(vector, ...) PUSH_IN(NULL, vector, __VA_ARGS__)
#define RELEASE(vector) (free((vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)
#define SORT(vector, compare) vector_sort((vector).items, (vector).count, sizeof *(vector).items, compare)
/* In a sorted vector, how many items are not after the one that the key points to. */
#define COUNT_UP_TO(vector, key, compare) \
    vector_count_up_to((vector).items, (vector).count, sizeof *(vector).items, key, compare)
#define LAST(vector) ((vector).items[(vector).count - 1])

/* Loops with a pointer to each item. The vector must not grow meanwhile. */
#define EACH(item, vector) \
    for (__typeof__(*(vector).items) *item = (vector).items; item && item < (vector).items + (vector).count; item++)

/* The result of a qsort comparison of two numbers. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef VECTOR(const char *) StringList;

int by_string(const void *a, const void *b); /* for sorting one */

#endif
