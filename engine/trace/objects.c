/* Stores the events as the model's Trace. There may be many millions, so it fills whole columns at a time. */
#include <inttypes.h>

#include "engine/trace/trace.h"

/* A run of new objects of one class. */
typedef struct {
    Store *store;
    Value first;
    size_t count;
} ObjectRows;

typedef struct {
    Store *store;
    const Events *events;
    Value trace;
    Value *regions; /* by node */
    ObjectRows threads, visits, messages;
} ObjectWriter;

static ObjectRows add_rows(Store *store, ClassId class, size_t count)
{
    return (ObjectRows){store, store_add_many(store, store_model_class(store, class), count), count};
}

static uint64_t *column(ObjectRows rows, AttributeId name)
{
    static uint64_t none;
    const Attribute *attribute = store_attribute(rows.store, store_class_of(rows.store, rows.first), name);
    return rows.count ? store_cells(rows.store, rows.first, rows.count, attribute) : &none;
}

static Value row(ObjectRows rows, size_t index)
{
    return object_value((Object){rows.first.object.class_id, rows.first.object.row + (uint32_t)index});
}

static uint64_t reference(ObjectRows rows, uint32_t index)
{
    return index == NONE ? ABSENT_CELL : row(rows, index).bits;
}

static uint64_t seconds(int64_t nanoseconds)
{
    return float_value((double)nanoseconds / 1e9).bits;
}

static Value run_of(ObjectRows rows, size_t first, size_t count)
{
    const Set set = {count, NULL, row(rows, first).object, true};
    return (Value){.kind = VALUE_SET, .set = arena_copy(&rows.store->arena, &set, sizeof set)};
}

static ObjectRows add_all(const ObjectWriter *writer, AttributeId attribute, ClassId class, size_t count)
{
    const ObjectRows rows = add_rows(writer->store, class, count);
    put(writer->store, writer->trace, attribute, run_of(rows, 0, count));
    return rows;
}

static void put_threads(const ObjectWriter *writer)
{
    const Events *events = writer->events;
    Store *store = writer->store;
    const char *word = events->tree->is_measured[BUCKET_mpi] || events->messages.count || events->collectives.count
                           ? "rank"
                           : "process";
    for (size_t i = 0; i < events->threads.count; i++) {
        const TraceThread *thread = &events->threads.items[i];
        const Value object = row(writer->threads, i);
        Text name = {0};
        if (events->nr_processes > 1)
            text_format(&name, "%s %" PRIu32, word, thread->process);
        if (events->nr_processes == 1 || events->threads.count > events->nr_processes)
            text_format(&name, "%sthread %" PRIu32, name.length ? ", " : "", thread->number);
        put_string(store, object, ATTR_name, text_string(&name));
        put(store, object, ATTR_process, int_value(thread->process));
        put(store, object, ATTR_thread, int_value(thread->number));
        put(store, object, ATTR_visits, run_of(writer->visits, thread->first, thread->end - thread->first));
        text_free(&name);
    }
}

static void put_visits(const ObjectWriter *writer)
{
    const Events *events = writer->events;
    Interner *interner = writer->store->spec->interner;
    const char *const parts[USAGE_MPI_TEST + 1] = {[USAGE_BARRIER] = intern(interner, "barrier"),
                                                   [USAGE_BLOCK] = intern(interner, "block"),
                                                   [USAGE_CREATION] = intern(interner, "creation")};
    uint64_t *regions = column(writer->visits, ATTR_region), *threads = column(writer->visits, ATTR_thread),
             *starts = column(writer->visits, ATTR_start), *ends = column(writer->visits, ATTR_end),
             *parents = column(writer->visits, ATTR_parent), *of_parts = NULL;
    for (uint32_t i = 0; i < events->visits.count; i++) {
        const Visit *visit = &events->visits.items[i];
        const char *part = parts[usage_of(events, i)];
        regions[i] = writer->regions[cell_of(events, i)->node].bits;
        threads[i] = reference(writer->threads, visit->thread);
        starts[i] = seconds(visit->start);
        ends[i] = seconds(visit->end);
        parents[i] = reference(writer->visits, visit->parent);
        of_parts = part && !of_parts ? column(writer->visits, ATTR_part) : of_parts;
        if (part)
            of_parts[i] = string_value(part).bits;
    }
}

