/* Each thread's records in the tables, and a private index from a hash to each. */
#include "collector/probe/core/index.h"

#include <sys/mman.h>

enum { FIRST_INDEX_SIZE = 256, BLOCK_SIZE = 16 * 1024 };

static bool grow(Thread *thread)
{
    const size_t capacity = thread->index.entries ? 4 * thread->index.capacity : FIRST_INDEX_SIZE;
    IndexEntry *entries = allocate_private(capacity * sizeof *entries);
    if (!entries)
        return false;
    for (size_t i = 0; thread->index.entries && i < thread->index.capacity; i++)
        if (thread->index.entries[i].record)
            *index_entry(entries, capacity, thread->index.entries[i].hash) = thread->index.entries[i];
    if (thread->index.entries)
        raw_munmap(thread->index.entries, thread->index.capacity * sizeof *entries);
    thread->index.entries = entries;
    thread->index.capacity = capacity;
    return true;
}

static void *allocate_record(Thread *thread, size_t size)
{
    size = (size + 63) & ~(size_t)63;
    if (size > BLOCK_SIZE / 4)
        return process_allocate(thread->process, size);
    if (size > thread->index.nr_free_bytes) {
        char *block = process_allocate(thread->process, BLOCK_SIZE);
        if (!block)
            return NULL;
        thread->index.free_bytes = block;
        thread->index.nr_free_bytes = BLOCK_SIZE;
    }
    thread->index.nr_free_bytes -= size;
    return thread->index.free_bytes + thread->index.nr_free_bytes;
}

void *index_add(Thread *thread, uint64_t hash, size_t size)
{
    if ((!thread->index.entries || 2 * thread->index.count >= thread->index.capacity) && !grow(thread)) {
        process_flag(thread->process, PROCESS_TABLES_FULL);
        return NULL;
    }
    void *record = allocate_record(thread, size);
    if (record) {
        *index_entry(thread->index.entries, thread->index.capacity, hash) = (IndexEntry){hash, record};
        thread->index.count++;
    }
    return record;
}
