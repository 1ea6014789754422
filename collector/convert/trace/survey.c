#include "collector/convert/trace/writer.h"

enum { MOST_MEMBERS = 1 << 24 };

static void set_member(Arena *arena, MemberList *members, size_t index, uint64_t member)
{
    while (members->count <= index && index < MOST_MEMBERS)
        PUSH_IN(arena, *members, member);
    if (index < members->count)
        members->items[index] = member;
}

static TracedTeam *team_with(ArchiveWriter *writer, uint32_t process, uint64_t serial)
{
    TracedTeam *team = map_get(&writer->teams, process, serial);
    if (!team)
        map_put(&writer->teams, process, serial,
                team = arena_copy(writer->conversion->arena, &(TracedTeam){.join = writer->end}, sizeof *team));
    return team;
}

static uint32_t group_for(ArchiveWriter *writer, uint64_t key, ArchiveGroup group)
{
    const uint32_t id = number_in(writer, &writer->group_ids, key, group.is_team, writer->groups.count);
    if (id == writer->groups.count)
        PUSH_IN(writer->conversion->arena, writer->groups, group);
    return id;
}

static void note_communicator(ArchiveWriter *writer, uint32_t process, const Event *event)
{
    Arena *arena = writer->conversion->arena;
    const uint64_t rank = (uint64_t)writer->conversion->run->processes.items[process].rank;
    const uint32_t id = group_for(writer, event->subject, (ArchiveGroup){0});
    MemberList *members = &writer->groups.items[id].members;
    if (!members->count)
        set_member(arena, members, (uint32_t)event->tag - 1, rank);
    set_member(arena, members, (uint32_t)event->peer, rank);
    map_put(&writer->communicators, process, event->number, arena_copy(arena, &id, sizeof id));
}

static void note_acquisition(ArchiveWriter *writer, uint32_t process, const Event *event)
{
    const uint32_t next_id = (uint32_t)writer->locks.count;
    TracedLock *lock = map_obtain(&writer->locks, process, event->subject, writer->conversion->arena, sizeof *lock);
    lock->id = lock->acquisitions.count ? lock->id : next_id;
    PUSH_IN(writer->conversion->arena, lock->acquisitions, event);
}

static int by_time(const void *a, const void *b)
{
    const Event *first = *(const Event *const *)a, *second = *(const Event *const *)b;
    const int order = ORDER(first->time, second->time);
    return order ? order : ORDER(first, second);
}

uint32_t acquisition_order(const TracedLock *lock, const Event *acquisition)
{
    const Event **found =
        bsearch(&acquisition, lock->acquisitions.items, lock->acquisitions.count, sizeof(const Event *), by_time);
    return (uint32_t)(found - lock->acquisitions.items);
}

static void note_event(ArchiveWriter *writer, uint32_t location, const Event *event)
{
    Conversion *conversion = writer->conversion;
    const uint32_t process = writer->locations.items[location].process;
    const bool is_of_team = event->kind == EVENT_FORK || event->kind == EVENT_BEGIN || event->kind == EVENT_INTERVAL ||
                            event->kind == EVENT_JOIN;
    TracedTeam *team = is_of_team ? team_with(writer, process, event->subject) : NULL;
    if (event->kind == EVENT_FORK) {
        team->call_path = map_get(&conversion->paths_of_rows, process, event->detail);
    } else if (event->kind == EVENT_BEGIN) {
        set_member(conversion->arena, &team->members, event->number, location);
    } else if (event->kind == EVENT_JOIN) {
        team->join = event->time < writer->end ? event->time : writer->end;
    } else if (event->kind == EVENT_INTERVAL && event->number == team->intervals.count) {
        PUSH_IN(conversion->arena, team->intervals, map_get(&conversion->paths_of_rows, process, event->detail));
    } else if (event->kind == EVENT_COMMUNICATOR) {
        note_communicator(writer, process, event);
    } else if (event->kind == EVENT_ACQUIRE) {
        note_acquisition(writer, process, event);
    }
}

static uint32_t first_number_in_team(const RecordedThread *thread)
{
    EACH (event, thread->events)
        if (event->kind == EVENT_BEGIN)
            return event->number;
    return UINT32_MAX;
}

/* Threads are numbered as in their first team. */
static int by_number(const void *a, const void *b)
{
    const RecordedThread *first = ((const ArchiveLocation *)a)->thread, *second = ((const ArchiveLocation *)b)->thread;
    const int order = ORDER(first_number_in_team(first), first_number_in_team(second));
    return order ? order : ORDER(second, first);
}

static void list_locations(ArchiveWriter *writer, uint32_t index)
{
    const RecordedProcess *process = &writer->conversion->run->processes.items[index];
    const size_t first = writer->locations.count;
    PUSH_IN(writer->conversion->arena, writer->locations, (ArchiveLocation){.process = index});
    EACH (thread, process->threads) {
        if (thread->is_first)
            writer->locations.items[first].thread = thread;
        else
            PUSH_IN(writer->conversion->arena, writer->locations, (ArchiveLocation){index, thread, 0});
    }
    vector_sort(writer->locations.items + first + 1, writer->locations.count - first - 1, sizeof(ArchiveLocation),
                by_number);
}

void survey_events(ArchiveWriter *writer)
{
    PUSH_IN(writer->conversion->arena, writer->groups, (ArchiveGroup){0});
    for (uint32_t i = 0; i < writer->conversion->run->processes.count; i++) {
        list_locations(writer, i);
        if (writer->has_mpi)
            set_member(writer->conversion->arena, &writer->groups.items[0].members, i, i);
    }
    for (uint32_t i = 0; i < writer->locations.count; i++)
        for (size_t j = 0; writer->locations.items[i].thread && j < writer->locations.items[i].thread->events.count;
             j++)
            note_event(writer, i, &writer->locations.items[i].thread->events.items[j]);
    for (size_t i = 0; i < writer->locks.capacity; i++) {
        TracedLock *lock = writer->locks.entries[i].value;
        if (lock)
            SORT(lock->acquisitions, by_time);
    }
    for (size_t i = 0; i < writer->teams.capacity; i++) {
        TracedTeam *team = writer->teams.entries[i].value;
        if (team && team->members.count)
            team->group = group_for(writer, hash_bytes(0, team->members.items, team->members.count * sizeof(uint64_t)),
                                    (ArchiveGroup){team->members, true});
    }
}
