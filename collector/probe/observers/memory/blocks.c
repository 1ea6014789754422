/* The table of large blocks, and the holds that keep parts of them open for the kernel. */
#include <sched.h>

#include "collector/probe/observers/memory/block.h"

enum { FILTER_SIZE = 4096, MOST_BLOCKS_OF_VARIABLE = 64, FEW_FREED = 16 };

/* Apart from the blocks, so that a search reads little. */
static struct {
    _Atomic uintptr_t start, end;
} ranges[MOST_BLOCKS];

Block blocks[MOST_BLOCKS];
_Atomic size_t nr_block_slots;
static _Atomic size_t nr_freed;
static _Atomic uint16_t nr_starts[FILTER_SIZE]; /* by hash, so that most calls of free need no search */

bool block_lock(Block *block)
{
    static PER_THREAD char own;
    const void *self = &own, *owner = NULL;
    for (; !atomic_compare_exchange_strong(&block->owner, &owner, self) && owner != self; owner = NULL)
        sched_yield();
    return owner != self;
}

void block_unlock(Block *block, bool has_locked)
{
    if (has_locked)
        atomic_store(&block->owner, NULL);
}

bool block_overlaps(const Block *block, const void *start, size_t size)
{
    const size_t slot = (size_t)(block - blocks);
    const uintptr_t low = atomic_load_explicit(&ranges[slot].start, memory_order_relaxed),
                    high = atomic_load_explicit(&ranges[slot].end, memory_order_relaxed);
    return (uintptr_t)start < high && ((uintptr_t)start >= low || low - (uintptr_t)start < size);
}

static _Atomic uint16_t *starts_like(uintptr_t start)
{
    return &nr_starts[mix(0, start) % FILTER_SIZE];
}

static void open_pages(Block *block)
{
    for (size_t i = 0; i < block->nr_pages; i++)
        page_protect(&block->pages[i], OPEN);
}

static Block *claim_block(void)
{
    for (size_t slot = 0; slot < MOST_BLOCKS; slot++) {
        if (ranges[slot].end)
            continue;
        const bool has_locked = block_lock(&blocks[slot]);
        if (has_locked && !blocks[slot].variable) {
            for (size_t count = nr_block_slots;
                 count <= slot && !atomic_compare_exchange_weak(&nr_block_slots, &count, slot + 1);) {
            }
            return &blocks[slot];
        }
        block_unlock(&blocks[slot], has_locked);
    }
    return NULL;
}

static void forget(Block *block)
{
    open_pages(block);
    --*starts_like(ranges[block - blocks].start);
    ranges[block - blocks].end = 0;
    block->variable->nr_watched--;
    block->variable = NULL;
    block->nr_pages = 0;
}

/* Of an array that is allocated row by row, rows from all parts stay. */
static void thin_out(WatchedVariable *variable)
{
    variable->stride *= 2;
    for (Block *block = blocks; block < blocks + nr_block_slots; block++) {
        const bool has_locked = block_lock(block);
        if (block->variable == variable && block->ordinal % variable->stride)
            forget(block);
        block_unlock(block, has_locked);
    }
}

bool block_skip(WatchedVariable *variable)
{
    const bool skips = variable->stride && (variable->nr_allocated + 1) % variable->stride;
    variable->nr_allocated += skips;
    return skips;
}

void block_watch(WatchedVariable *variable, const void *start, size_t size, bool may_be_placed)
{
    size_t stride = variable->stride ? variable->stride : 1;
    while (!variable->stride && stride * size < SMALLEST_SAMPLED_SIZE)
        stride *= 2;
    variable->stride = stride;
    const size_t ordinal = ++variable->nr_allocated;
    if (variable->nr_watched >= MOST_BLOCKS_OF_VARIABLE)
        thin_out(variable);
    if (ordinal % variable->stride)
        return;
    blocks_forget(start, size); /* a symbol's alias, or what an allocator that we do not see has freed */
    Block *block = claim_block();
    if (!block)
        return;
    block->variable = variable;
    block->size = size;
    block->ordinal = ordinal;
    variable->nr_watched++;
    ++*starts_like((uintptr_t)start);
    ranges[block - blocks].start = (uintptr_t)start;
    ranges[block - blocks].end = (uintptr_t)start + size;
    pages_choose(block, start, may_be_placed);
    block_unlock(block, true);
}

void blocks_forget(const void *start, size_t size)
{
    for (size_t slot = 0; slot < nr_block_slots; slot++) {
        if (!block_overlaps(&blocks[slot], start, size))
            continue;
        const int64_t begin = clock_now();
        const bool has_locked = block_lock(&blocks[slot]);
        if (block_overlaps(&blocks[slot], start, size))
            forget(&blocks[slot]);
        block_unlock(&blocks[slot], has_locked);
        spend(clock_now() - begin);
    }
}

void block_free(const void *start)
{
    if (atomic_load_explicit(starts_like((uintptr_t)start), memory_order_relaxed) && variable_at(start)) {
        nr_freed++;
        blocks_forget(start, 1);
    }
}

bool blocks_come_and_go(void)
{
    return atomic_load_explicit(&nr_freed, memory_order_relaxed) > FEW_FREED;
}

WatchedVariable *variable_at(const void *address)
{
    for (size_t slot = 0; slot < nr_block_slots; slot++)
        if (block_overlaps(&blocks[slot], address, 1))
            return blocks[slot].variable;
    return NULL;
}

void blocks_open(void)
{
    for (Block *block = blocks; block < blocks + nr_block_slots; block++) {
        const bool has_locked = block_lock(block);
        open_pages(block);
        block_unlock(block, has_locked);
    }
}

/* Another thread may have been changing a page, so its recorded protection cannot be trusted. */
void blocks_after_fork(void)
{
    for (Block *block = blocks; block < blocks + nr_block_slots; block++)
        for (size_t i = 0; i < block->nr_pages; i++)
            real_mprotect(block->pages[i].address, 1, OPEN);
    nr_block_slots = 0;
}

static bool has_page_within(const Block *block, const void *start, size_t size)
{
    for (size_t i = 0; i < block->nr_pages; i++)
        if (page_overlaps(&block->pages[i], start, size))
            return true;
    return false;
}

void blocks_hold(const void *start, size_t size, Block **held, size_t *nr_held, size_t room)
{
    for (Block *block = blocks; block < blocks + nr_block_slots; block++) {
        /* A buffer of unknown size ends with its block. */
        if (!block_overlaps(block, start, size == SIZE_MAX ? 1 : size) || !has_page_within(block, start, size))
            continue;
        const int64_t begin = clock_now();
        const bool has_locked = block_lock(block);
        for (size_t i = 0; i < block->nr_pages; i++)
            if (page_overlaps(&block->pages[i], start, size))
                page_protect(&block->pages[i], OPEN);
        if (*nr_held < room) {
            block->nr_holds++;
            held[(*nr_held)++] = block;
        } else if (block->variable) {
            forget(block);
        }
        block_unlock(block, has_locked);
        spend(clock_now() - begin);
    }
}

void block_release(Block *block, const void *caller)
{
    const int64_t start = clock_now();
    const bool has_locked = block_lock(block);
    block->nr_holds--;
    pages_review(block, caller);
    block_unlock(block, has_locked);
    spend(clock_now() - start);
}
