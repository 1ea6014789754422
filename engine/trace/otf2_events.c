/* Reads one thread's events after the other, into visits and what happens within them. */
#include <inttypes.h>
#include <string.h>

#include "base/files.h"
#include "engine/trace/otf2_events.h"

enum { DEEPEST = 10000, BATCH = 1 << 18, MOST_VISITS = 1000000000 };

static void open_visit(EventReader *reader, uint32_t region)
{
    Events *events = reader->events;
    const uint32_t parent = reader->stack.count ? present_visit(reader) : NONE;
    PUSH(reader->stack, (OpenVisit){region, (uint32_t)events->visits.count, false});
    PUSH(events->visits, (Visit){reader->now, reader->now, 0, region, parent, reader->thread,
                                 .nr_failures = events->regions.items[region].usage == USAGE_MPI_TEST});
}

/* A thread's time never runs back. */
EventReader *advance(void *context, OTF2_TimeStamp tick)
{
    static const double LONGEST = 1e18;
    EventReader *reader = context;
    const Archive *archive = reader->archive;
    const double time = (double)(int64_t)(tick - archive->first_tick) * (1e9 / (double)archive->ticks_per_second);
    const int64_t now = (int64_t)(time < -LONGEST ? -LONGEST : time > LONGEST ? LONGEST : time);
    reader->now = reader->stack.count ? most(reader->now, now) : now;
    if (!reader->stack.count)
        open_visit(reader, 0);
    return reader;
}

static void close_down_to(EventReader *reader, size_t depth)
{
    for (; reader->stack.count > depth; reader->stack.count--)
        if (!LAST(reader->stack).is_ignored)
            reader->events->visits.items[present_visit(reader)].end = reader->now;
}

static void add_part(EventReader *reader)
{
    Events *events = reader->events;
    const uint32_t visit = present_visit(reader);
    const bool is_outermost = events->visits.items[visit].parent == events->threads.items[reader->thread].first;
    const bool is_master =
        reader->fork != INT64_MIN || !is_outermost || events->threads.items[reader->thread].number == 0;
    if (reader->fork != INT64_MIN)
        PUSH(reader->unjoined, (uint32_t)events->parts.count);
    PUSH(events->parts, (TeamPart){visit, is_master ? visit : NONE,
                                   reader->fork != INT64_MIN ? reader->fork : reader->now, INT64_MIN, reader->team});
    reader->fork = INT64_MIN;
    reader->team = NULL;
}

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef id)
{
    EventReader *reader = advance(context, tick);
    Events *events = reader->events;
    const uint32_t *region = map_get(&reader->archive->regions, id, 0);
    if (!region || reader->stack.count == DEEPEST || events->visits.count == MOST_VISITS) {
        import_error(events->tree, reader->archive->anchor, 0, "location %" PRIu64 " %s", location,
                     region ? "nests regions more than 10,000 deep, or takes the visits past a thousand million"
                            : "enters a region that is not defined; the archive is damaged");
        return outcome(reader);
    }
    const Usage usage = events->regions.items[*region].usage;
    const bool is_repetition =
        usage == USAGE_IMPLICIT_TASK && (events->threads.items[reader->thread].number == 0 ||
                                         present_visit(reader) != events->threads.items[reader->thread].first);
    if (usage == USAGE_IGNORED || is_repetition) {
        PUSH(reader->stack, (OpenVisit){*region, present_visit(reader), true});
        return outcome(reader);
    }
    open_visit(reader, *region);
    if (usage == USAGE_TEAM || usage == USAGE_IMPLICIT_TASK)
        add_part(reader);
    return outcome(reader);
}

/* Regions that were never left end with the one around them. */
static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef id)
{
    EventReader *reader = advance(context, tick);
    const uint32_t *region = map_get(&reader->archive->regions, id, 0);
    size_t depth = reader->stack.count - 1;
    while (region && depth > 0 && reader->stack.items[depth].region != *region)
        depth--;
    if (region && depth > 0)
        close_down_to(reader, depth);
    return outcome(reader);
}

