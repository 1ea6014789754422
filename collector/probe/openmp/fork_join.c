/* Forks, barriers and joins as each member sees them. The master's sums over the team are in intervals.c. */
#include "collector/probe/openmp/fork_join.h"

#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/serial.h"
#include "collector/probe/openmp/brief_intervals.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/prediction.h"
#include "collector/probe/simulation/modelled_clock.h"

StateKey teams_key = {.size = sizeof(Teams)};
_Atomic int64_t overlap_time;
static _Atomic uint32_t overlap_count; /* how many teams that was */

static _Atomic uint64_t nr_numbered_teams;

static int64_t serial_since(const Thread *thread)
{
    return most(thread->cpu.last.at, atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed));
}

static uint32_t open_top_level(Thread *thread, Site site, int64_t now)
{
    Teams *teams = teams_of(thread);
    const uint32_t open = atomic_fetch_add(&thread->process->nr_open_teams, 1) + 1;
    if (open == 1) {
        teams->last_gap = serial_end(thread, site, teams->counts_regions, now);
    } else {
        atomic_store(&overlap_count, open);
        atomic_store(&overlap_time, now);
        teams->last_gap = NULL;
        cpu_restart(thread, now, now);
    }
    return open;
}

/* Teams are kept for the next fork at their depth. Outgrown reports stay mapped, as idle members still point there. */
static Team *obtain_team(Thread *thread, uint32_t most_members)
{
    Teams *teams = thread_state(thread, &teams_key);
    if (!teams || thread->nr_unrecorded || (is_paused && !thread->strand) || thread->depth == MOST_NESTED_STRANDS)
        return NULL;
    Team **team = &teams->forked[thread->depth];
    if (!*team && !(*team = allocate_private(sizeof **team)))
        return NULL;
    if (most_members > (*team)->capacity) {
        const uint32_t capacity = (uint32_t)least(2 * (int64_t)most_members, 1 << 20);
        IntervalReports *reports = allocate_private(sizeof *reports * capacity);
        if (!reports)
            return NULL;
        (*team)->reports = reports;
        (*team)->capacity = capacity;
    }
    return *team;
}

void team_fork_unrecorded(Thread *thread)
{
    thread->nr_unrecorded++;
    thread->strand = NULL;
}

Team *team_fork_in_full(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller, uint32_t most_members)
{
    if (window_change)
        window_follow(thread);
    const int64_t now = clock_now();
    const Member *outer = member_of(thread);
    Team *team = obtain_team(thread, most_members ? most_members : 1);
    if (!team) {
        if (!thread->nr_unrecorded && !is_paused)
            process_flag(thread->process, PROCESS_TOO_DEEP);
        team_fork_unrecorded(thread);
        return NULL;
    }
    Teams *teams = teams_of(thread);
    team->is_top_level = !outer;
    UPDATE(team->outer_width, outer ? outer->strand.width : open_top_level(thread, site, now));
    team->forked = outer ? frame_check_cpu(thread, now) : most(serial_since(thread), now);
    UPDATE(team->master, &teams->members[thread->depth]);
    UPDATE(team->outer, outer);
    team->parent_path = outer ? thread->top->path : 0;
    team->fork.outer = outer ? outer->strand.fork : NULL;
    team->scope = present_scope(thread);
    UPDATE(team->group.user_region, thread->nr_scopes || outer ? present_user_region(thread) : 0);
    UPDATE(team->front_end, front_end);
    team->kind = kind;
    team->history = NULL;
    team_reopen(team, site, caller, path_below(team->parent_path + team->scope, site, kind));
    if (observes_events) {
        team->serial = atomic_fetch_add(&nr_numbered_teams, 1);
        observe_event(thread, EVENT_FORK, team->forked, team->serial, team->group.path, 0);
    }
    team->released = teams->counts_regions && is_quiet(thread, now) ? team->forked + teams->fork_cost : clock_now();
    teams->fork_cost = least(team->released - team->forked, teams->counts_regions ? teams->fork_cost : MICROSECOND);
    return team;
}

static void begin_interval(Thread *thread, int64_t wait_start, int64_t now)
{
    const int64_t cost = is_quiet(thread, now) ? 0 : cpu_restart(thread, wait_start, now);
    IntervalReport *report = member_open_interval(thread, member_of(thread), now);
    /* A slow reading was itself without a CPU, and so the thread has only now got going. */
    if (cost > 20 * MICROSECOND)
        report->begin += cost;
    else if (cost)
        thread_add_probe(thread, cost);
    if (has_news())
        thread_add_probe(thread, observers_notify(thread, MOMENT_INTERVAL_BEGINS));
}

