/* Forks, barriers and joins as each member sees them. The master's sums over the team are in settle.c. */
#include "collector/probe/openmp/team.h"

#include <errno.h>
#include <sched.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/serial.h"
#include "collector/probe/core/thread.h"
#include "collector/probe/host/process.h"
#include "collector/probe/observers/trace/tracing.h"
#include "collector/probe/openmp/brief_intervals.h"
#include "collector/probe/openmp/events.h"

_Atomic int64_t overlap_time;
static _Atomic uint32_t overlap_count; /* how many teams that was */

static _Atomic uint64_t nr_traced_teams;

static int64_t serial_since(const Thread *thread)
{
    return most(thread->cpu.at, atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed));
}

static uint32_t open_top_level(Thread *thread, Site site, int64_t now)
{
    const uint32_t open = atomic_fetch_add(&thread->process->nr_open_teams, 1) + 1;
    if (open == 1) {
        serial_end(thread, site, now);
    } else {
        atomic_store(&overlap_count, open);
        atomic_store(&overlap_time, now);
        thread->last_gap = NULL;
        cpu_restart(thread, now, now);
    }
    return open;
}

/* Teams are kept for the next fork at their depth. Outgrown reports stay mapped, as idle members still point there. */
static Team *obtain_team(Thread *thread, uint32_t most_members)
{
    if (thread->nr_unrecorded_teams || (is_paused && !thread->member) || thread->nr_members == MOST_NESTED_TEAMS)
        return NULL;
    Team **team = &thread->teams[thread->nr_members];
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
    thread->nr_unrecorded_teams++;
    thread->member = NULL;
}

Team *team_fork_in_full(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller, uint32_t most_members)
{
    const int64_t now = clock_now();
    const Member *outer = thread->member;
    Team *team = obtain_team(thread, most_members ? most_members : 1);
    if (!team) {
        if (!thread->nr_unrecorded_teams && !is_paused)
            process_flag(thread->process, PROCESS_TOO_DEEP);
        team_fork_unrecorded(thread);
        return NULL;
    }
    team->is_top_level = !outer;
    UPDATE(team->outer_width, outer ? outer->width : open_top_level(thread, site, now));
    team->forked = outer ? frame_check_cpu(thread, now) : most(serial_since(thread), now);
    UPDATE(team->master, &thread->members[thread->nr_members]);
    UPDATE(team->outer, outer);
    team->parent_path = outer ? thread->top->path : 0;
    team->scope = present_scope(thread);
    UPDATE(team->user_region, thread->nr_scopes || outer ? present_user_region(thread) : 0);
    UPDATE(team->front_end, front_end);
    team->kind = kind;
    team->history = NULL;
    team_reopen(team, site, caller, path_below(team->parent_path + team->scope, site, kind));
    if (is_tracing) {
        team->serial = atomic_fetch_add(&nr_traced_teams, 1);
        trace(thread, EVENT_FORK, team->forked, team->serial, team->path, 0);
    }
    team->released = thread->counts_regions && is_quiet(thread, now) ? team->forked + thread->fork_cost : clock_now();
    thread->fork_cost = least(team->released - team->forked, thread->counts_regions ? thread->fork_cost : MICROSECOND);
    return team;
}

static int current_cpu(void)
{
    const int saved = errno, cpu = sched_getcpu();
    errno = saved;
    return cpu;
}

static void begin_interval(Thread *thread, int64_t wait_start, int64_t now)
{
    const int64_t cost = is_quiet(thread, now) ? 0 : cpu_restart(thread, wait_start, now);
    IntervalReport *report = interval_open(thread, thread->member, now);
    report->cpu = current_cpu();
    thread->knows_cpu = report->cpu >= 0;
    /* A slow reading was itself without a CPU, and so the thread has only now got going. */
    if (cost > 20 * MICROSECOND)
        report->begin += cost;
    else if (cost)
        frame_add_probe(thread, cost);
    if (has_news())
        frame_add_probe(thread, observers_notify(thread, MOMENT_INTERVAL_BEGINS));
}

void team_begin_in_full(Thread *thread, Team *team, uint32_t index, uint32_t size)
{
    if (index > 0)
        worker_start_afresh(thread);
    if (!team || index >= team->capacity) {
        thread->nr_unrecorded_teams += index > 0;
        return;
    }
    Frame *base = thread->nr_members ? thread->top + 1 : thread->frames;
    thread->member = &thread->members[thread->nr_members++];
    *thread->member = (Member){.team = team,
                               .index = index,
                               .team_size = size,
                               .width = size * team->outer_width,
                               .front_end = team->front_end,
                               .ordinal = team->first_ordinal,
                               .base = base};
    if (index == 0)
        team->size = size < team->capacity ? size : team->capacity;
    /* A program may bind its threads itself, after they have started. Looking at the 1st, 2nd, 4th... team finds that.
     */
    const uint64_t count = ++thread->nr_teams_joined;
    if ((count & (count - 1)) == 0)
        thread_note_affinity(thread);
    const int64_t now = clock_now();
    if (is_tracing)
        trace(thread, EVENT_BEGIN, now, team->serial, 0, index);
    begin_interval(thread, index ? thread->cpu.at : now, now);
}

