/*
 * Turns one thread's events into regions that nest. The probe learns only at a barrier which construct an interval
 * belongs to, and a worker never hears of its team's end, so both come from the survey.
 */
#include <string.h>

#include "collector/convert/trace/writer.h"

typedef struct {
    OTF2_RegionRef region;
    uint64_t key; /* a row's path, or one of the following */
} OpenRegion;

/* Paths are odd. */
enum { KEY_TEAM = 2, KEY_INTERVAL = 4, KEY_BARRIER = 6, KEY_BLOCK = 8 };

typedef struct {
    const TracedTeam *team;
    size_t depth; /* of the stack before it */
    bool is_master;
} Membership;

typedef struct {
    EventWriter events;
    int64_t end; /* of the process, or of the trace */
    VECTOR(OpenRegion) stack;
    VECTOR(Membership) teams;
    Map last_acquisitions; /* by lock */
} EventWalk;

static void advance(EventWalk *walk, int64_t time)
{
    time = time < walk->end ? time : walk->end;
    walk->events.now = time > walk->events.now ? time : walk->events.now;
}

static void enter(EventWalk *walk, OTF2_RegionRef region, uint64_t key)
{
    PUSH(walk->stack, (OpenRegion){region, key});
    OTF2_EvtWriter_Enter(walk->events.out, NULL, tick_of(&walk->events), region);
}

static void enter_part(EventWalk *walk, const CallPath *call_path, Part part, uint64_t key)
{
    enter(walk, region_id(walk->events.writer, call_path->construct, part), key);
}

static void leave_down_to(EventWalk *walk, size_t depth)
{
    while (walk->stack.count > depth)
        OTF2_EvtWriter_Leave(walk->events.out, NULL, tick_of(&walk->events),
                             walk->stack.items[--walk->stack.count].region);
}

/* A user's region may go on past a construct's end, and then begins anew. */
static void leave(EventWalk *walk, uint64_t key)
{
    const size_t count = walk->stack.count, floor = walk->teams.count ? LAST(walk->teams).depth + 1 : 0;
    size_t depth = count;
    while (depth > floor && walk->stack.items[depth - 1].key != key)
        depth--;
    if (depth <= floor)
        return;
    leave_down_to(walk, depth - 1);
    for (size_t i = depth; i < count; i++)
        if (is_scope(walk->events.writer->regions.items[walk->stack.items[i].region].construct))
            enter(walk, walk->stack.items[i].region, walk->stack.items[i].key);
}

static const CallPath *interval_of(const EventWalk *walk, uint32_t number)
{
    const TracedTeam *team = LAST(walk->teams).team;
    return number < team->intervals.count && team->intervals.items[number] ? team->intervals.items[number]
                                                                           : team->call_path;
}

/* A static loop on libgomp and an explicit barrier have no events of their own, and take the whole interval. */
static void begin_interval(EventWalk *walk, uint32_t number)
{
    const CallPath *call_path = interval_of(walk, number);
    if (!(walk->events.writer->conversion->facts[call_path->construct->index].sorts & (SORT_REGION | SORT_FRAME)))
        enter_part(walk, call_path, PART_WHOLE, KEY_INTERVAL);
}

static void end_team(EventWalk *walk)
{
    const Membership left = walk->teams.items[--walk->teams.count];
    advance(walk, left.team->join);
    leave_down_to(walk, left.depth);
    OTF2_EvtWriter_ThreadTeamEnd(walk->events.out, NULL, tick_of(&walk->events), left.team->group);
    if (left.is_master)
        OTF2_EvtWriter_ThreadJoin(walk->events.out, NULL, tick_of(&walk->events), OTF2_PARADIGM_OPENMP);
}

static void write_team_event(EventWalk *walk, const Event *event)
{
    const TracedTeam *team = map_get(&walk->events.writer->teams, walk->events.process, event->subject);
    const bool is_known = team && team->call_path && team->members.count;
    if (event->kind == EVENT_FORK && is_known) {
        OTF2_EvtWriter_ThreadFork(walk->events.out, NULL, tick_of(&walk->events), OTF2_PARADIGM_OPENMP,
                                  (uint32_t)team->members.count);
    } else if (event->kind == EVENT_BEGIN && is_known) {
        PUSH(walk->teams, (Membership){team, walk->stack.count, event->number == 0});
        OTF2_EvtWriter_ThreadTeamBegin(walk->events.out, NULL, tick_of(&walk->events), team->group);
        enter_part(walk, team->call_path, PART_WHOLE, KEY_TEAM);
        begin_interval(walk, 0);
    } else if (event->kind == EVENT_JOIN && walk->teams.count && LAST(walk->teams).team == team) {
        end_team(walk);
    } else if (event->kind == EVENT_ARRIVE && walk->teams.count) {
        enter_part(walk, interval_of(walk, event->number), PART_BARRIER, KEY_BARRIER);
    } else if (event->kind == EVENT_RESUME && walk->teams.count) {
        leave(walk, KEY_BARRIER);
        leave(walk, KEY_INTERVAL);
        begin_interval(walk, event->number);
    }
}

