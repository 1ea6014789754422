/*
 * A page is closed to learn who comes next, and that thread's fault opens it. Until a page has been written it has no
 * home, and a read leaves it read-only. Faults are dear, so serial code meets only one closed page in a new block: that
 * gives its line, and the kernel tells which of the others it has touched.
 */
#include <errno.h>
#include <unistd.h>

#include "collector/probe/core/figures.h"
#include "collector/probe/observers/memory/block.h"

enum { BYTES_PER_PAGE = 1024 * 1024 };

static _Atomic uint64_t nr_openings;
static _Atomic bool has_new_blocks;
static PER_THREAD uint64_t openings_at_last_retry;

bool page_overlaps(const Page *page, const char *start, size_t size)
{
    return start < page->address + getpagesize() && (start >= page->address || (size_t)(page->address - start) < size);
}

/* Past the kernel's limit on mappings a page cannot be closed, and stays as it is. */
void page_protect(Page *page, int protection)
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

static bool may_close(const Block *block)
{
    return block->variable && !block->nr_holds && memory_method == MEMORY_SAMPLED;
}

static bool is_unwatched(const Page *page)
{
    return page->placement == NOT_PLACED && page->protection == OPEN;
}

/* With those of its variable that it stands for. */
static size_t bytes_of(const Block *block)
{
    return block->size * block->variable->stride;
}

static void place(const Block *block, Page *page, const void *code, bool may_unwind)
{
    const Toucher toucher = present_toucher();
    page->placement = (PageOrigin)toucher;
    page->first_node = present_node();
    variable_note_touch(block->variable, toucher, bytes_of(block) / block->nr_pages, code, may_unwind);
}

static bool is_unknown(const WatchedVariable *variable)
{
    return !variable->first_touches[TOUCHED_SERIALLY].bytes && !variable->first_touches[TOUCHED_BY_TEAM].bytes;
}

/* Where a line allocates again and again, windows go before the first touches of yet another block. */
static bool can_afford_placing(const Block *block, size_t count)
{
    return is_unknown(block->variable) ? can_afford_pages(count, true) : can_afford_pages(count + MOST_PAGES, false);
}

/* One page from each of equal parts. It varies, lest a pattern fit it, but keeps off the edges, where threads meet. */
void pages_choose(Block *block, const char *start, bool may_be_placed)
{
    const size_t page_size = (size_t)getpagesize(), skipped = -(uintptr_t)start % page_size;
    const size_t whole = block->size > skipped ? (block->size - skipped) / page_size : 0;
    /* Of many rows, a page or two each are enough. */
    size_t count = block->size < SMALLEST_SAMPLED_SIZE ? 1 : block->variable->stride > 1 ? 2 : FEWEST_PAGES;
    while (count >= FEWEST_PAGES && count < MOST_PAGES && 2 * count * BYTES_PER_PAGE <= block->size)
        count *= 2;
    block->nr_pages = count = count < whole ? count : whole;
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * whole / count, length = (i + 1) * whole / count - first;
        const size_t index = first + (length > 2 ? 1 + mix(mix(block->size, i), 0) % (length - 2) : 0);
        Page *page = &block->pages[i];
        *page = (Page){(char *)start + skipped + index * page_size, OPEN, .placement = NOT_PLACED};
        if (may_be_placed && is_resident(page->address))
            page->placement = PLACED_UNSEEN;
    }
    block->is_new = !this_thread || !this_thread->strand;
    block->is_fresh = count && block->is_new && !is_resident(block->pages[count - 1].address);
    has_new_blocks = true;
    if (!count || !may_close(block) || !can_afford_placing(block, block->is_new ? 1 : count))
        return;
    for (Page *page = block->pages; page < block->pages + count; page++)
        if (is_unwatched(page) && (!block->is_new || page == block->pages))
            page_protect(page, PROT_NONE);
}

void pages_watch_serial_code(void)
{
    for (Block *block = blocks; block < blocks + nr_block_slots; block++) {
        const bool has_locked = block_lock(block);
        if (block->nr_pages && may_close(block) && is_unwatched(block->pages) && can_afford_placing(block, 1))
            page_protect(block->pages, PROT_NONE);
        block_unlock(block, has_locked);
    }
}

void pages_review(Block *block, const void *caller)
{
    for (Page *page = block->pages; block->variable && page < block->pages + block->nr_pages; page++) {
        if (!is_unwatched(page) || (block->is_new && page != block->pages) || !can_afford_pages(0, true))
            continue;
        if (is_resident(page->address))
            place(block, page, caller, true);
        else if (may_close(block))
            page_protect(page, PROT_NONE);
    }
}

/* Memory that is used again has its pages already. There the closed page tells, or else the blocks before it do. */
static bool was_filled_serially(Block *block)
{
    const WatchedVariable *variable = block->variable;
    return is_unwatched(block->pages)
               ? variable->first_touches[TOUCHED_SERIALLY].bytes > 4 * variable->first_touches[TOUCHED_BY_TEAM].bytes
               : block->pages->placement == PLACED_SERIALLY;
}

static void note_serial_touches(Block *block)
{
    const Page *first = block->pages;
    const bool is_serial = block->is_fresh || was_filled_serially(block);
    const uint16_t node = first->placement == PLACED_SERIALLY ? first->first_node : first_thread_node;
    for (Page *page = block->pages; is_serial && page < block->pages + block->nr_pages; page++) {
        if (!is_unwatched(page) || !is_resident(page->address))
            continue;
        page->placement = PLACED_SERIALLY;
        page->first_node = node;
        variable_note_touch(block->variable, TOUCHED_SERIALLY, bytes_of(block) / block->nr_pages, NULL, false);
    }
}

