/* A team's events in full, and the steps that they have in common with their shortcuts. */
#ifndef COLLECTOR_PROBE_OPENMP_FORK_JOIN_H
#define COLLECTOR_PROBE_OPENMP_FORK_JOIN_H

#include "collector/probe/core/frames.h"
#include "collector/probe/openmp/team.h"

extern _Atomic int64_t overlap_time; /* when top-level teams last ran side by side */

Team *team_fork_in_full(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller,
                        uint32_t most_members);
void team_begin_in_full(Thread *thread, Team *team, uint32_t index, uint32_t size);
void team_join_in_full(Thread *thread, Team *team);
bool barrier_arrive_in_full(Thread *thread, BarrierRole role, Site site);

static inline void team_reopen(Team *team, Site site, Site caller, uint64_t path)
{
    UPDATE(team->group.path, path);
    UPDATE(team->group.site, site);
    UPDATE(team->first_ordinal, most((int64_t)team->ordinal, 1)); /* unchanged after a region that was only counted */
    team->caller = caller;
    team->fork.path = path;
    team->row = team->previous_row = NULL;
    team->previous_goes_on = false;
    team->previous_count = 0;
    team->size = 0;
    if (atomic_load_explicit(&team->has_detached_tasks, memory_order_relaxed))
        atomic_store_explicit(&team->has_detached_tasks, false, memory_order_relaxed);
}

static inline void close_top_level(Thread *thread, Site site, int64_t now)
{
    atomic_store_explicit(&thread->process->serial_since, now, memory_order_relaxed);
    atomic_store_explicit(&thread->process->last_region, site, memory_order_relaxed);
    thread->serial.is_own = atomic_fetch_sub(&thread->process->nr_open_teams, 1) == 1;
}

static inline void forget_brief_tasks(Member *member)
{
    for (size_t i = 0; i < MOST_BRIEF_TASKS; i++)
        member->brief_tasks[i].entry = NULL;
}

/* A worker hears of its last team's end late or never, so it starts afresh. */
static inline void worker_start_afresh(Thread *thread)
{
    thread->strand = NULL;
    thread->depth = thread->nr_unrecorded = 0;
    thread->nr_scopes = 0;
}

static inline IntervalReport *member_open_interval(Thread *thread, const Member *member, int64_t now)
{
    IntervalReport *report = &member->team->reports[member->strand.index].of_parity[member->ordinal % 2];
    interval_open(thread, report, now);
    report->cpu = current_cpu();
    return report;
}

static inline void member_arrive(Thread *thread, BarrierRole role, Site site, uint64_t scope, int64_t now)
{
    Member *member = member_of(thread);
    IntervalReport *report = member->strand.report;
    member->role = role;
    member->barrier_site = site;
    member->barrier_scope = scope;
    interval_close(thread, now);
    report->ordinal = member->ordinal;
    const bool holds_more_than_times =
        report->nr_causes || report->own_no_cpu || report->is_new_thread || report->pending.count;
    if (holds_more_than_times &&
        atomic_load_explicit(&member->team->eventful_ordinal, memory_order_relaxed) < member->ordinal)
        atomic_store_explicit(&member->team->eventful_ordinal, member->ordinal, memory_order_relaxed);
}

#endif
