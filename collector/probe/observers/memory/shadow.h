/* What exact mode knows of each page and each cache line of the program's memory. */
#ifndef COLLECTOR_PROBE_OBSERVERS_MEMORY_SHADOW_H
#define COLLECTOR_PROBE_OBSERVERS_MEMORY_SHADOW_H

#include "collector/probe/observers/memory/memory.h"

enum {
    SHADOW_PAGE_SIZE = 4096,
    CHUNK_SIZE = 1 << 24,
    NR_CHUNKS = 1 << 24, /* for 48 bits of address */
};

typedef struct {
    uint16_t *_Atomic variables; /* for each byte, if the page has several */
    uint16_t variable;
    uint16_t first_node, home;
    bool is_placed;
    bool was_absent; /* when a team first came to it */
    uint8_t placement;
    uint32_t epoch, nodes; /* the nodes that fetched from it in that interval, a bit each */
} PageShadow;

typedef struct {
    uint64_t written; /* in this epoch, a bit for each byte */
    const void *code; /* of the last write */
    uint32_t epoch, version;
    uint32_t owners; /* which table says who wrote each byte; 0 until there is one */
    uint8_t writer;  /* unless it is shared */
    bool is_shared;  /* it has several writers in this epoch, and the table holds */
    atomic_flag lock;
} LineShadow;

typedef struct {
    PageShadow pages[CHUNK_SIZE / SHADOW_PAGE_SIZE];
    LineShadow lines[CHUNK_SIZE / CACHE_LINE_SIZE];
} Chunk;

extern Chunk *_Atomic *shadow_chunks;

bool shadow_start(void);
Chunk *shadow_add_chunk(uintptr_t address); /* NULL without memory */
void shadow_assign(const void *start, size_t size, uint16_t variable, bool may_be_placed);
void shadow_free(const void *block);
uint16_t shadow_variable_at(uintptr_t address);
/* Within the global or the heap block; for other memory, within the cache line. */
size_t shadow_offset_of(uintptr_t address);

static inline Chunk *shadow_chunk(uintptr_t address)
{
    Chunk *chunk = atomic_load_explicit(&shadow_chunks[address / CHUNK_SIZE % NR_CHUNKS], memory_order_relaxed);
    return chunk ? chunk : shadow_add_chunk(address);
}

static inline PageShadow *page_in(Chunk *chunk, uintptr_t address)
{
    return &chunk->pages[address % CHUNK_SIZE / SHADOW_PAGE_SIZE];
}

static inline uint16_t variable_in(const PageShadow *page, uintptr_t address)
{
    const uint16_t *variables = atomic_load_explicit(&page->variables, memory_order_relaxed);
    return variables ? variables[address % SHADOW_PAGE_SIZE] : page->variable;
}

#endif
