/* Pairs sends with receives, and gathers the members of each collective operation, by MPI's rules of order. */
#include "engine/trace/trace.h"

/* The messages with one sender, receiver, communicator and tag. */
typedef struct {
    uint32_t first, last; /* sends that are not yet matched */
    int64_t surplus;      /* of sends over receives */
} Channel;

typedef struct {
    Arena arena;
    Map channels;
} Channels;

static int by_start(const void *a, const void *b)
{
    const Endpoint *first = a, *second = b;
    return first->start != second->start ? ORDER(first->start, second->start) : ORDER(first->call, second->call);
}

/* Each thread's are in order already, so this matters only where several of one process communicate. */
static bool is_multithreaded(const Events *events)
{
    bool is_found = false;
    EACH (send, events->sends)
        is_found |= events->threads.items[events->visits.items[send->call].thread].number > 0;
    EACH (receive, events->receives)
        is_found |= events->threads.items[events->visits.items[receive->call].thread].number > 0;
    return is_found;
}

static Channel *channel_of(Channels *channels, const Endpoint *endpoint)
{
    if (endpoint->from == NONE || endpoint->to == NONE)
        return NULL;
    const uint64_t pair = (uint64_t)endpoint->from << 32 | endpoint->to,
                   label = (uint64_t)endpoint->communicator << 32 | endpoint->tag;
    Channel *channel = map_get(&channels->channels, pair, label);
    if (!channel)
        map_put(&channels->channels, pair, label,
                channel = arena_copy(&channels->arena, &(Channel){NONE, NONE, 0}, sizeof *channel));
    return channel;
}

static void flag(const Events *events, uint32_t visit, VisitFlag flag)
{
    if (visit != NONE)
        events->visits.items[visit].flags |= flag;
}

/* Where some receives are not seen, the others would be paired with the wrong sends. */
void match_messages(Events *events)
{
    Channels channels = {0};
    uint32_t *next = allocate_zeroed(events->sends.count, sizeof *next);
    bool *is_blind = allocate_zeroed(events->nr_processes, sizeof *is_blind);
    if (is_multithreaded(events)) {
        SORT(events->sends, by_start);
        SORT(events->receives, by_start);
    }
    EACH (thread, events->threads)
        is_blind[thread->process] |= thread->has_unseen_receives && !events->is_cut;
    for (uint32_t i = 0; i < events->sends.count; i++) {
        Channel *channel = channel_of(&channels, &events->sends.items[i]);
        next[i] = NONE;
        if (!channel)
            continue;
        *(channel->last == NONE ? &channel->first : &next[channel->last]) = i;
        channel->last = i;
        channel->surplus++;
    }
    EACH (receive, events->receives)
        if (receive->to != NONE && is_blind[receive->to] && channel_of(&channels, receive))
            channel_of(&channels, receive)->surplus--;
    EACH (receive, events->receives) {
        Channel *channel = channel_of(&channels, receive);
        if (!channel || channel->first == NONE || (is_blind[receive->to] && channel->surplus)) {
            flag(events, receive->completion, VISIT_IS_UNMATCHED);
            continue;
        }
        Endpoint *send = &events->sends.items[channel->first];
        channel->first = next[channel->first];
        PUSH(events->messages, (Message){send->call, send->completion, receive->call, receive->completion, send->tag,
                                         receive->call, send->size});
        flag(events, send->completion, VISIT_HAS_MESSAGE);
        flag(events, receive->completion, VISIT_HAS_MESSAGE);
        send->completion = NONE;
    }
    EACH (send, events->sends)
        flag(events, send->completion, VISIT_IS_UNMATCHED);
    free(next);
    free(is_blind);
    map_free(&channels.channels);
    arena_free(&channels.arena);
}

int compare_arrivals(const void *a, const void *b)
{
    const Arrival *first = a, *second = b;
    if (first->instance != second->instance)
        return ORDER(first->instance, second->instance);
    return first->start != second->start ? ORDER(first->start, second->start) : ORDER(first->call, second->call);
}

/* A member's nth operation on a communicator is the same as every other member's. */
static void number_instances(Events *events)
{
    typedef VECTOR(uint32_t) NumberList;
    Arena arena = {0};
    Map counts = {0};
    uint32_t nr_instances = 0;
    SORT(events->arrivals, compare_arrivals);
    EACH (arrival, events->arrivals) {
        const uint64_t key = key_of(arrival->communicator), process = process_of(events, arrival->call);
        if (!arrival->communicator || arrival->communicator->size == 1) {
            arrival->instance = nr_instances++;
            continue;
        }
        size_t *count = map_get(&counts, key, process);
        NumberList *instances = map_get(&counts, key, NONE);
        if (!count)
            map_put(&counts, key, process, count = ARENA_NEW(&arena, size_t));
        if (!instances)
            map_put(&counts, key, NONE, instances = ARENA_NEW(&arena, NumberList));
        if (*count >= instances->count)
            PUSH_IN(&arena, *instances, nr_instances++);
        arrival->instance = instances->items[(*count)++];
    }
    SORT(events->arrivals, compare_arrivals);
    map_free(&counts);
    arena_free(&arena);
}

static void add_meeting(Events *events, Arrival *first, const Arrival *end)
{
    Meeting meeting = {(uint32_t)(first - events->arrivals.items), (uint32_t)(end - first), first->dependence, NONE};
    for (const Arrival *arrival = first; arrival < end; arrival++) {
        meeting.dependence = arrival->dependence == meeting.dependence ? meeting.dependence : NEEDS_OTHER;
        meeting.root = arrival->is_root ? arrival->call : meeting.root;
    }
    const bool has_root = meeting.dependence == NEEDS_ROOT || meeting.dependence == ROOT_NEEDS_ALL;
    const bool is_whole =
        first->communicator && meeting.count == first->communicator->size && (!has_root || meeting.root != NONE);
    meeting.root = has_root ? meeting.root : NONE;
    for (Arrival *arrival = first; arrival < end; arrival++) {
        const uint32_t completion = arrival->completion;
        /* A call that completes several things waits only once. */
        if (completion != NONE && events->visits.items[completion].flags & (VISIT_HAS_MESSAGE | VISIT_HAS_COLLECTIVE))
            arrival->completion = NONE;
        flag(events, completion, is_whole && arrival->completion != NONE ? VISIT_HAS_COLLECTIVE : VISIT_IS_UNMATCHED);
    }
    if (is_whole)
        PUSH(events->collectives, meeting);
}

void match_collectives(Events *events)
{
    number_instances(events);
    for (size_t first = 0, end = 0; first < events->arrivals.count; first = end) {
        while (end < events->arrivals.count &&
               events->arrivals.items[end].instance == events->arrivals.items[first].instance)
            end++;
        add_meeting(events, events->arrivals.items + first, events->arrivals.items + end);
    }
}