/* NULL for the loop of a combined construct, and for a function that is left out. */
static const CallPath *call_path_with(const EventWalk *walk, uint64_t path)
{
    const Conversion *conversion = walk->events.writer->conversion;
    const CallPath *call_path = map_get(&conversion->paths_of_rows, walk->events.process, path);
    if (!call_path || !call_path->parent || strcmp(call_path->construct->kind, "serial") == 0)
        return NULL;
    return conversion->facts[call_path->construct->index].sorts & SORT_REGION ? NULL : call_path;
}

static void write_failures(EventWalk *walk, const CallPath *call_path, uint32_t count)
{
    const char *function = call_path->construct->mpi_function;
    if (function && (strstr(function, "est") || strstr(function, "probe") || strstr(function, "status")))
        OTF2_EvtWriter_ParameterUnsignedInt(walk->events.out, NULL, tick_of(&walk->events), 0, count);
}

static void write_entry(EventWalk *walk, const Event *event)
{
    const CallPath *call_path = call_path_with(walk, event->subject);
    walk->events.function = call_path ? call_path->construct->mpi_function : NULL;
    if (!call_path)
        return;
    const bool is_span = event->kind == EVENT_SPAN;
    enter_part(walk, call_path, !is_span && event->detail == ENTRY_CREATION ? PART_CREATION : PART_WHOLE,
               event->subject);
    write_failures(walk, call_path, is_span ? event->number : 0);
    if (!is_span && event->detail == ENTRY_EXECUTOR && strcmp(call_path->construct->kind, "single") == 0)
        enter_part(walk, call_path, PART_BLOCK, KEY_BLOCK);
    if (is_span) {
        advance(walk, (int64_t)event->detail);
        leave(walk, event->subject);
    }
}

/* A release has the order of its acquisition. */
static void write_lock_event(EventWalk *walk, const Event *event)
{
    ArchiveWriter *writer = walk->events.writer;
    const TracedLock *lock = map_get(&writer->locks, walk->events.process, event->subject);
    if (!lock)
        return;
    if (event->kind == EVENT_ACQUIRE)
        map_put(&walk->last_acquisitions, lock->id, 0, (void *)event);
    const Event *acquisition = map_get(&walk->last_acquisitions, lock->id, 0);
    if (!acquisition)
        return;
    if (event->kind == EVENT_RELEASE && event->detail)
        leave(walk, KEY_BLOCK);
    (event->kind == EVENT_ACQUIRE ? OTF2_EvtWriter_ThreadAcquireLock : OTF2_EvtWriter_ThreadReleaseLock)(
        walk->events.out, NULL, tick_of(&walk->events), OTF2_PARADIGM_OPENMP, lock->id,
        acquisition_order(lock, acquisition));
    if (event->kind == EVENT_ACQUIRE && event->detail && walk->stack.count)
        enter(walk, region_id(writer, writer->regions.items[LAST(walk->stack).region].construct, PART_BLOCK),
              KEY_BLOCK);
}

static void write_event(EventWalk *walk, const Event *event)
{
    /* The record of a thread that has ended may go on as another's, which leads a team. */
    while (walk->teams.count && ((event->kind == EVENT_BEGIN && event->number > 0) ||
                                 (!LAST(walk->teams).is_master && event->time > LAST(walk->teams).team->join)))
        end_team(walk);
    /* A collective operation begins with its call. */
    advance(walk, event->kind == EVENT_COLLECTIVE ? 0 : event->time);
    if (event->kind == EVENT_ENTER || event->kind == EVENT_SPAN)
        write_entry(walk, event);
    else if (event->kind == EVENT_LEAVE)
        leave(walk, event->subject);
    else if (event->kind == EVENT_ACQUIRE || event->kind == EVENT_RELEASE)
        write_lock_event(walk, event);
    else if (event->kind <= EVENT_JOIN)
        write_team_event(walk, event);
    else if (walk->events.writer->has_mpi && walk->events.function)
        write_mpi_event(&walk->events, event);
}

void write_events(ArchiveWriter *writer, const ArchiveLocation *location, OTF2_EvtWriter *out)
{
    const Lifetime *life = &writer->conversion->timeline.processes[location->process];
    const bool is_first = !location->thread || location->thread->is_first;
    const int64_t end = life->end + writer->conversion->run->processes.items[location->process].paused_time;
    EventWalk walk = {{writer, out, location->process, .now = writer->conversion->timeline.start},
                      .end = end < writer->end ? end : writer->end};
    advance(&walk, life->start);
    if (is_first)
        OTF2_EvtWriter_ProgramBegin(out, NULL, tick_of(&walk.events), COMMAND_STRING, 0, NULL);
    for (size_t i = 0; location->thread && i < location->thread->events.count &&
                       location->thread->events.items[i].time <= writer->end;
         i++)
        write_event(&walk, &location->thread->events.items[i]);
    while (walk.teams.count)
        end_team(&walk);
    if (is_first)
        advance(&walk, end);
    leave_down_to(&walk, 0);
    if (is_first)
        OTF2_EvtWriter_ProgramEnd(out, NULL, tick_of(&walk.events), OTF2_UNDEFINED_INT64);

    RELEASE(walk.stack);
    RELEASE(walk.teams);
    map_free(&walk.last_acquisitions);
    map_free(&walk.events.requests);
}