/* Of a visit's several waits, the later one tells whom it awaited. */
static void put_waits(const ObjectWriter *writer)
{
    const Events *events = writer->events;
    uint64_t *lengths = column(writer->visits, ATTR_wait), *awaited = column(writer->visits, ATTR_awaited),
             *causes = column(writer->visits, ATTR_cause);
    ValueList waiting = {0};
    EACH (wait, events->waits) {
        const double before = lengths[wait->visit] == ABSENT_CELL ? 0 : (Value){.bits = lengths[wait->visit]}.real;
        lengths[wait->visit] = float_value(before + (double)(wait->until - wait->from) / 1e9).bits;
        awaited[wait->visit] = reference(writer->visits, wait->awaited);
        causes[wait->visit] = writer->regions[wait->cause].bits;
    }
    for (size_t i = 0; i < events->visits.count; i++)
        if (lengths[i] != ABSENT_CELL)
            PUSH(waiting, row(writer->visits, i));
    put(writer->store, writer->trace, ATTR_waits,
        set_of_distinct(&writer->store->arena, waiting.items, waiting.count, true));
    RELEASE(waiting);
}

static uint32_t older_of(const Events *events, uint32_t first, uint32_t second)
{
    const Message *messages = events->messages.items;
    return first == NONE ||
                   events->visits.items[messages[second].send].start < events->visits.items[messages[first].send].start
               ? second
               : first;
}

static void put_completed(const ObjectWriter *writer, bool are_received)
{
    const Events *events = writer->events;
    uint32_t *heads = allocate_zeroed(events->visits.count, sizeof *heads),
             *next = allocate_zeroed(events->messages.count, sizeof *next);
    for (uint32_t i = (uint32_t)events->messages.count; i-- > 0;) {
        const uint32_t visit =
            are_received ? events->messages.items[i].receive : events->messages.items[i].send_completion;
        if (visit == NONE)
            continue;
        next[i] = heads[visit];
        heads[visit] = i + 1;
    }
    uint64_t *sets = column(writer->visits, are_received ? ATTR_received : ATTR_sent),
             *oldest_later = column(writer->messages, ATTR_oldest_later);
    ValueList members = {0};
    uint32_t oldest = NONE;
    for (size_t visit = events->visits.count; visit-- > 0; members.count = 0) {
        const uint64_t so_far = reference(writer->messages, oldest);
        for (uint32_t link = heads[visit]; link; link = next[link - 1]) {
            PUSH(members, row(writer->messages, link - 1));
            oldest_later[link - 1] = are_received ? so_far : oldest_later[link - 1];
            oldest = older_of(events, oldest, link - 1);
        }
        if (members.count)
            sets[visit] = set_of_distinct(&writer->store->arena, members.items, members.count, true).bits;
        oldest = events->visits.items[visit].parent == NONE ? NONE : oldest;
    }
    RELEASE(members);
    free(heads);
    free(next);
}

static void put_messages(const ObjectWriter *writer)
{
    const ObjectRows rows = writer->messages;
    uint64_t *sends = column(rows, ATTR_send), *completions = column(rows, ATTR_send_completion),
             *posts = column(rows, ATTR_post), *takers = column(rows, ATTR_taker),
             *receives = column(rows, ATTR_receive), *tags = column(rows, ATTR_tag), *sizes = column(rows, ATTR_size);
    for (size_t i = 0; i < rows.count; i++) {
        const Message *message = &writer->events->messages.items[i];
        sends[i] = reference(writer->visits, message->send);
        completions[i] = reference(writer->visits, message->send_completion);
        posts[i] = reference(writer->visits, message->post);
        takers[i] = reference(writer->visits, message->taker);
        receives[i] = reference(writer->visits, message->receive);
        tags[i] = message->tag;
        sizes[i] = message->size % (UINT64_C(1) << 62);
    }
    for (int are_received = 0; rows.count && are_received <= 1; are_received++)
        put_completed(writer, are_received);
}

