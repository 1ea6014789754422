/*
 * Reading the members' reports moves cache lines between CPUs, which costs a region of ten microseconds a fifth of its
 * time. So once a brief interval has run often, most of its ordinary executions are only counted and their length
 * noted, and one that is drawn by length stands for them. A long or eventful one is always accounted for in full.
 */
#ifndef COLLECTOR_PROBE_OPENMP_BRIEF_INTERVALS_H
#define COLLECTOR_PROBE_OPENMP_BRIEF_INTERVALS_H

#include "collector/probe/openmp/intervals.h"

enum { LONGEST_BRIEF = 100 * MICROSECOND };

typedef struct History {
    Row *region, *interval;
    int64_t typical;
    int64_t latency; /* from an inner barrier's release until the master has left it */
    Pool pool;
    int64_t time_to_draw;
    uint64_t nr_executions;

    /* Of a region without inner barriers, which shortcuts.c then knows again: how it was last counted. */
    Site site, caller;
    uint64_t path, last_construct;
    uint32_t team_size;
    Row *gap; /* the latest serial code before it that was a mere gap, or NULL */
} History;

/* False if it was only counted. */
bool account_or_count(Thread *thread, const Member *master, uint32_t width, int64_t now);

static inline bool reports_hold_only_times(const Member *master)
{
    return atomic_load_explicit(&master->team->task_ordinal, memory_order_relaxed) < master->ordinal &&
           atomic_load_explicit(&master->team->eventful_ordinal, memory_order_relaxed) < master->ordinal;
}

static inline void history_learn(History *history, int64_t length)
{
    history->typical += (length - history->typical) / 16;
}

static inline bool is_ordinary(const History *history, int64_t length)
{
    return length <= 2 * (history->typical + MICROSECOND);
}

static inline bool fills_pool(const History *history, int64_t length)
{
    return history->pool.time + length >= history->time_to_draw;
}

static inline void add_to_pool(History *history, int64_t length)
{
    history->pool.time += length;
    history->pool.count++;
    history->interval->nr_executions++;
    history->interval->nr_untimed++;
}

#endif