void team_begin_in_full(Thread *thread, Team *team, uint32_t index, uint32_t size)
{
    if (index > 0)
        worker_start_afresh(thread);
    Teams *teams = team && index < team->capacity ? thread_state(thread, &teams_key) : NULL;
    if (!teams) {
        thread->nr_unrecorded += index > 0;
        return;
    }
    Member *member = &teams->members[thread->depth];
    *member = (Member){
        {&team->group, index, size, size * team->outer_width, .front_end = team->front_end, .fork = &team->fork},
        team,
        .ordinal = team->first_ordinal};
    strand_begin(thread, &member->strand);
    if (index == 0)
        team->size = size < team->capacity ? size : team->capacity;
    if (modelled_clock)
        predict_team_begin(thread);
    const int64_t now = clock_now();
    if (observes_events)
        observe_event(thread, EVENT_BEGIN, now, team->serial, 0, index);
    begin_interval(thread, index ? thread->cpu.last.at : now, now);
}

static void observe_interval(Thread *thread, EventKind kind, int64_t now)
{
    if (observes_events)
        observe_event(thread, kind, now, 0, 0, member_of(thread)->ordinal - member_of(thread)->team->first_ordinal);
}

bool barrier_arrive_in_full(Thread *thread, BarrierRole role, Site site)
{
    Member *member = member_of(thread);
    if (is_in_barrier(thread))
        return false;
    const int64_t now = clock_now();
    if (thread->top > member->strand.base)
        frame_leave(thread, member->strand.base + 1, now);
    frame_bound_estimates(thread, now);
    const int64_t arrival = frame_check_cpu(thread, most(now, thread->cpu.last.at));
    member_arrive(thread, role, site, present_scope(thread), arrival);
    observe_interval(thread, EVENT_ARRIVE, arrival);
    return true;
}

static uint32_t width_of(const Member *master)
{
    const Team *team = master->team;
    if (!team->is_top_level || atomic_load_explicit(&overlap_time, memory_order_relaxed) < team->forked)
        return master->strand.width;
    return (uint32_t)most(master->strand.width, (int64_t)master->strand.team_size * atomic_load(&overlap_count));
}

void barrier_leave(Thread *thread)
{
    Member *member = member_of(thread);
    if (!is_in_barrier(thread))
        return;
    if (modelled_clock)
        predict_barrier_end(thread, false);
    const int64_t now = clock_now(), wait_start = member->strand.base[1].idle_since;
    const int64_t accounting = member->strand.index > 0                                  ? 0
                               : account_or_count(thread, member, width_of(member), now) ? clock_now() - now
                                                                                         : bookkeeping_cost;
    if (member->role != BARRIER_INTERNAL)
        member->last_construct = 0;
    member->ordinal++;
    observe_interval(thread, EVENT_RESUME, now);
    forget_brief_tasks(member);
    begin_interval(thread, wait_start, now + accounting);
    member->strand.report->begin -= accounting;
    thread_add_probe(thread, accounting);
}

void barrier_abandon(Thread *thread)
{
    if (is_in_barrier(thread)) {
        frame_leave(thread, thread->strand->base + 1, clock_now());
        thread->strand->report->nested_in_barrier = 0;
        observe_interval(thread, EVENT_RESUME, clock_now());
    }
}

void team_join_in_full(Thread *thread, Team *team)
{
    if (!team) {
        thread->nr_unrecorded -= thread->nr_unrecorded > 0;
        if (!thread->nr_unrecorded && thread->depth)
            thread->strand = &innermost_member(thread)->strand;
        return;
    }
    Teams *teams = teams_of(thread);
    Member *master = member_of(thread) && member_of(thread)->team == team ? member_of(thread) : NULL;
    if (master) {
        if (thread->nr_scopes)
            scopes_leave(thread, thread->depth);
        if (!is_in_barrier(thread))
            barrier_arrive_in_full(thread, BARRIER_CLOSING, 0);
        if (modelled_clock)
            predict_barrier_end(thread, true);
    }
    const int64_t now = clock_now(), wait_start = master ? master->strand.base[1].idle_since : now;
    if (master) {
        master->role = BARRIER_CLOSING;
        master->barrier_scope = 0;
        teams->counts_regions = !account_or_count(thread, master, width_of(master), now);
        strand_end(thread, thread->depth > 1 ? &master[-1].strand : NULL);
    }
    if (modelled_clock)
        modelled_clock_resume(thread);
    observe_event(thread, EVENT_JOIN, now, team->serial, 0, 0);
    const bool is_cheap = master && teams->counts_regions && is_quiet(thread, now);
    if (!is_cheap) {
        cpu_restart(thread, wait_start, now);
        observe(thread, MOMENT_WAITED);
    }
    if (team->is_top_level)
        close_top_level(thread, team->group.site, now);
    if (active_scope(thread))
        active_scope(thread)->nested += now - team->forked;
    if (!team->is_top_level && thread->strand)
        thread->top->nested += now - team->forked;
    if (team->is_top_level || thread->strand)
        thread_add_probe(thread, is_cheap ? clock_cost + bookkeeping_cost : clock_now() - now);
}