static OTF2_CallbackCode on_program_begin(EVENT, OTF2_StringRef name, uint32_t count UNUSED,
                                          const OTF2_StringRef *arguments UNUSED)
{
    const EventReader *reader = advance(context, tick);
    const char *path = map_get(reader->archive->strings, name, 0);
    if (path && !reader->events->tree->command)
        reader->events->tree->command = strchr(path, ' ') ? path : path_basename(path);
    return outcome(reader);
}

static OTF2_CallbackCode on_program_end(EVENT, int64_t status UNUSED)
{
    return outcome(advance(context, tick));
}

static OTF2_CallbackCode on_thread_life(EVENT, OTF2_CommRef contingent UNUSED, uint64_t number UNUSED)
{
    return outcome(advance(context, tick));
}

static OTF2_CallbackCode on_fork(EVENT, OTF2_Paradigm model UNUSED, uint32_t nr_threads UNUSED)
{
    EventReader *reader = advance(context, tick);
    reader->fork = reader->now;
    return outcome(reader);
}

static OTF2_CallbackCode on_join(EVENT, OTF2_Paradigm model UNUSED)
{
    EventReader *reader = advance(context, tick);
    if (reader->fork == INT64_MIN && reader->unjoined.count)
        reader->events->parts.items[reader->unjoined.items[--reader->unjoined.count]].join = reader->now;
    reader->fork = INT64_MIN;
    return outcome(reader);
}

static OTF2_CallbackCode on_team_begin(EVENT, OTF2_CommRef team)
{
    EventReader *reader = advance(context, tick);
    reader->team = map_get(&reader->archive->communicators, team, 0);
    return outcome(reader);
}

Pending *entry_in(EventReader *reader, Map *map, uint64_t key)
{
    Pending *pending = map_obtain(map, key, 0, &reader->arena, sizeof *pending);
    return pending;
}

static OTF2_CallbackCode on_acquire(EVENT, OTF2_Paradigm model UNUSED, uint32_t lock, uint32_t order UNUSED)
{
    EventReader *reader = advance(context, tick);
    Events *events = reader->events;
    entry_in(reader, &reader->held_locks, lock)->index = (uint32_t)events->turns.count;
    PUSH(events->turns, (LockTurn){present_visit(reader), NONE, events->threads.items[reader->thread].process, lock,
                                   reader->now, reader->now});
    return outcome(reader);
}

static OTF2_CallbackCode on_release(EVENT, OTF2_Paradigm model UNUSED, uint32_t lock, uint32_t order UNUSED)
{
    const EventReader *reader = advance(context, tick);
    const Pending *held = map_get(&reader->held_locks, lock, 0);
    if (held)
        reader->events->turns.items[held->index].released = reader->now;
    return outcome(reader);
}

/* aslcheck's own: how many failed tests the visit stands for. */
static OTF2_CallbackCode on_parameter(EVENT, OTF2_ParameterRef parameter UNUSED, uint64_t value)
{
    const EventReader *reader = advance(context, tick);
    if (reader->events->id && usage_of(reader->events, present_visit(reader)) == USAGE_MPI_TEST)
        reader->events->visits.items[present_visit(reader)].nr_failures =
            value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    return outcome(reader);
}

static OTF2_EvtReaderCallbacks *new_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    ON(Enter, on_enter);
    ON(Leave, on_leave);
    ON(ProgramBegin, on_program_begin);
    ON(ProgramEnd, on_program_end);
    ON(ThreadBegin, on_thread_life);
    ON(ThreadEnd, on_thread_life);
    ON(ThreadFork, on_fork);
    ON(ThreadJoin, on_join);
    ON(ThreadTeamBegin, on_team_begin);
    ON(ThreadAcquireLock, on_acquire);
    ON(ThreadReleaseLock, on_release);
    ON(ParameterUnsignedInt, on_parameter);
    set_mpi_callbacks(callbacks);
    return callbacks;
}

