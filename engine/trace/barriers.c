/* Finds each barrier interval of each team, and what held up its last member, and charges the waiting. */
#include "engine/accounting/waiting.h"
#include "engine/trace/trace.h"

typedef struct {
    uint32_t next, end;         /* the visits of its part that are still to come */
    uint32_t barrier, previous; /* the latter: the barrier before, or the part */
    int64_t resumed;
    Progress progress;
} TraceMember;

typedef struct {
    uint32_t cell;
    int64_t amount;
    CauseKind kind;
} TraceCause;

typedef struct {
    Events *events;
    VECTOR(TraceMember) members;
    VECTOR(TraceCause) causes;
} TraceTeam;

static bool is_first_part(const Events *events, uint32_t visit)
{
    return events->visits.items[visit - 1].parent == NONE && usage_of(events, visit) != USAGE_BARRIER;
}

/* Gives the part that is the runtime's. */
static int64_t add_delay(const Events *events, uint32_t visit, int64_t delay)
{
    const int64_t stalled = delay_without_cpu(delay, is_first_part(events, visit), false);
    cell_of(events, visit)->ctrl += delay - stalled;
    cell_of(events, visit)->stalled += stalled;
    return delay - stalled;
}

/* A nested region's barriers are its own team's. */
static bool find_barrier(const Events *events, TraceMember *member)
{
    uint32_t at = member->next;
    while (at < member->end && usage_of(events, at) != USAGE_BARRIER)
        at = usage_of(events, at) == USAGE_TEAM ? after_subtree(events, at) : at + 1;
    if (at >= member->end)
        return false;
    member->barrier = at;
    member->progress = (Progress){events->visits.items[at].start, .finish = events->visits.items[at].start};
    for (uint32_t task = at + 1, end = after_subtree(events, at); task < end; task++)
        member->progress.finish = most(member->progress.finish, events->visits.items[task].end);
    return true;
}

static void list_causes(TraceTeam *team, TraceMember *last)
{
    const Events *events = team->events;
    team->causes.count = 0;
    for (uint32_t at = last->next; at < last->barrier;
         at = usage_of(events, at) == USAGE_TEAM ? after_subtree(events, at) : at + 1) {
        const Visit *visit = &events->visits.items[at];
        const Timer *timer = events->regions.items[visit->region].timer;
        const bool is_solo = timer->is_held && usage_of(events, visit->parent) != USAGE_MUTEX;
        if (!is_solo && (timer->bucket == BUCKET_work || timer->bucket == BUCKET_region_wait))
            continue;
        const int64_t amount = is_solo ? visit->end - visit->start : visit->own;
        const CauseKind kind = is_solo                               ? CAUSE_SINGLE_OR_MASTER
                               : timer->bucket == BUCKET_region_ctrl ? CAUSE_TASK_CREATION
                                                                     : CAUSE_LOCK_OR_MPI;
        last->progress.causes[kind] += amount;
        if (team->causes.count && LAST(team->causes).cell == visit->cell)
            LAST(team->causes).amount += amount;
        else
            PUSH(team->causes, (TraceCause){visit->cell, amount, kind});
    }
}

static void add_meeting(const TraceTeam *team)
{
    Events *events = team->events;
    const uint32_t first = (uint32_t)events->barrier_arrivals.count;
    EACH (member, team->members)
        PUSH(events->barrier_arrivals,
             (Arrival){events->visits.items[member->barrier].start, member->barrier, .completion = member->barrier});
    vector_sort(events->barrier_arrivals.items + first, team->members.count, sizeof(Arrival), compare_arrivals);
    PUSH(events->barriers, (Meeting){first, (uint32_t)team->members.count, NEEDS_ALL, NONE});
}

/* A member's delay in getting going shows only against the first that did. Gives when that was. */
static int64_t note_delays(const TraceTeam *team)
{
    int64_t start = INT64_MAX;
    EACH (member, team->members)
        start = least(start, member->resumed);
    EACH (member, team->members) {
        const int64_t delay = member->resumed - start;
        member->progress.no_cpu = delay_without_cpu(delay, is_first_part(team->events, member->previous), false);
        member->progress.start_cost = delay - member->progress.no_cpu;
    }
    return start;
}