static void put_meetings(const ObjectWriter *writer, AttributeId attribute, MeetingList meetings, ArrivalList arrivals)
{
    static const char *const names[] = {"all", "from_root", "to_root", "other"};
    Store *store = writer->store;
    const ObjectRows rows = add_all(writer, attribute, CLASS_Collective, meetings.count);
    uint64_t *kinds = column(rows, ATTR_kind), *sets = column(rows, ATTR_members), *roots = column(rows, ATTR_root),
             *lasts = column(rows, ATTR_last);
    ValueList members = {0};
    for (size_t i = 0; i < rows.count; i++, members.count = 0) {
        const Meeting *meeting = &meetings.items[i];
        const Arrival *first = &arrivals.items[meeting->first];
        for (const Arrival *arrival = first; arrival < first + meeting->count; arrival++)
            if (arrival->completion != NONE)
                PUSH(members, row(writer->visits, arrival->completion));
        kinds[i] = string_value(intern(store->spec->interner, names[meeting->dependence])).bits;
        sets[i] = set_of_distinct(&store->arena, members.items, members.count, true).bits;
        roots[i] = reference(writer->visits, meeting->root);
        lasts[i] = reference(writer->visits, first[meeting->count - 1].call);
    }
    RELEASE(members);
}

static void put_turns(const ObjectWriter *writer)
{
    const ObjectRows rows = add_all(writer, ATTR_lock_turns, CLASS_LockTurn, writer->events->turns.count);
    uint64_t *requests = column(rows, ATTR_request), *acquired = column(rows, ATTR_acquired),
             *released = column(rows, ATTR_released), *previous = column(rows, ATTR_previous);
    for (size_t i = 0; i < rows.count; i++) {
        const LockTurn *turn = &writer->events->turns.items[i];
        requests[i] = reference(writer->visits, turn->request);
        acquired[i] = seconds(turn->acquired);
        released[i] = seconds(most(turn->acquired, turn->released));
        previous[i] = reference(rows, turn->previous);
    }
}

static void put_critical_path(const ObjectWriter *writer)
{
    const ObjectRows rows = add_all(writer, ATTR_critical_path, CLASS_PathSegment, writer->events->critical_path.count);
    uint64_t *threads = column(rows, ATTR_thread), *starts = column(rows, ATTR_start), *ends = column(rows, ATTR_end);
    for (size_t i = 0; i < rows.count; i++) {
        const PathSegment *segment = &writer->events->critical_path.items[i];
        threads[i] = reference(writer->threads, segment->thread);
        starts[i] = seconds(segment->start);
        ends[i] = seconds(segment->end);
    }
}

void store_events(const Events *events, Store *store, Value experiment, ValueList matched_sites)
{
    CallTree *tree = events->tree;
    ObjectWriter writer = {store, events, store_add(store, CLASS_Trace),
                           .regions = arena_allocate(&tree->arena, tree->nodes.count * sizeof(Value))};
    for (size_t i = 0; i < tree->nodes.count; i++)
        writer.regions[i] = get(store, tree->summaries[i], ATTR_region);
    writer.threads = add_all(&writer, ATTR_threads, CLASS_TraceThread, events->threads.count);
    writer.visits = add_all(&writer, ATTR_visits, CLASS_Visit, events->visits.count);
    writer.messages = add_all(&writer, ATTR_messages, CLASS_MpiMessage, events->messages.count);
    put_threads(&writer);
    put_visits(&writer);
    put_waits(&writer);
    put_messages(&writer);
    put_meetings(&writer, ATTR_collectives, events->collectives, events->arrivals);
    put_meetings(&writer, ATTR_barriers, events->barriers, events->barrier_arrivals);
    put_turns(&writer);
    put_critical_path(&writer);
    put_set(store, writer.trace, ATTR_matched_sites, matched_sites);
    put(store, experiment, ATTR_trace, writer.trace);
}
