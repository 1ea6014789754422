/* The steps that a team's events have in common, whether they are taken in full (team.c) or by a shortcut. */
#ifndef COLLECTOR_PROBE_OPENMP_TEAM_H
#define COLLECTOR_PROBE_OPENMP_TEAM_H

#include "collector/probe/core/frames.h"

extern _Atomic int64_t overlap_time; /* when top-level teams last ran side by side */

Team *team_fork_in_full(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller,
                        uint32_t most_members);
void team_begin_in_full(Thread *thread, Team *team, uint32_t index, uint32_t size);
void team_join_in_full(Thread *thread, Team *team);
bool barrier_arrive_in_full(Thread *thread, BarrierRole role, Site site);

static inline void team_reopen(Team *team, Site site, Site caller, uint64_t path)
{
    UPDATE(team->path, path);
    UPDATE(team->site, site);
    UPDATE(team->first_ordinal, most((int64_t)team->ordinal, 1)); /* unchanged after a region that was only counted */
    team->caller = caller;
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
    thread->ended_last_region = atomic_fetch_sub(&thread->process->nr_open_teams, 1) == 1;
}

/* A worker hears of its last team's end late or never, so it starts afresh. */
static inline void worker_start_afresh(Thread *thread)
{
    thread->member = NULL;
    thread->nr_members = thread->nr_unrecorded_teams = 0;
    thread->nr_scopes = 0;
    thread->creation_start = 0;
    thread->untimed_creation = NULL;
}

static inline void forget_brief_tasks(Member *member)
{
    for (size_t i = 0; i < MOST_BRIEF_TASKS; i++)
        member->brief_tasks[i].entry = NULL;
}

/* Leaves the report's CPU to the caller. */
static inline IntervalReport *interval_open(Thread *thread, Member *member, int64_t now)
{
    IntervalReport *report = member->report = &member->team->reports[member->index].of_parity[member->ordinal % 2];
    report->begin = now;
    report->nested_in_barrier = report->no_cpu = report->construct_work = report->construct_ctrl =
        report->after_single = 0;
    report->probe = report->own_probe = 0;
    report->nr_tasks = report->nr_causes = 0;
    report->is_new_thread = thread->is_new;
    thread->is_new = false;
    thread->nr_intervals++;
    thread->top = member->base;
    *member->base = (Frame){.kind = FRAME_MEMBER, .path = member->team->path, .start = now};
    return report;
}

static inline void interval_arrive(Thread *thread, BarrierRole role, Site site, uint64_t scope, int64_t now)
{
    Member *member = thread->member;
    IntervalReport *report = member->report;
    member->role = role;
    member->barrier_site = site;
    member->barrier_scope = scope;
    report->arrival = report->finish = now;
    report->nested = member->base->nested;
    report->own_no_cpu = member->base->no_cpu;
    report->own_io = member->base->io;
    report->ordinal = member->ordinal;
    frame_open(thread, FRAME_BARRIER, NULL, member->base->path, now);
    const bool holds_more_than_times =
        report->nr_causes || report->own_no_cpu || report->is_new_thread || report->pending.count;
    if (holds_more_than_times &&
        atomic_load_explicit(&member->team->eventful_ordinal, memory_order_relaxed) < member->ordinal)
        atomic_store_explicit(&member->team->eventful_ordinal, member->ordinal, memory_order_relaxed);
}

#endif
