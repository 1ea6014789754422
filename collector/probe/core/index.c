/* Each thread's records in the tables, and a private index from a hash to each. */
#include "collector/probe/core/index.h"

#include <sys/mman.h>

#include "collector/probe/host/process.h"

enum { FIRST_INDEX_SIZE = 256, BLOCK_SIZE = 16 * 1024 };

static bool grow(Thread *thread)
{
    const size_t capacity = thread->index ? 4 * thread->index_capacity : FIRST_INDEX_SIZE;
    IndexEntry *entries = allocate_private(capacity * sizeof *entries);
    if (!entries)
        return false;
    for (size_t i = 0; thread->index && i < thread->index_capacity; i++)
        if (thread->index[i].record)
            *index_entry(entries, capacity, thread->index[i].hash) = thread->index[i];
    if (thread->index)
        munmap(thread->index, thread->index_capacity * sizeof *entries);
    thread->index = entries;
    thread->index_capacity = capacity;
    return true;
}

static void *allocate_record(Thread *thread, size_t size)
{
    size = (size + 63) & ~(size_t)63;
    if (size > BLOCK_SIZE / 4)
        return process_allocate(thread->process, size);
    if (size > thread->nr_free_bytes) {
        char *block = process_allocate(thread->process, BLOCK_SIZE);
        if (!block)
            return NULL;
        thread->free_bytes = block;
        thread->nr_free_bytes = BLOCK_SIZE;
    }
    thread->nr_free_bytes -= size;
    return thread->free_bytes + thread->nr_free_bytes;
}

void *index_add(Thread *thread, uint64_t hash, size_t size)
{
    if ((!thread->index || 2 * thread->nr_indexed >= thread->index_capacity) && !grow(thread)) {
        process_flag(thread->process, PROCESS_TABLES_FULL);
        return NULL;
    }
    void *record = allocate_record(thread, size);
    if (record) {
        *index_entry(thread->index, thread->index_capacity, hash) = (IndexEntry){hash, record};
        thread->nr_indexed++;
    }
    return record;
}
