/*
 * Accounts for each interval of a team as the probe does: a member waits until the last has finished, the rest of its
 * barrier is the runtime's cost, and the wait is passed on to what held up the last member.
 */
#include "engine/trace/trace.h"

typedef struct {
    uint32_t next, end;         /* the visits of its part that are still to come */
    uint32_t barrier, previous; /* the latter: the barrier before, or the part */
    int64_t resumed, finish;
} TraceMember;

typedef struct {
    uint32_t cell;
    int64_t amount;
    bool is_solo;
} Hindrance;

typedef struct {
    Events *events;
    VECTOR(TraceMember) members;
    VECTOR(Hindrance) hindrances;
} TraceTeam;

/* The part of a delay that is the runtime's. Creating a thread may take any time. */
static int64_t runtime_cost(int64_t delay, bool is_new_thread)
{
    enum { LONGEST_WAKE_UP = 1000000, USUAL_WAKE_UP = 50000 };
    return delay > LONGEST_WAKE_UP && !is_new_thread ? USUAL_WAKE_UP : delay;
}

static bool is_first_part(const Events *events, uint32_t visit)
{
    return events->visits.items[visit - 1].parent == NONE && usage_of(events, visit) != USAGE_BARRIER;
}

static void book_delay(const Events *events, uint32_t visit, int64_t delay)
{
    const int64_t cost = runtime_cost(delay, is_first_part(events, visit));
    cell_of(events, visit)->ctrl += cost;
    cell_of(events, visit)->stalled += delay - cost;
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
    member->finish = events->visits.items[at].start;
    for (uint32_t task = at + 1, end = after_subtree(events, at); task < end; task++)
        member->finish = later(member->finish, events->visits.items[task].end);
    return true;
}

static void list_hindrances(TraceTeam *team, const TraceMember *last)
{
    const Events *events = team->events;
    team->hindrances.count = 0;
    for (uint32_t at = last->next; at < last->barrier;
         at = usage_of(events, at) == USAGE_TEAM ? after_subtree(events, at) : at + 1) {
        const Visit *visit = &events->visits.items[at];
        const Timer *timer = events->regions.items[visit->region].timer;
        const bool is_solo = timer->is_held && usage_of(events, visit->parent) != USAGE_MUTEX;
        if (!is_solo && (timer->bucket == BUCKET_WORK || timer->bucket == BUCKET_WAIT))
            continue;
        const int64_t amount = is_solo ? visit->end - visit->start : visit->own;
        if (team->hindrances.count && LAST(team->hindrances).cell == visit->cell)
            LAST(team->hindrances).amount += amount;
        else
            PUSH(team->hindrances, (Hindrance){visit->cell, amount, is_solo});
    }
}

/* Locks and MPI go before work that only one thread does. Gives the part of the waits that is passed on. */
static int64_t pass_on(const TraceTeam *team, int64_t *waits, bool is_solo)
{
    int64_t amount = 0, passed = 0;
    EACH (hindrance, team->hindrances)
        amount += hindrance->is_solo == is_solo ? hindrance->amount : 0;
    for (size_t i = 0; amount > 0 && i < team->members.count; i++) {
        const int64_t part = earlier(waits[i], amount);
        cell_of(team->events, team->members.items[i].barrier)->passed_on += part;
        waits[i] -= part;
        passed += part;
    }
    EACH (hindrance, team->hindrances)
        if (passed && hindrance->is_solo == is_solo)
            team->events->cells.items[hindrance->cell].induced +=
                (int64_t)((double)passed * (double)hindrance->amount / (double)amount);
    return passed;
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

/* The array has room for each member's wait. */
static void account_interval(TraceTeam *team, int64_t *waits)
{
    Events *events = team->events;
    const Visit *visits = events->visits.items;
    const TraceMember *last = team->members.items, *finisher = last;
    EACH (member, team->members) {
        last = visits[member->barrier].start > visits[last->barrier].start ? member : last;
        finisher = member->finish > finisher->finish ? member : finisher;
    }
    TraceInstance instance = {cell_of(events, last->barrier)->node, .start = INT64_MAX};
    for (size_t i = 0; i < team->members.count; i++) {
        const TraceMember *member = &team->members.items[i];
        const Visit *barrier = &visits[member->barrier];
        const int64_t until = earlier(finisher->finish, barrier->end),
                      ctrl = earlier(barrier->own, barrier->end - until), wait = barrier->own - ctrl;
        /* The last to arrive is not to blame for tasks that outlast it. */
        waits[i] = later(0, earlier(wait, visits[last->barrier].start - barrier->start));
        const int64_t for_runtime = earlier(waits[i], later(0, last->resumed - member->resumed));
        waits[i] -= for_runtime;
        cell_of(events, last->previous)->induced += runtime_cost(for_runtime, is_first_part(events, last->previous));
        cell_of(events, member->barrier)->passed_on += for_runtime;
        book_delay(events, member->barrier, ctrl);
        if (until > member->finish)
            PUSH(events->waits, (Wait){member->barrier, finisher->barrier, member->finish, until, FOR_THREAD, 0});
        instance.start = earlier(instance.start, member->resumed);
        instance.duration += barrier->end - member->resumed;
        instance.buckets[BUCKET_WORK] += barrier->end - member->resumed - barrier->own;
        instance.buckets[BUCKET_WAIT] += wait;
        instance.buckets[BUCKET_CTRL] += runtime_cost(ctrl, false);
        instance.passed_on += for_runtime;
    }
    list_hindrances(team, last);
    instance.passed_on += pass_on(team, waits, false);
    instance.passed_on += pass_on(team, waits, true);
    PUSH(events->intervals, instance);
    add_meeting(team);
}

static void account_team(TraceTeam *team)
{
    const Events *events = team->events;
    int64_t *waits = allocate_zeroed(team->members.count, sizeof *waits);
    for (bool has_barrier = team->members.count > 0; has_barrier;) {
        EACH (member, team->members)
            has_barrier &= find_barrier(events, member);
        if (!has_barrier)
            break;
        account_interval(team, waits);
        EACH (member, team->members)
            *member = (TraceMember){after_subtree(events, member->barrier), member->end, .previous = member->barrier,
                                    .resumed = events->visits.items[member->barrier].end};
    }
    free(waits);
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
    if (part->master == part->visit && thread->number && visit->parent == thread->first)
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
        const int64_t wait = last ? later(0, earlier(last->join, visit->end) - part->join) : 0;
        cell_of(events, part->visit)->closing_wait += wait;
        if (last && wait)
            PUSH(events->waits, (Wait){part->visit, last->visit, part->join, part->join + wait, FOR_THREAD, 0});
        book_delay(events, part->visit, part->fork - visit->start + visit->end - part->join - wait);
        PUSH(team.members, (TraceMember){part->visit + 1, after_subtree(events, part->visit), .previous = part->visit,
                                         .resumed = part->fork});
        if (part < &LAST(events->parts) && part[1].master == part->master && part->master != NONE)
            continue;
        account_team(&team);
        team.members.count = 0;
    }
    RELEASE(team.members);
    RELEASE(team.hindrances);
}
