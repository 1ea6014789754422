/*
 * The large blocks of memory, and the pages in each that stand for the rest. A page is closed to learn who comes next,
 * and that thread's fault opens it. Until a page has been written it has no home, and a read leaves it read-only.
 */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/memory/memory.h"

enum { MOST_BLOCKS = 512, FEWEST_PAGES = 8, MOST_PAGES = 64, BYTES_PER_SAMPLE = 1024 * 1024, FILTER_SIZE = 4096 };

typedef struct {
    char *address;
    int protection;
    Placement placement;
    uint16_t first_node, last_node;
    uint64_t last_series; /* in which last_node came */
    bool is_common;       /* different nodes have come in one series */
} Page;

struct Block {
    const void *_Atomic owner; /* of its lock */
    Variable *variable;        /* NULL if the slot is free */
    size_t bytes_per_page, nr_pages, nr_holds;
    Page pages[MOST_PAGES];
};

/* Apart from the blocks, so that a search reads little. */
static struct {
    _Atomic uintptr_t start, end;
} ranges[MOST_BLOCKS];

static Block blocks[MOST_BLOCKS];
static _Atomic size_t nr_slots;
static _Atomic uint16_t nr_starts[FILTER_SIZE]; /* by hash, so that most calls of free need no search */
static _Atomic uint64_t nr_openings;
static PER_THREAD uint64_t openings_at_last_retry;

enum { OPEN = PROT_READ | PROT_WRITE };

/* False if this thread has it already: a signal handler that interrupted it may fault. */
static bool lock(Block *block)
{
    const void *self = &openings_at_last_retry, *owner = NULL;
    for (; !atomic_compare_exchange_strong(&block->owner, &owner, self) && owner != self; owner = NULL)
        sched_yield();
    return owner != self;
}

static void unlock(Block *block, bool has_locked)
{
    if (has_locked)
        atomic_store(&block->owner, NULL);
}

static bool overlaps(size_t slot, const void *start, size_t size)
{
    const uintptr_t low = atomic_load_explicit(&ranges[slot].start, memory_order_relaxed),
                    high = atomic_load_explicit(&ranges[slot].end, memory_order_relaxed);
    return (uintptr_t)start < high && ((uintptr_t)start >= low || low - (uintptr_t)start < size);
}

static _Atomic uint16_t *starts_like(uintptr_t start)
{
    return &nr_starts[mix(0, start) % FILTER_SIZE];
}

/* Past the kernel's limit on mappings a page cannot be closed, and stays as it is. */
static void protect(Page *page, int protection)
{
    const int saved = errno;
    if (page->protection == protection)
        return;
    if (protection != PROT_NONE)
        nr_openings++;
    if (real_mprotect(page->address, 1, protection) == 0)
        page->protection = protection;
    errno = saved;
}

static void open_pages(Block *block)
{
    for (size_t i = 0; i < block->nr_pages; i++)
        protect(&block->pages[i], OPEN);
}

static void place(const Block *block, Page *page, const void *code, bool may_unwind)
{
    const Toucher toucher = present_toucher();
    page->placement = (Placement)toucher;
    page->first_node = present_node();
    variable_note_touch(block->variable, toucher, block->bytes_per_page, code, may_unwind);
}

/* A page without a home that was open meanwhile may have got one: from the call that held it, or unseen. */
static void review(const Block *block, Page *page, const void *caller)
{
    if (page->protection != OPEN || page->placement != NOT_PLACED || !is_resident(page->address))
        return;
    if (caller)
        place(block, page, caller, true);
    else
        page->placement = PLACED_UNSEEN;
}

static bool may_close(const Block *block)
{
    return block->variable && !block->nr_holds && memory_method == MEMORY_SAMPLED;
}

/* One page from each of equal parts. It varies, lest a pattern fit it, but keeps off the edges, where threads meet. */
static void choose_pages(Block *block, const char *start, size_t size)
{
    const size_t page_size = (size_t)getpagesize(), skipped = -(uintptr_t)start % page_size;
    const size_t whole = size > skipped ? (size - skipped) / page_size : 0;
    size_t count = FEWEST_PAGES;
    while (count < MOST_PAGES && 2 * count * BYTES_PER_SAMPLE <= size)
        count *= 2;
    block->nr_pages = count = count < whole ? count : whole;
    block->bytes_per_page = count ? size / count : 0;
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * whole / count, length = (i + 1) * whole / count - first;
        const size_t index = first + (length > 2 ? 1 + mix(mix(size, i), 0) % (length - 2) : 0);
        block->pages[i] = (Page){(char *)start + skipped + index * page_size, OPEN, .placement = NOT_PLACED};
    }
}