static void trace_interval(Thread *thread, EventKind kind, int64_t now)
{
    if (is_tracing)
        trace(thread, kind, now, 0, 0, thread->member->ordinal - thread->member->team->first_ordinal);
}

bool barrier_arrive_in_full(Thread *thread, BarrierRole role, Site site)
{
    Member *member = thread->member;
    if (is_in_barrier(thread))
        return false;
    const int64_t now = clock_now();
    if (thread->top > member->base)
        frame_leave(thread, member->base + 1, now);
    frame_bound_estimates(thread, now);
    const int64_t arrival = frame_check_cpu(thread, most(now, thread->cpu.at));
    interval_arrive(thread, role, site, present_scope(thread), arrival);
    trace_interval(thread, EVENT_ARRIVE, arrival);
    return true;
}

static uint32_t width_of(const Member *master)
{
    const Team *team = master->team;
    if (!team->is_top_level || atomic_load_explicit(&overlap_time, memory_order_relaxed) < team->forked)
        return master->width;
    return (uint32_t)most(master->width, (int64_t)master->team_size * atomic_load(&overlap_count));
}

void barrier_leave(Thread *thread)
{
    Member *member = thread->member;
    if (!is_in_barrier(thread))
        return;
    const int64_t now = clock_now(), wait_start = member->base[1].idle_since;
    const int64_t accounting = member->index > 0                                         ? 0
                               : account_or_count(thread, member, width_of(member), now) ? clock_now() - now
                                                                                         : bookkeeping_cost;
    if (member->role != BARRIER_INTERNAL)
        member->last_construct = 0;
    member->ordinal++;
    trace_interval(thread, EVENT_RESUME, now);
    forget_brief_tasks(member);
    begin_interval(thread, wait_start, now + accounting);
    member->report->begin -= accounting;
    frame_add_probe(thread, accounting);
}

void barrier_abandon(Thread *thread)
{
    if (is_in_barrier(thread)) {
        frame_leave(thread, thread->member->base + 1, clock_now());
        thread->member->report->nested_in_barrier = 0;
        trace_interval(thread, EVENT_RESUME, clock_now());
    }
}

static void leave_team(Thread *thread)
{
    const Member *left = &thread->members[--thread->nr_members];
    thread->member = thread->nr_members ? &thread->members[thread->nr_members - 1] : NULL;
    thread->top = left->base - (thread->member != NULL);
}

void team_join_in_full(Thread *thread, Team *team)
{
    if (!team) {
        thread->nr_unrecorded_teams -= thread->nr_unrecorded_teams > 0;
        if (!thread->nr_unrecorded_teams && thread->nr_members)
            thread->member = &thread->members[thread->nr_members - 1];
        return;
    }
    Member *master = thread->member && thread->member->team == team ? thread->member : NULL;
    if (master) {
        if (thread->nr_scopes)
            scopes_leave(thread, thread->nr_members);
        if (!is_in_barrier(thread))
            barrier_arrive(thread, BARRIER_CLOSING, 0);
    }
    const int64_t now = clock_now(), wait_start = master ? master->base[1].idle_since : now;
    if (master) {
        master->role = BARRIER_CLOSING;
        master->barrier_scope = 0;
        thread->counts_regions = !account_or_count(thread, master, width_of(master), now);
        leave_team(thread);
    }
    trace(thread, EVENT_JOIN, now, team->serial, 0, 0);
    const bool is_cheap = master && thread->counts_regions && is_quiet(thread, now);
    if (!is_cheap) {
        cpu_restart(thread, wait_start, now);
        observe(thread, MOMENT_WAITED);
    }
    if (team->is_top_level)
        close_top_level(thread, team->site, now);
    if (active_scope(thread))
        active_scope(thread)->nested += now - team->forked;
    const int64_t cost = is_cheap ? clock_cost + bookkeeping_cost : clock_now() - now;
    if (team->is_top_level) {
        thread->serial_probe += cost;
    } else if (thread->member) {
        thread->top->nested += now - team->forked;
        frame_add_probe(thread, cost);
    }
}