/* A thread's own definitions map its ids and its clock to the archive's, and need not exist, except for Score-P. */
static OTF2_EvtReader *open_thread(Archive *archive, uint64_t id, const char *what)
{
    uint64_t count = 0;
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(archive->reader, id);
    CallTree *tree = archive->events->tree;
    const char *path = intern_format(tree->interner, "%.*s/%" PRIu64 ".def",
                                     (int)(strlen(archive->anchor) - strlen(".otf2")), archive->anchor, id);
    if (!check_otf2(archive, definitions || (!path_exists(path) && !starts_with(tree->tool, "Score-P")), path))
        return NULL;
    if (definitions &&
        !check_otf2(archive, OTF2_Reader_ReadAllLocalDefinitions(archive->reader, definitions, &count) == OTF2_SUCCESS,
                    what))
        return NULL;
    if (definitions)
        OTF2_Reader_CloseDefReader(archive->reader, definitions);
    OTF2_EvtReader *source = OTF2_Reader_GetEvtReader(archive->reader, id);
    return check_otf2(archive, source, what) ? source : NULL;
}

static void read_thread(Archive *archive, uint32_t index, const OTF2_EvtReaderCallbacks *callbacks)
{
    Events *events = archive->events;
    CallTree *tree = events->tree;
    TraceThread *thread = &events->threads.items[index];
    const char *what = intern_format(tree->interner, "the events of location %" PRIu64, thread->id);
    EventReader reader = {archive, events, index, .fork = INT64_MIN};
    OTF2_EvtReader *source = open_thread(archive, thread->id, what);
    thread->first = (uint32_t)events->visits.count;
    uint64_t total = 0, count = BATCH;
    if (source)
        OTF2_Reader_RegisterEvtCallbacks(archive->reader, source, callbacks, &reader);
    while (source && count == BATCH &&
           check_otf2(archive, OTF2_Reader_ReadLocalEvents(archive->reader, source, BATCH, &count) == OTF2_SUCCESS,
                      what)) {
        total += count;
        const double share = total < thread->nr_events ? (double)total / (double)thread->nr_events : 1;
        report_progress(tree->diagnostics, tree->path, 0.4 * (index + share) / (double)events->threads.count);
    }
    /* EZTrace's counts are wrong. */
    if (total != thread->nr_events && !events->has_own_clocks && thread->nr_events)
        import_error(tree, archive->anchor, 0,
                     "location %" PRIu64 " has %" PRIu64 " events, but should have %" PRIu64 "; the archive is damaged",
                     thread->id, total, thread->nr_events);
    if (source)
        OTF2_Reader_CloseEvtReader(archive->reader, source);
    if (!reader.stack.count)
        open_visit(&reader, 0);
    close_down_to(&reader, 0);
    thread->end = (uint32_t)events->visits.count;
    thread->has_unseen_receives = reader.nr_open_receives > 0;
    RELEASE(reader.stack);
    RELEASE(reader.unjoined);
    map_free(&reader.requests);
    map_free(&reader.held_locks);
    arena_free(&reader.arena);
}

bool read_otf2_events(Archive *archive)
{
    enum { BYTES_PER_EVENT = 160 }; /* at the analysis's peak */
    Events *events = archive->events;
    uint64_t nr_events = 0;
    EACH (thread, events->threads) {
        OTF2_Reader_SelectLocation(archive->reader, thread->id);
        nr_events += events->has_own_clocks ? 0 : thread->nr_events % (UINT64_C(1) << 40);
    }
    if (!memory_has_room(nr_events * BYTES_PER_EVENT + 1))
        return import_error(events->tree, archive->anchor, 0, "its %" PRIu64 " events do not fit in memory", nr_events);
    OTF2_Reader_OpenDefFiles(archive->reader);
    OTF2_EvtReaderCallbacks *callbacks = new_callbacks();
    check_otf2(archive, OTF2_Reader_OpenEvtFiles(archive->reader) == OTF2_SUCCESS, "the events");
    for (uint32_t i = 0; i < events->threads.count && !events->tree->has_failed; i++)
        read_thread(archive, i, callbacks);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return !events->tree->has_failed;
}
