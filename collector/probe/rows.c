/* Each thread's rows: an index from key to row, and the choice of instances to keep. */
#include <sys/mman.h>

#include "collector/probe/probe.h"

enum { FIRST_INDEX_SIZE = 256, BLOCK_SIZE = 16 * 1024 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

uint64_t path_below(uint64_t parent, Site site, RowKind kind)
{
    return mix(mix(mix(kind + 1, parent), site), kind) | 1;
}

static RowEntry *find_entry(RowEntry *entries, size_t capacity, uint64_t hash)
{
    size_t i = hash;
    while (entries[i & (capacity - 1)].row && entries[i & (capacity - 1)].hash != hash)
        i++;
    return &entries[i & (capacity - 1)];
}

static bool grow_index(Thread *thread)
{
    const size_t capacity = thread->rows ? 4 * thread->row_capacity : FIRST_INDEX_SIZE;
    RowEntry *entries = allocate_private(capacity * sizeof *entries);
    if (!entries)
        return false;
    for (size_t i = 0; thread->rows && i < thread->row_capacity; i++)
        if (thread->rows[i].row)
            *find_entry(entries, capacity, thread->rows[i].hash) = thread->rows[i];
    if (thread->rows)
        munmap(thread->rows, thread->row_capacity * sizeof *entries);
    thread->rows = entries;
    thread->row_capacity = capacity;
    return true;
}

static void *allocate_row(Thread *thread, size_t size)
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

/* A team's instances come from its stretches. Rows that every thread has a copy of keep fewer. */
static Sampler sampler_for(RowKind kind)
{
    if (kind == ROW_STRETCH)
        return (Sampler){.capacity = {12, 4, 48}};
    if (kind == ROW_SERIAL)
        return (Sampler){.capacity = {0, 4, 12}};
    return kind >= ROW_MASTER ? (Sampler){.capacity = {2, 2, 12}} : (Sampler){.capacity = {0}};
}

static Row *create_row(Thread *thread, const RowKey *key, uint64_t hash)
{
    const Sampler sampler = sampler_for(key->kind);
    const uint32_t nr_times = key->kind <= ROW_STRETCH ? key->team_size : 1;
    const size_t nr_instances = (size_t)sampler.capacity[0] + sampler.capacity[1] + sampler.capacity[2];
    if ((!thread->rows || 2 * thread->nr_rows >= thread->row_capacity) && !grow_index(thread)) {
        process_flag(thread->process, PROCESS_TABLES_FULL);
        return NULL;
    }
    Row *row = allocate_row(thread, sizeof *row + nr_times * sizeof(Times) + nr_instances * sizeof(Instance));
    if (!row)
        return NULL;
    row->key = *key;
    row->nr_times = nr_times;
    row->sampler = sampler;
    process_link(thread->process, &thread->process->first_row, &row->next, row);
    *find_entry(thread->rows, thread->row_capacity, hash) = (RowEntry){hash, row};
    thread->nr_rows++;
    return row;
}

Row *row_find(Thread *thread, const RowKey *key)
{
    const uint64_t team =
        (uint64_t)key->team_size << 40 ^ (uint64_t)key->width << 20 ^ key->thread ^ (uint64_t)key->role << 60;
    const uint64_t hash = mix(mix(mix(key->path, 0), key->other), team);
    Row *row = thread->rows ? find_entry(thread->rows, thread->row_capacity, hash)->row : NULL;
    return row ? row : create_row(thread, key, hash);
}

Row *row_for(Thread *thread, RowKind kind, Site site, uint64_t parent_path)
{
    const Member *member = thread->member;
    const RowKey key = {path_below(parent_path, site, kind),
                        parent_path,
                        site,
                        0,
                        member->team_size,
                        member->width,
                        member->index,
                        (uint16_t)kind,
                        0};
    Row *row = row_find(thread, &key);
    if (!row)
        thread->overflow_row->key = key;
    return row ? row : thread->overflow_row;
}

static int64_t merit(const Instance *instance, Keep group)
{
    return group == KEPT_FOR_WAITING ? times_in_sync(&instance->times) : instance->times.of[METRIC_DURATION];
}

/* Lets the candidate into a group of extremes if it belongs there. Gives the instance that is left over, or NULL. */
static const Instance *offer_extreme(Sampler *sampler, Keep group, Instance *kept, const Instance *candidate,
                                     Instance *ousted)
{
    const size_t capacity = sampler->capacity[group];
    const bool is_full = sampler->count[group] == capacity;
    if (is_full && (capacity == 0 || merit(candidate, group) <= sampler->least[group]))
        return candidate;
    /* The group is in rising order. */
    size_t at = is_full ? 0 : sampler->count[group];
    const Instance entering = *candidate;
    if (is_full) {
        *ousted = kept[0];
        for (; at + 1 < capacity && merit(&kept[at + 1], group) < merit(&entering, group); at++)
            kept[at] = kept[at + 1];
    } else {
        for (; at > 0 && merit(&kept[at - 1], group) > merit(&entering, group); at--)
            kept[at] = kept[at - 1];
    }
    kept[at] = entering;
    sampler->count[group] += !is_full;
    sampler->least[group] = merit(&kept[0], group);
    return is_full ? ousted : NULL;
}

void row_keep_instance(Thread *thread, Row *row, const Instance *instance)
{
    Sampler *sampler = &row->sampler;
    Instance *kept = (Instance *)&row->times[row->nr_times], ousted;
    for (Keep group = 0; group < KEPT_BY_CHANCE && instance; group++) {
        instance = offer_extreme(sampler, group, kept, instance, &ousted);
        kept += sampler->capacity[group];
    }
    if (!instance)
        return;
    /* Reservoir sampling: the nth ordinary instance replaces a kept one with probability capacity / n. */
    const uint64_t seen = ++sampler->nr_ordinary, capacity = sampler->capacity[KEPT_BY_CHANCE];
    const uint64_t at = seen <= capacity ? seen - 1 : (uint64_t)(thread_random(thread) * (double)seen);
    if (at < capacity) {
        kept[at] = *instance;
        sampler->count[KEPT_BY_CHANCE] = (uint16_t)(seen < capacity ? seen : capacity);
    }
}
