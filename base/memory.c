#include "base/memory.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 64 * 1024 };

struct ArenaBlock {
    ArenaBlock *older;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

static void *require(void *block)
{
    if (!block) {
        fputs("aslcheck: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *allocate_zeroed(size_t count, size_t size)
{
    return require(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *block, size_t count, size_t size)
{
    return require(reallocarray(block, count ? count : 1, size ? size : 1));
}

char *duplicate(const char *string)
{
    return require(strdup(string));
}

bool memory_has_room(size_t size)
{
    void *volatile block = malloc(size);
    const bool has_room = block != NULL;
    free(block);
    return has_room;
}

static void *take_bytes(Arena *arena, size_t size, size_t alignment)
{
    ArenaBlock *block = arena->newest;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || start > block->capacity || block->capacity - start < size) {
        const size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        block = reallocate(NULL, 1, sizeof *block + capacity);
        *block = (ArenaBlock){.older = arena->newest, .capacity = capacity};
        arena->newest = block;
        start = 0;
    }
    block->used = start + size;
    arena->size += size;
    return block->bytes + start;
}

void *arena_allocate(Arena *arena, size_t size)
{
    return memset(take_bytes(arena, size, alignof(max_align_t)), 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = take_bytes(arena, size, alignof(max_align_t));
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *bytes, size_t length)
{
    char *copy = take_bytes(arena, length + 1, 1);
    copy[length] = '\0';
    return length ? memcpy(copy, bytes, length) : copy;
}

void arena_reset(Arena *arena)
{
    while (arena->newest && arena->newest->older) {
        ArenaBlock *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    if (arena->newest)
        arena->newest->used = 0;
    arena->size = 0;
}

void arena_free(Arena *arena)
{
    arena_reset(arena);
    free(arena->newest);
    arena->newest = NULL;
}