static Block *claim_block(void)
{
    for (size_t slot = 0; slot < MOST_BLOCKS; slot++) {
        if (ranges[slot].end)
            continue;
        const bool has_locked = lock(&blocks[slot]);
        if (has_locked && !blocks[slot].variable) {
            for (size_t count = nr_slots;
                 count <= slot && !atomic_compare_exchange_weak(&nr_slots, &count, slot + 1);) {
            }
            return &blocks[slot];
        }
        unlock(&blocks[slot], has_locked);
    }
    return NULL;
}

void block_watch(Variable *variable, const void *start, size_t size, bool may_be_placed)
{
    blocks_forget(start, size); /* a symbol's alias, or what an allocator that we do not see has freed */
    Block *block = claim_block();
    if (!block)
        return;
    block->variable = variable;
    choose_pages(block, start, size);
    ++*starts_like((uintptr_t)start);
    ranges[block - blocks].start = (uintptr_t)start;
    ranges[block - blocks].end = (uintptr_t)start + size;
    const bool closes = may_close(block) && can_afford_pages(block->nr_pages, true);
    for (size_t i = 0; closes && i < block->nr_pages; i++) {
        if (may_be_placed)
            review(block, &block->pages[i], NULL);
        if (block->pages[i].placement == NOT_PLACED)
            protect(&block->pages[i], PROT_NONE);
    }
    unlock(block, true);
}

static void forget(Block *block)
{
    open_pages(block);
    --*starts_like(ranges[block - blocks].start);
    ranges[block - blocks].end = 0;
    block->variable = NULL;
    block->nr_pages = 0;
}

void blocks_forget(const void *start, size_t size)
{
    for (size_t slot = 0; slot < nr_slots; slot++) {
        if (!overlaps(slot, start, size))
            continue;
        const int64_t begin = clock_now();
        const bool has_locked = lock(&blocks[slot]);
        if (overlaps(slot, start, size))
            forget(&blocks[slot]);
        unlock(&blocks[slot], has_locked);
        spend(clock_now() - begin);
    }
}

void block_free(const void *start)
{
    if (atomic_load_explicit(starts_like((uintptr_t)start), memory_order_relaxed))
        blocks_forget(start, 1);
}

Variable *variable_at(const void *address)
{
    for (size_t slot = 0; slot < nr_slots; slot++)
        if (overlaps(slot, address, 1))
            return blocks[slot].variable;
    return NULL;
}

size_t blocks_count_open_pages(void)
{
    size_t count = 0;
    for (const Block *block = blocks; block < blocks + nr_slots; block++)
        for (size_t i = 0; i < block->nr_pages; i++)
            count += block->pages[i].protection == OPEN;
    return count;
}

void blocks_close(void)
{
    for (Block *block = blocks; block < blocks + nr_slots; block++) {
        const bool has_locked = lock(block);
        for (Page *page = block->pages; may_close(block) && page < block->pages + block->nr_pages; page++) {
            review(block, page, NULL);
            if (page->protection == OPEN)
                protect(page, PROT_NONE);
        }
        unlock(block, has_locked);
    }
}

void blocks_open(void)
{
    for (Block *block = blocks; block < blocks + nr_slots; block++) {
        const bool has_locked = lock(block);
        open_pages(block);
        unlock(block, has_locked);
    }
}

/* Another thread may have been changing a page, so its recorded protection cannot be trusted. */
void blocks_after_fork(void)
{
    for (Block *block = blocks; block < blocks + nr_slots; block++)
        for (size_t i = 0; i < block->nr_pages; i++)
            real_mprotect(block->pages[i].address, 1, OPEN);
    nr_slots = 0;
}

static bool is_within(const Page *page, const char *start, size_t size)
{
    return start < page->address + getpagesize() && (start >= page->address || (size_t)(page->address - start) < size);
}

