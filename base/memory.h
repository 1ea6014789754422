/* Allocation that cannot fail, and arenas for objects that die together. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* These abort when memory runs out: inputs have limits, so that is never the user's mistake. */
void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *duplicate(const char *string) __attribute__((returns_nonnull));
/* For what is better left out than tried, if it is this large. */
bool memory_has_room(size_t size);

typedef struct ArenaBlock ArenaBlock;

/* A zeroed Arena is empty and ready. */
typedef struct {
    ArenaBlock *newest;
    size_t size;
} Arena;

void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *bytes, size_t length) __attribute__((returns_nonnull));
/* Forgets every object but keeps one block, for an arena that is refilled often. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))

#endif
