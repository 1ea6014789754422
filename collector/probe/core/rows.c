/* Each thread's rows, and the choice of instances to keep. */
#include "collector/probe/core/rows.h"

#include "collector/probe/core/index.h"

/* A team's instances come from its intervals. Rows that every thread has a copy of keep fewer. */
static Reservoir reservoir_for(RowKind kind)
{
    if (kind == ROW_INTERVAL)
        return (Reservoir){.capacity = {12, 4, 48}};
    if (kind == ROW_SERIAL)
        return (Reservoir){.capacity = {0, 4, 12}};
    return kind >= ROW_MASTER && kind != ROW_FUNCTION && kind != ROW_THREAD_WAIT ? (Reservoir){.capacity = {2, 2, 12}}
                                                                                 : (Reservoir){.capacity = {0}};
}

Row *row_create(Thread *thread, const RowKey *key, uint64_t hash)
{
    /* Its fresh pages are no part of a prediction. */
    if (modelled_clock)
        modelled_clock();
    const Reservoir reservoir = reservoir_for(key->kind);
    const uint32_t nr_times = key->kind <= ROW_INTERVAL ? key->team_size : 1;
    const size_t nr_instances = (size_t)reservoir.capacity[0] + reservoir.capacity[1] + reservoir.capacity[2];
    Row *row = index_add(thread, hash, sizeof *row + nr_times * sizeof(Times) + nr_instances * sizeof(Instance));
    if (!row)
        return NULL;
    row->key = *key;
    row->nr_times = nr_times;
    row->reservoir = reservoir;
    process_link(thread->process, &thread->process->first_row, &row->next, row);
    if (modelled_clock) {
        thread->is_in_runtime = true;
        modelled_clock();
    }
    return row;
}

Row *row_for(Thread *thread, RowKind kind, Site site, uint64_t parent_path)
{
    const Strand *strand = thread->strand;
    const uint64_t scope = kind == ROW_TASK || kind == ROW_TASKLOOP ? 0 : present_scope(thread);
    Row *row = recent_row(thread, kind, site, parent_path, scope);
    if (row)
        return row;
    const RowKey key = {path_below(parent_path + scope, site, kind),
                        parent_path,
                        site,
                        0,
                        strand->team_size,
                        strand->width,
                        strand->index,
                        (uint16_t)kind,
                        0,
                        scope};
    row = thread->recent_rows[recent_slot(site)] = row_find(thread, &key);
    if (!row)
        thread->overflow_row->key = key;
    return row ? row : thread->overflow_row;
}

static int64_t merit(const Instance *instance, Keep group)
{
    return group == KEPT_FOR_WAITING ? TIME_IN_SYNC(&instance->times) : instance->times.of[METRIC_duration];
}

/* Lets the candidate into a group of extremes if it belongs there. Gives the instance that is left over, or NULL. */
static const Instance *offer_extreme(Reservoir *reservoir, Keep group, Instance *kept, const Instance *candidate,
                                     Instance *ousted)
{
    const size_t capacity = reservoir->capacity[group];
    const bool is_full = reservoir->count[group] == capacity;
    if (is_full && (capacity == 0 || merit(candidate, group) <= reservoir->least[group]))
        return candidate;
    /* The group is in rising order. */
    size_t at = is_full ? 0 : reservoir->count[group];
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
    reservoir->count[group] += !is_full;
    reservoir->least[group] = merit(&kept[0], group);
    return is_full ? ousted : NULL;
}

void row_keep_one_of(Thread *thread, Row *row, Instance *offered, uint64_t count)
{
    Reservoir *reservoir = &row->reservoir;
    Instance *kept = (Instance *)&row->times[row->nr_times], ousted;
    offered->ordinal = (int64_t)(reservoir->nr_ordinary + count) + reservoir->count[KEPT_FOR_WAITING] +
                       reservoir->count[KEPT_FOR_LENGTH];
    const Instance *instance = offered;
    for (Keep group = 0; group < KEPT_BY_CHANCE && instance; group++) {
        instance = offer_extreme(reservoir, group, kept, instance, &ousted);
        kept += reservoir->capacity[group];
    }
    reservoir->nr_ordinary += instance ? count : count - 1;
    if (!instance)
        return;
    /* Reservoir sampling: the nth ordinary instance replaces a kept one with probability capacity / n. */
    const uint64_t capacity = reservoir->capacity[KEPT_BY_CHANCE], nr_kept = reservoir->count[KEPT_BY_CHANCE];
    const uint64_t draw = thread_random(thread, reservoir->nr_ordinary);
    if (nr_kept < capacity)
        kept[reservoir->count[KEPT_BY_CHANCE]++] = *instance;
    else if (draw < capacity * count)
        kept[thread_random(thread, capacity)] = *instance;
}

void row_keep_instance(Thread *thread, Row *row, Instance *instance)
{
    row_keep_one_of(thread, row, instance, 1);
}
