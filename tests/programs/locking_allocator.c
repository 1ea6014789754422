/* An allocator that takes a mutex from its first call on, which may come from the loader. */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER = 16 };

static _Alignas(HEADER) char arena[64 << 20];
static size_t used;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

void *calloc(size_t count, size_t each)
{
    const size_t size = (count * each + HEADER - 1) / HEADER * HEADER;
    pthread_mutex_lock(&guard);
    char *block = size < sizeof arena - used - HEADER ? arena + used + HEADER : NULL;
    used += block ? size + HEADER : 0;
    pthread_mutex_unlock(&guard);
    if (block)
        memcpy(block - HEADER, &size, sizeof size);
    return block;
}

void *malloc(size_t size)
{
    return calloc(1, size);
}

void free(void *block)
{
    (void)block;
}

void *realloc(void *block, size_t size)
{
    size_t old = 0;
    void *moved = calloc(1, size);
    if (block && moved) {
        memcpy(&old, (char *)block - HEADER, sizeof old);
        memcpy(moved, block, old < size ? old : size);
    }
    return moved;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
