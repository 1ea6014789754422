/* A large block of memory, and the pages in it that stand for the rest. */
#ifndef COLLECTOR_PROBE_OBSERVERS_MEMORY_BLOCK_H
#define COLLECTOR_PROBE_OBSERVERS_MEMORY_BLOCK_H

#include <sys/mman.h>

#include "collector/probe/observers/memory/memory.h"

enum { MOST_BLOCKS = 512, FEWEST_PAGES = 8, MOST_PAGES = 64, OPEN = PROT_READ | PROT_WRITE };

typedef struct {
    char *address;
    int protection;
    PageOrigin placement;
    uint16_t first_node, last_node;
    uint64_t last_series; /* in which last_node came */
    bool is_common;       /* different nodes have come in one series */
    bool is_sampled;      /* in the latest window */
} Page;

struct Block {
    const void *_Atomic owner; /* of its lock */
    WatchedVariable *variable; /* NULL if the slot is free */
    size_t ordinal;            /* among its variable's */
    size_t size, nr_pages, nr_sampled, nr_holds;
    bool is_fresh; /* it had no pages yet when it was allocated */
    bool is_new;   /* no team has run since serial code allocated it */
    Page pages[MOST_PAGES];
};

extern Block blocks[MOST_BLOCKS];
extern _Atomic size_t nr_block_slots;

/* blocks.c. Locking gives false if this thread has the lock already: a signal handler that interrupted it may fault. */
bool block_lock(Block *block);
void block_unlock(Block *block, bool has_locked);
bool block_overlaps(const Block *block, const void *start, size_t size);

/* pages.c, under the block's lock */
void pages_choose(Block *block, const char *start, bool may_be_placed);
bool page_overlaps(const Page *page, const char *start, size_t size);
void page_protect(Page *page, int protection);
/* After a call that held them, and may have touched them first. */
void pages_review(Block *block, const void *caller);

#endif
