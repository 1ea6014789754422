#include "collector/probe/observers/memory/shadow.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { TABLES_AT_ONCE = 256, LARGEST_STACK = 1 << 30 };

Chunk *_Atomic *shadow_chunks;

static SpinLock splitting;

bool shadow_start(void)
{
    shadow_chunks = allocate_private(NR_CHUNKS * sizeof *shadow_chunks);
    if (!shadow_chunks)
        return false;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    const size_t depth = limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
    shadow_assign((const char *)&limit - depth, depth + SHADOW_PAGE_SIZE, VARIABLE_STACK, false);
    return true;
}

Chunk *shadow_add_chunk(uintptr_t address)
{
    Chunk *chunk = allocate_private(sizeof *chunk), *other = NULL;
    if (!chunk || atomic_compare_exchange_strong(&shadow_chunks[address / CHUNK_SIZE % NR_CHUNKS], &other, chunk))
        return chunk;
    raw_munmap(chunk, sizeof *chunk);
    return other;
}

static uint16_t *split(PageShadow *page)
{
    static uint16_t *spare;
    static size_t nr_spare;
    if (page->variables)
        return page->variables;
    spin_lock(&splitting);
    if (!nr_spare && (spare = allocate_private(TABLES_AT_ONCE * SHADOW_PAGE_SIZE * sizeof *spare)))
        nr_spare = TABLES_AT_ONCE;
    if (!page->variables && nr_spare) {
        uint16_t *variables = spare + --nr_spare * SHADOW_PAGE_SIZE;
        for (size_t i = 0; i < SHADOW_PAGE_SIZE; i++)
            variables[i] = page->variable;
        page->variables = variables;
    }
    spin_unlock(&splitting);
    return page->variables;
}

/* Memory that the allocator hands out again stays where it is, unless it went back to the kernel meanwhile. */
static void reuse(PageShadow *page, const char *at, bool may_be_placed)
{
    const bool is_there = (page->is_placed || may_be_placed) && is_resident(at);
    if (is_there && page->is_placed && !may_be_placed)
        return;
    page->is_placed = is_there;
    page->was_absent = false;
    page->placement = PLACED_UNSEEN;
    page->home = NO_NODE;
}

void shadow_assign(const void *start, size_t size, uint16_t variable, bool may_be_placed)
{
    for (const char *at = start, *end = at + size; at < end;) {
        const size_t offset = (uintptr_t)at % SHADOW_PAGE_SIZE;
        const size_t length = (size_t)least(end - at, (int64_t)(SHADOW_PAGE_SIZE - offset));
        Chunk *chunk = shadow_chunk((uintptr_t)at);
        if (!chunk)
            return;
        PageShadow *page = page_in(chunk, (uintptr_t)at);
        uint16_t *variables = length < SHADOW_PAGE_SIZE ? split(page) : page->variables;
        for (size_t i = 0; variables && i < length; i++)
            variables[offset + i] = variable;
        if (length == SHADOW_PAGE_SIZE) {
            page->variable = variable;
            if (variable != VARIABLE_OTHER)
                reuse(page, at, may_be_placed);
        }
        at += length;
    }
}

uint16_t shadow_variable_at(uintptr_t address)
{
    Chunk *chunk = shadow_chunk(address);
    return chunk ? variable_in(page_in(chunk, address), address) : VARIABLE_OTHER;
}

void shadow_free(const void *block)
{
    if (shadow_variable_at((uintptr_t)block) != VARIABLE_OTHER)
        shadow_assign(block, malloc_usable_size((void *)block), VARIABLE_OTHER, false);
}

/* The allocator's header lies between two blocks, and belongs to neither. */
size_t shadow_offset_of(uintptr_t address)
{
    enum { HEAP_ALIGNMENT = 8 };
    const WatchedVariable *variable = variable_numbered(shadow_variable_at(address));
    if (variable->kind != VARIABLE_HEAP)
        return variable->kind == VARIABLE_GLOBAL ? address - (uintptr_t)variable->origin.returns[0]
                                                 : address % CACHE_LINE_SIZE;
    size_t offset = address % HEAP_ALIGNMENT;
    while (offset + HEAP_ALIGNMENT < variable->size && shadow_variable_at(address - offset - 1) == variable->number)
        offset += HEAP_ALIGNMENT;
    return offset;
}