/* A member waits until the last has finished, and the rest of its barrier is the runtime's cost. */
static void account_interval(TraceTeam *team)
{
    Events *events = team->events;
    TraceMember *last = team->members.items, *finisher = last;
    EACH (member, team->members) {
        last = member->progress.arrival > last->progress.arrival ? member : last;
        finisher = member->progress.finish > finisher->progress.finish ? member : finisher;
    }
    list_causes(team, last);
    TraceInstance instance = {cell_of(events, last->barrier)->node, .start = note_delays(team)};
    Blame blame = {0};
    EACH (member, team->members) {
        const Visit *barrier = &events->visits.items[member->barrier];
        const int64_t until = least(finisher->progress.finish, barrier->end),
                      delay = least(barrier->own, barrier->end - until);
        Times times = {.of[METRIC_region_wait] = barrier->own - delay};
        charge_wait(&times, 0, &member->progress, &last->progress, &finisher->progress, &blame);
        cell_of(events, member->barrier)->passed_on += times.of[METRIC_passed_on_wait];
        if (until > member->progress.finish)
            PUSH(events->waits,
                 (Wait){member->barrier, finisher->barrier, member->progress.finish, until, FOR_THREAD, 0});
        instance.duration += barrier->end - member->resumed;
        instance.buckets[BUCKET_work] += barrier->end - member->resumed - barrier->own;
        instance.buckets[BUCKET_region_wait] += times.of[METRIC_region_wait];
        instance.buckets[BUCKET_region_ctrl] += add_delay(events, member->barrier, delay);
        instance.passed_on += times.of[METRIC_passed_on_wait];
    }
    cell_of(events, last->previous)->induced += blame.to_runtime;
    EACH (cause, team->causes)
        events->cells.items[cause->cell].induced += induced_wait(&blame, &last->progress, cause->kind, cause->amount);
    PUSH(events->intervals, instance);
    add_meeting(team);
}

static void account_team(TraceTeam *team)
{
    const Events *events = team->events;
    for (bool has_barrier = team->members.count > 0; has_barrier;) {
        EACH (member, team->members)
            has_barrier &= find_barrier(events, member);
        if (!has_barrier)
            break;
        account_interval(team);
        EACH (member, team->members)
            *member = (TraceMember){after_subtree(events, member->barrier), member->end, .previous = member->barrier,
                                    .resumed = events->visits.items[member->barrier].end};
    }
}

static int by_team(const void *a, const void *b)
{
    const TeamPart *first = a, *second = b;
    return first->master != second->master ? ORDER(first->master, second->master) : ORDER(first->visit, second->visit);
}

/* While another thread of the program leads a team, the first thread's own time is not serial code. */
static void set_aside(const Events *events, const TeamPart *part)
{
    const Visit *visit = &events->visits.items[part->visit];
    const TraceThread *thread = &events->threads.items[visit->thread];
    if (part->master == part->visit && thread->number && parent_beyond_role(events, visit) == thread->first)
        cell_of(events, thread[-(ptrdiff_t)thread->number].first)->stalled += visit->end - visit->start;
}

/* EZTrace shows no barrier at the end of a region on libgomp. Gives the member that ends last. */
static const TeamPart *last_to_end(const Events *events, const TeamPart *first)
{
    const TeamPart *last = first;
    for (const TeamPart *part = first; part <= &LAST(events->parts) && part->master == first->master; part++)
        last = part->join > last->join ? part : last;
    return last;
}

void account_barriers(Events *events)
{
    TraceTeam team = {.events = events};
    SORT(events->parts, by_team);
    const TeamPart *last = NULL;
    EACH (part, events->parts) {
        const Visit *visit = &events->visits.items[part->visit];
        set_aside(events, part);
        if (!team.members.count)
            last = events->has_own_clocks && part->master != NONE ? last_to_end(events, part) : NULL;
        const int64_t wait = last ? most(0, least(last->join, visit->end) - part->join) : 0;
        cell_of(events, part->visit)->closing_wait += wait;
        if (last && wait)
            PUSH(events->waits, (Wait){part->visit, last->visit, part->join, part->join + wait, FOR_THREAD, 0});
        add_delay(events, part->visit, part->fork - visit->start + visit->end - part->join - wait);
        PUSH(team.members, (TraceMember){part->visit + 1, after_subtree(events, part->visit), .previous = part->visit,
                                         .resumed = part->fork});
        if (part < &LAST(events->parts) && part[1].master == part->master && part->master != NONE)
            continue;
        account_team(&team);
        team.members.count = 0;
    }
    RELEASE(team.members);
    RELEASE(team.causes);
}