/* Each stride-th page, in a block that has enough. */
static bool is_chosen(const Block *block, const Page *page, size_t stride)
{
    return block->nr_pages < FEWEST_PAGES || (size_t)(page - block->pages) % stride == stride / 2;
}

void pages_watch_new_blocks(void)
{
    if (!atomic_load_explicit(&has_new_blocks, memory_order_relaxed) || !atomic_exchange(&has_new_blocks, false))
        return;
    const int64_t start = clock_now();
    size_t nr_unplaced = 0;
    for (const Block *block = blocks; block < blocks + nr_block_slots; block++)
        nr_unplaced +=
            block->is_new && block->nr_pages && block->pages[0].placement != PLACED_SERIALLY ? block->nr_pages : 0;
    const size_t stride = affordable_stride(nr_unplaced, true);
    for (Block *block = blocks; block < blocks + nr_block_slots; block++) {
        const bool has_locked = block_lock(block);
        if (block->is_new && block->nr_pages && may_close(block)) {
            note_serial_touches(block);
            const bool closes =
                is_unknown(block->variable) ? can_afford_pages(0, true) : can_afford_placing(block, block->nr_pages);
            for (Page *page = block->pages; closes && page < block->pages + block->nr_pages; page++)
                if (is_unwatched(page) && is_chosen(block, page, stride ? stride : WIDEST_STRIDE))
                    page_protect(page, PROT_NONE);
        }
        block->is_new = false;
        block_unlock(block, has_locked);
    }
    note_spending(clock_now() - start);
}

/* The model cannot use a page whose first touch it missed. */
static bool is_of_use(const Page *page)
{
    return page->placement != PLACED_UNSEEN || !process_settings()->nr_modelled_nodes;
}

void pages_count(size_t *nr_open, size_t *nr_closed)
{
    *nr_open = *nr_closed = 0;
    for (const Block *block = blocks; block < blocks + nr_block_slots; block++) {
        for (const Page *page = block->pages; page < block->pages + block->nr_pages; page++) {
            *nr_open += page->protection == OPEN && is_of_use(page);
            *nr_closed += page->protection != OPEN && page->placement != NOT_PLACED;
        }
    }
}

void pages_close(size_t stride)
{
    for (Block *block = blocks; block < blocks + nr_block_slots; block++) {
        const bool has_locked = block_lock(block);
        block->nr_sampled = 0;
        for (Page *page = block->pages; page < block->pages + block->nr_pages; page++) {
            page->is_sampled = may_close(block) && is_chosen(block, page, stride);
            if (page->is_sampled && is_unwatched(page) && is_resident(page->address))
                page->placement = PLACED_UNSEEN;
            page->is_sampled &= is_of_use(page);
            block->nr_sampled += page->is_sampled;
            if (page->is_sampled && page->protection == OPEN)
                page_protect(page, PROT_NONE);
        }
        block_unlock(block, has_locked);
    }
}

/* The thread is taken to fetch each cache line of the page once, and of those that the page stands for. */
static void count_sample(const Block *block, Page *page)
{
    HOLD(thread, this_thread);
    const Window *window = thread && page->is_sampled ? present_window() : NULL;
    Figures *figures =
        window ? figures_for(thread, (Subject){FIGURES_ACCESSES, {block->variable->number, window->series}}) : NULL;
    if (!figures)
        return;
    const uint16_t node = present_node(), home = home_of(page->address, page->placement, page->first_node);
    const int64_t lines = window->weight * (int64_t)(bytes_of(block) / block->nr_sampled / CACHE_LINE_SIZE);
    if (page->last_series == window->series)
        page->is_common |= page->last_node != node;
    page->last_series = window->series;
    page->last_node = node;
    figures->values[ACCESS_SAMPLES]++;
    figures->values[ACCESS_ALL] += lines;
    if (count_transfers(figures->values, lines, node, home,
                        placement_in(block->variable, home == page->first_node ? page->placement : PLACED_UNSEEN),
                        page->is_common))
        figures->values[ACCESS_REMOTE] += lines;
    variable_publish(block->variable, thread);
}

static bool take_fault(const Block *block, Page *page, bool is_write, const void *code, bool may_unwind)
{
    if (page->placement == NOT_PLACED && !is_write && page->protection == PROT_NONE) {
        page_protect(page, PROT_READ);
        return page->protection == PROT_READ;
    }
    if (page->placement == NOT_PLACED)
        place(block, page, code, may_unwind);
    page_protect(page, OPEN);
    count_sample(block, page);
    return page->protection == OPEN;
}

bool pages_take_fault(const void *address, bool is_write, const void *code, bool may_unwind)
{
    bool is_taken = false;
    for (Block *block = blocks; block < blocks + nr_block_slots && !is_taken; block++) {
        if (!block_overlaps(block, address, 1))
            continue;
        const bool has_locked = block_lock(block);
        for (Page *page = block->pages; page < block->pages + block->nr_pages; page++) {
            /* This thread was interrupted between closing the page and noting that. */
            if (page_overlaps(page, address, 1) && page->protection == OPEN && !has_locked)
                is_taken = real_mprotect(page->address, 1, OPEN) == 0;
            else if (page_overlaps(page, address, 1) && page->protection != OPEN)
                is_taken = take_fault(block, page, is_write, code, may_unwind);
        }
        block_unlock(block, has_locked);
    }
    /* Another thread may have opened the page meanwhile. A fault that is the program's own comes again. */
    const uint64_t openings = nr_openings;
    is_taken |= openings != openings_at_last_retry;
    openings_at_last_retry = openings;
    return is_taken;
}
