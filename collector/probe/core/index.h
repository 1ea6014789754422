/* A thread's records by hash. They are zeroed, lie in the tables, and are NULL when those are full. */
#ifndef COLLECTOR_PROBE_CORE_INDEX_H
#define COLLECTOR_PROBE_CORE_INDEX_H

#include "collector/probe/core/thread.h"

RARE void *index_add(Thread *thread, uint64_t hash, size_t size);

static inline IndexEntry *index_entry(IndexEntry *entries, size_t capacity, uint64_t hash)
{
    size_t i = hash;
    while (entries[i & (capacity - 1)].record && entries[i & (capacity - 1)].hash != hash)
        i++;
    return &entries[i & (capacity - 1)];
}

static inline void *index_find(const Thread *thread, uint64_t hash)
{
    return thread->index.entries ? index_entry(thread->index.entries, thread->index.capacity, hash)->record : NULL;
}

#endif
