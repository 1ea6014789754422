/*
 * The events of a brief region that runs again and again. Every instruction here holds up the whole team, so each event
 * first asks whether all is as it was the last time, and then does only what its full form would come to.
 */
#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/serial.h"
#include "collector/probe/openmp/brief_intervals.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/fork_join.h"

static inline bool is_quiet_now(const Thread *thread, int64_t *now)
{
    return !observes_events && is_quiet(thread, *now = clock_now());
}

static inline History *history_at(const Thread *thread, const Teams *teams, FrontEnd front_end, RowKind kind, Site site,
                                  Site caller, uint32_t most_members)
{
    History *history = teams->recent_histories[recent_slot(site)];
    const Team *team = teams->forked[0];
    const bool is_alike = history && history->site == site && history->caller == caller && history->gap &&
                          team->front_end == front_end && team->kind == kind && most_members <= team->capacity &&
                          !team->scope && !team->group.user_region && team->outer_width == 1;
    return is_alike && !thread->depth && !thread->nr_unrecorded ? history : NULL;
}

static inline bool open_only_team(ProcessRecord *process)
{
    uint32_t none = 0;
    return atomic_compare_exchange_strong(&process->nr_open_teams, &none, 1);
}

Team *team_fork(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller, uint32_t most_members)
{
    Teams *teams = teams_of(thread);
    History *history =
        teams && teams->counts_regions ? history_at(thread, teams, front_end, kind, site, caller, most_members) : NULL;
    int64_t now = 0;
    if (!history || !is_quiet_now(thread, &now) || !is_mere_gap(thread, now) ||
        history->gap->key.other != atomic_load_explicit(&thread->process->last_region, memory_order_relaxed) ||
        !open_only_team(thread->process))
        return team_fork_in_full(thread, front_end, kind, site, caller, most_members);
    Team *team = teams->forked[0];
    gap_end(thread, teams->last_gap = history->gap, now);
    team_reopen(team, site, caller, history->path);
    team->forked = now;
    team->released = now + teams->fork_cost;
    team->history = history;
    return team;
}

void team_begin(Thread *thread, Team *team, uint32_t index, uint32_t size)
{
    Teams *teams = teams_of(thread);
    Member *member = teams ? teams->members : NULL;
    int64_t now = 0;
    if (!team || !member || member->team != team || member->strand.index != index || member->strand.team_size != size ||
        member->strand.width != size * team->outer_width || (index == 0 && thread->depth) ||
        !(thread->nr_strands & (thread->nr_strands + 1)) || !is_quiet_now(thread, &now)) {
        team_begin_in_full(thread, team, index, size);
        return;
    }
    if (index > 0)
        worker_start_afresh(thread);
    else
        team->size = (uint32_t)least(size, team->capacity);
    thread->strand = &member->strand;
    thread->depth = 1;
    thread->nr_strands++;
    member->strand.front_end = team->front_end;
    member->ordinal = team->first_ordinal;
    member->last_construct = 0;
    forget_brief_tasks(member);
    member->creation = (TaskCreation){0};
    member_open_interval(thread, member, now);
}

void static_loop_begin(Thread *thread, Site site, uint64_t nr_iterations)
{
    Member *member = member_of(thread);
    Row *row = thread->top == thread->frames && !thread->nr_scopes
                   ? recent_row(thread, ROW_LOOP, site, thread->top->path, 0)
                   : NULL;
    int64_t now = 0;
    if (!row || row->schedule != SCHEDULE_STATIC || row->chunk_size || !is_quiet_now(thread, &now)) {
        static_loop_begin_in_full(thread, site, nr_iterations);
        return;
    }
    if (member->strand.index == 0) {
        row->nr_executions++;
        row->nr_iterations += nr_iterations;
    }
    member->last_construct = row->key.path;
    frame_open(thread, FRAME_CONSTRUCT, row, row->key.path, now);
}

void construct_end(Thread *thread)
{
    const Frame *frame = thread->top;
    int64_t now = 0;
    if (frame->kind != FRAME_CONSTRUCT || frame->row->key.kind != ROW_LOOP || frame->nr_calls || frame->nested ||
        frame->no_cpu || frame->io || !is_quiet_now(thread, &now)) {
        construct_end_in_full(thread);
        return;
    }
    int64_t own = most(0, now - frame->start);
    const int64_t outside = clock_cost + bookkeeping_cost, elapsed = own + outside,
                  probe = outside + take(&own, clock_cost);
    Times *times = &frame->row->times[0];
    times->of[METRIC_duration] += elapsed;
    times->of[METRIC_probe] += probe;
    times->of[METRIC_work] += own;
    thread->strand->report->construct_work += own;
    thread->strand->report->probe += probe;
    (--thread->top)->nested += elapsed;
}

bool barrier_arrive(Thread *thread, BarrierRole role, Site site)
{
    int64_t now = 0;
    if (thread->top != thread->strand->base || thread->top->estimated_row || thread->nr_scopes ||
        !is_quiet_now(thread, &now))
        return barrier_arrive_in_full(thread, role, site);
    member_arrive(thread, role, site, 0, now);
    return true;
}

static inline bool went_as_usual(const Thread *thread, const Team *team)
{
    const Member *master = member_of(thread);
    return team && team->history && master && thread->depth == 1 && master->team == team && !thread->nr_scopes &&
           is_in_barrier(thread) && master->ordinal == team->first_ordinal &&
           master->last_construct == team->history->last_construct && team->size == team->history->team_size &&
           reports_hold_only_times(master) && atomic_load_explicit(&overlap_time, memory_order_relaxed) < team->forked;
}

static inline bool joins_pool(const History *history, int64_t length)
{
    return length <= LONGEST_BRIEF && is_ordinary(history, length) && !fills_pool(history, length);
}

void team_join(Thread *thread, Team *team)
{
    int64_t now = 0;
    if (!went_as_usual(thread, team) || !is_quiet_now(thread, &now) || !joins_pool(team->history, now - team->forked)) {
        team_join_in_full(thread, team);
        return;
    }
    History *history = team->history;
    history_learn(history, now - team->forked);
    add_to_pool(history, now - team->forked);
    history->nr_executions++;
    history->region->nr_executions++;
    thread->strand = NULL;
    thread->depth = 0;
    thread->top = thread->frames;
    thread->serial.probe += clock_cost + bookkeeping_cost;
    close_top_level(thread, team->group.site, now);
}
