/* Finding a thread's row for a construct, and keeping its instances. */
#ifndef COLLECTOR_PROBE_CORE_ROWS_H
#define COLLECTOR_PROBE_CORE_ROWS_H

#include "collector/probe/core/index.h"

RARE Row *row_create(Thread *thread, const RowKey *key, uint64_t hash);

/* The parent is a path plus that of any scope. */
static inline uint64_t path_below(uint64_t parent, Site site, RowKind kind)
{
    return mix(mix(mix(kind + 1, parent), site), kind) | 1;
}

/* NULL when the tables are full. */
static inline Row *row_find(Thread *thread, const RowKey *key)
{
    const uint64_t team =
        (uint64_t)key->team_size << 40 ^ (uint64_t)key->width << 20 ^ key->thread ^ (uint64_t)key->role << 60;
    const uint64_t hash = mix(mix(mix(key->path, 0), key->other), team);
    Row *row = index_find(thread, hash);
    return row ? row : row_create(thread, key, hash);
}

static inline size_t recent_slot(Site site)
{
    return (site ^ site >> 6) % NR_RECENT_SITES;
}

/* The row that row_for gave last for a site like this, if it is this construct's; else NULL. */
static inline Row *recent_row(const Thread *thread, RowKind kind, Site site, uint64_t parent_path, uint64_t scope)
{
    const Strand *strand = thread->strand;
    Row *row = thread->recent_rows[recent_slot(site)];
    const bool is_same = row && row->key.site == site && row->key.parent_path == parent_path &&
                         row->key.scope == scope && row->key.kind == kind && row->key.team_size == strand->team_size &&
                         row->key.width == strand->width && row->key.thread == strand->index;
    return is_same ? row : NULL;
}

/* The calling member's row for a construct. Never NULL. */
Row *row_for(Thread *thread, RowKind kind, Site site, uint64_t parent_path);
void row_keep_instance(Thread *thread, Row *row, Instance *instance);
void row_keep_one_of(Thread *thread, Row *row, Instance *offered, uint64_t count); /* that are like it */

#endif
