#include "collector/probe/openmp/brief_intervals.h"

#include "collector/probe/core/index.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/openmp/intervals.h"

enum {
    ALWAYS_ACCOUNTED = 1024,
    LARGEST_POOL = 512,
    EXECUTIONS_PER_POOLED = 192, /* what is still in the pool at the end stays unmeasured */
};

static bool is_uneventful(const Member *master, uint32_t width)
{
    const Team *team = master->team;
    return team->is_top_level && width == master->strand.width && !observes_all_moments && !observes_events &&
           master->role != BARRIER_INTERNAL && !team->previous_goes_on && reports_hold_only_times(master);
}

/* The barrier before is part of the key, since an interval begins with that one's cost. */
static History *history_of(Thread *thread, const Member *master)
{
    const Team *team = master->team;
    const uint64_t end =
        master->role == BARRIER_CLOSING ? 0 : mix(master->barrier_site + master->role, master->barrier_scope);
    const uint64_t hash =
        mix(mix(mix(team->group.path + end, team->caller), master->last_construct + (uintptr_t)team->previous_row),
            team->size);
    History *history = index_find(thread, hash);
    return history ? history : index_add(thread, hash, sizeof *history);
}

static void remember_for_shortcut(Thread *thread, const Member *master, History *history)
{
    const Team *team = master->team;
    Teams *teams = teams_of(thread);
    history->site = team->group.site;
    history->caller = team->caller;
    history->path = team->group.path;
    history->last_construct = master->last_construct;
    history->team_size = team->size;
    history->gap = teams->last_gap ? teams->last_gap : history->gap;
    teams->recent_histories[recent_slot(team->group.site)] = history;
}

static void count_only(Thread *thread, const Member *master, History *history, int64_t length)
{
    Team *team = master->team;
    add_to_pool(history, length);
    if (team->previous_count && team->previous_row) {
        team->previous.times.of[METRIC_region_ctrl] += team->previous_latency * team->size;
        team->previous.times.of[METRIC_duration] += team->previous_latency * team->size;
        row_keep_one_of(thread, team->previous_row, &team->previous, team->previous_count);
    }
    if (master->role == BARRIER_CLOSING) {
        history->region->nr_executions++;
        /* Members need not hear of a new ordinal as long as no report was read. */
        if (master->ordinal != team->first_ordinal)
            team->ordinal = ordinal_after(master);
        else if (!team->scope && !team->group.user_region)
            remember_for_shortcut(thread, master, history);
        return;
    }
    if (!team->row)
        team->fork_times = (Times){0};
    team->row = history->region;
    team->previous_row = history->interval;
    team->previous_count = 0;
    team->released = (master->ordinal == team->first_ordinal ? team->forked : team->released) + length;
}

static void account_for_pool(Thread *thread, const Member *master, uint32_t width, History *history, int64_t now)
{
    history->interval = account_interval(thread, master, width, history->pool, now);
    history->region = master->team->row;
    history->pool = (Pool){0};
    if (master->role != BARRIER_CLOSING)
        history->latency += (now - master->team->released - history->latency) / 16;
    const int64_t pool_size = least(LARGEST_POOL, (int64_t)history->nr_executions / EXECUTIONS_PER_POOLED);
    const int64_t mean = pool_size * history->typical;
    history->time_to_draw = mean / 2 + (int64_t)thread_random(thread, (uint64_t)mean);
}

bool account_or_count(Thread *thread, const Member *master, uint32_t width, int64_t now)
{
    const Team *team = master->team;
    int64_t length = now - (master->ordinal == team->first_ordinal ? team->forked : team->released);
    History *history = length <= LONGEST_BRIEF && is_uneventful(master, width) ? history_of(thread, master) : NULL;
    if (history) {
        length = most(length - history->latency, 0);
        history_learn(history, length);
    }
    if (!history || !is_ordinary(history, length)) {
        account_interval(thread, master, width, (Pool){0}, now);
        return true;
    }

    const bool is_drawn = ++history->nr_executions <= ALWAYS_ACCOUNTED || fills_pool(history, length) ||
                          !history->region || !history->interval;
    if (is_drawn)
        account_for_pool(thread, master, width, history, now);
    else
        count_only(thread, master, history, length);
    return is_drawn;
}