static bool has_page_within(const Block *block, const void *start, size_t size)
{
    for (size_t i = 0; i < block->nr_pages; i++)
        if (is_within(&block->pages[i], start, size))
            return true;
    return false;
}

void blocks_hold(const void *start, size_t size, Block **held, size_t *nr_held, size_t room)
{
    for (Block *block = blocks; block < blocks + nr_slots; block++) {
        /* A buffer of unknown size ends with its block. */
        if (!overlaps((size_t)(block - blocks), start, size == SIZE_MAX ? 1 : size) ||
            !has_page_within(block, start, size))
            continue;
        const int64_t begin = clock_now();
        const bool has_locked = lock(block);
        for (size_t i = 0; i < block->nr_pages; i++)
            if (is_within(&block->pages[i], start, size))
                protect(&block->pages[i], OPEN);
        if (*nr_held < room) {
            block->nr_holds++;
            held[(*nr_held)++] = block;
        } else if (block->variable) {
            forget(block);
        }
        unlock(block, has_locked);
        spend(clock_now() - begin);
    }
}

void block_release(Block *block, const void *caller)
{
    const int64_t start = clock_now();
    const bool has_locked = lock(block);
    block->nr_holds--;
    for (Page *page = block->pages; block->variable && page < block->pages + block->nr_pages; page++) {
        if (page->protection != OPEN || page->placement != NOT_PLACED || !can_afford_pages(0, true))
            continue;
        review(block, page, caller);
        if (page->placement == NOT_PLACED && may_close(block))
            protect(page, PROT_NONE);
    }
    unlock(block, has_locked);
    spend(clock_now() - start);
}

/* The thread is taken to fetch each cache line of the page once, and of those that the page stands for. */
static void count_sample(const Block *block, Page *page)
{
    const Window *window = present_window();
    Figures *figures =
        window ? figures_for(this_thread, (Subject){TALLY_ACCESSES, {block->variable->number, window->series}}) : NULL;
    if (!figures)
        return;
    const uint16_t node = present_node(), home = home_of(page->address, page->placement, page->first_node);
    const int64_t lines = window->weight * (int64_t)(block->bytes_per_page / CACHE_LINE_SIZE);
    if (page->last_series == window->series)
        page->is_common |= page->last_node != node;
    page->last_series = window->series;
    page->last_node = node;
    figures->values[ACCESS_SAMPLES]++;
    figures->values[ACCESS_ALL] += lines;
    if (count_transfers(figures->values, lines, node, home, home == page->first_node ? page->placement : PLACED_UNSEEN,
                        page->is_common))
        figures->values[ACCESS_REMOTE] += lines;
    variable_publish(block->variable, this_thread);
}

static bool take_fault(const Block *block, Page *page, bool is_write, const void *code, bool may_unwind)
{
    if (page->placement == NOT_PLACED && !is_write && page->protection == PROT_NONE) {
        protect(page, PROT_READ);
        return page->protection == PROT_READ;
    }
    if (page->placement == NOT_PLACED)
        place(block, page, code, may_unwind);
    protect(page, OPEN);
    count_sample(block, page);
    return page->protection == OPEN;
}

bool blocks_take_fault(const void *address, bool is_write, const void *code, bool may_unwind)
{
    bool is_taken = false;
    for (Block *block = blocks; block < blocks + nr_slots && !is_taken; block++) {
        if (!overlaps((size_t)(block - blocks), address, 1))
            continue;
        const bool has_locked = lock(block);
        for (Page *page = block->pages; page < block->pages + block->nr_pages; page++) {
            /* This thread was interrupted between closing the page and noting that. */
            if (is_within(page, address, 1) && page->protection == OPEN && !has_locked)
                is_taken = real_mprotect(page->address, 1, OPEN) == 0;
            else if (is_within(page, address, 1) && page->protection != OPEN)
                is_taken = take_fault(block, page, is_write, code, may_unwind);
        }
        unlock(block, has_locked);
    }
    /* Another thread may have opened the page meanwhile. A fault that is the program's own comes again. */
    const uint64_t openings = nr_openings;
    is_taken |= openings != openings_at_last_retry;
    openings_at_last_retry = openings;
    return is_taken;
}
