/*
 * Reading the members' reports moves cache lines between CPUs, which costs a region of ten microseconds a fifth of its
 * time. So once a region without inner barriers has run often, most of its ordinary executions are only counted and
 * their length noted, and one that is drawn by length stands for them. A long or eventful one is always settled.
 */
#include "collector/probe/probe.h"

enum {
    ALWAYS_SETTLED = 1024,
    LONGEST_BRIEF = 100 * MICROSECOND,
    SLACK = 2 * MICROSECOND,
    LARGEST_POOL = 128,
    EXECUTIONS_PER_POOLED = 256, /* what is still in the pool at the end stays unmeasured */
};

typedef struct {
    Row *region, *stretch;
    int64_t typical;
    int64_t pooled_time, time_to_draw;
    uint64_t nr_pooled, nr_executions;
} History;

static bool is_uneventful(const Member *master, uint32_t width)
{
    const Team *team = master->team;
    return team->is_top_level && master->ordinal == team->first_ordinal && width == master->width && !nr_observers &&
           atomic_load_explicit(&team->task_ordinal, memory_order_relaxed) < master->ordinal &&
           atomic_load_explicit(&team->eventful_ordinal, memory_order_relaxed) < master->ordinal;
}

static History *history_of(Thread *thread, const Member *master)
{
    const Team *team = master->team;
    const uint64_t hash =
        mix(mix(mix(team->path, team->caller), master->last_construct), (uint64_t)team->size << 32 | NR_ROW_KINDS);
    History *history = index_find(thread, hash);
    return history ? history : index_add(thread, hash, sizeof *history);
}

bool settle_region(Thread *thread, const Member *master, uint32_t width, int64_t now)
{
    const int64_t length = most(now - master->team->forked, 1);
    History *history = length <= LONGEST_BRIEF && is_uneventful(master, width) ? history_of(thread, master) : NULL;
    const bool is_ordinary = history && length <= 2 * history->typical + SLACK;
    if (history)
        history->typical += (length - history->typical) / 16;
    if (!is_ordinary) {
        settle_stretch(thread, master, width, ITSELF, now);
        return true;
    }
    history->pooled_time += length;
    history->nr_pooled++;
    if (++history->nr_executions > ALWAYS_SETTLED && history->pooled_time < history->time_to_draw && history->region &&
        history->stretch) {
        history->region->nr_executions++;
        history->stretch->nr_executions++;

        history->region->nr_untimed++;
        return false;
    }
    const Weight weight = {(double)history->pooled_time / (double)length, history->nr_pooled};
    history->stretch = settle_stretch(thread, master, width, weight, now);
    history->region = master->team->row;
    history->pooled_time = 0;
    history->nr_pooled = 0;
    const int64_t pool_size = least(LARGEST_POOL, (int64_t)history->nr_executions / EXECUTIONS_PER_POOLED);
    history->time_to_draw = (int64_t)((0.5 + thread_random(thread)) * (double)(pool_size * history->typical));
    return true;
}
