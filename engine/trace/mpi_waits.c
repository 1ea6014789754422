/* Finds for how long, and for whom, each MPI call has waited. */
#include "engine/trace/trace.h"

/* By visit: of the calls that match what it completes, the one that began last. */
typedef struct {
    uint32_t send, post; /* 0 for none, which is no call */
} Partners;

static void keep_later(const Events *events, uint32_t *known, uint32_t other)
{
    if (!*known || events->visits.items[other].start > events->visits.items[*known].start)
        *known = other;
}

/* Failed tests poll until the partner of what follows them has begun. After that, the data is under way. */
static void wait_by_polling(Events *events, uint32_t index, uint32_t partner)
{
    const Visit *visit = &events->visits.items[index];
    if (partner) {
        add_wait(events, index, partner, visit->start, events->visits.items[partner].start, BY_POLLING);
        cell_of(events, index)->doubtful +=
            most(0, visit->end - most(visit->start, events->visits.items[partner].start));
    } else if (events->threads.items[visit->thread].has_unseen_receives && !events->is_cut)
        cell_of(events, index)->unexplained += visit->own;
    else
        cell_of(events, index)->waits[BY_POLLING] += visit->own;
}

static uint32_t first_after(const Events *events, uint32_t low, uint32_t high, int64_t time)
{
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        *(events->visits.items[middle].start <= time ? &low : &high) =
            middle + (events->visits.items[middle].start <= time);
    }
    return low;
}

/* By visit: the first call from there on that waits or tests, or NONE. The caller frees it. */
static uint32_t *list_next_moving(const Events *events)
{
    uint32_t *list = allocate_zeroed(events->visits.count, sizeof *list), next = NONE;
    for (uint32_t i = (uint32_t)events->visits.count; i-- > 0;) {
        if (usage_of(events, i) == USAGE_MPI_BLOCKING || usage_of(events, i) == USAGE_MPI_TEST)
            next = i;
        list[i] = next;
    }
    return list;
}

/* A receive that is only posted moves no data until its thread next waits or tests. */
static void find_takers(Events *events)
{
    const Visit *visits = events->visits.items;
    uint32_t *next_moving = NULL; /* made only if a message needs it */
    EACH (message, events->messages) {
        if (message->send_completion == NONE || message->post >= message->receive ||
            visits[message->post].thread != visits[message->receive].thread)
            continue;
        next_moving = next_moving ? next_moving : list_next_moving(events);
        const int64_t sent = visits[message->send].start;
        const uint32_t after = first_after(events, message->post + 1, message->receive, sent);
        const uint32_t taker = next_moving[visits[after - 1].end > sent ? after - 1 : after];
        if (taker <= message->receive && visits[taker].start < visits[message->send_completion].end)
            message->taker = taker;
    }
    free(next_moving);
}

static bool is_probe(const Events *events, const Visit *visit)
{
    return starts_with(events->regions.items[visit->region].timer->name, "MPI_Probe");
}

static void wait_for_messages(Events *events)
{
    const Visit *visits = events->visits.items;
    Partners *partners = allocate_zeroed(events->messages.count ? events->visits.count : 1, sizeof *partners);
    EACH (message, events->messages) {
        keep_later(events, &partners[message->receive].send, message->send);
        if (message->send_completion != NONE && visits[message->taker].start < visits[message->send_completion].end)
            keep_later(events, &partners[message->send_completion].post, message->taker);
    }
    uint32_t next_partner = 0;
    for (uint32_t i = (uint32_t)events->visits.count; i-- > 0;) {
        const Visit *visit = &visits[i];
        const Partners own = partners[events->messages.count ? i : 0];
        const Usage usage = usage_of(events, i);
        if (visit->nr_failures) {
            wait_by_polling(events, i, next_partner);
            continue;
        }
        if (usage == USAGE_MPI_BLOCKING && (!visit->flags || visit->flags & VISIT_IS_UNMATCHED))
            cell_of(events, i)->unexplained += visit->own;
        /* A probe has no message of its own, so this gives it only a cause. */
        if (usage == USAGE_MPI_BLOCKING && !visit->flags && next_partner && is_probe(events, visit))
            add_wait(events, i, next_partner, visit->start, visits[next_partner].start, FOR_THREAD);
        if (own.send)
            add_wait(events, i, own.send, visit->start, visits[own.send].start, FOR_SENDER);
        if (own.post)
            add_wait(events, i, own.post, most(visit->start, own.send ? visits[own.send].start : 0),
                     visits[own.post].start, FOR_RECEIVER);
        if (usage == USAGE_MPI_BLOCKING || visit->flags || visit->parent == NONE)
            next_partner = own.send;
        if (own.post)
            keep_later(events, &next_partner, own.post);
    }
    free(partners);
}

static const Arrival *last_before(const Arrival *arrivals, size_t count, int64_t time)
{
    size_t low = 1, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        *(arrivals[middle].start <= time ? &low : &high) = middle + (arrivals[middle].start <= time);
    }
    return &arrivals[low - 1];
}

static void wait_in_collective(Events *events, const Meeting *meeting)
{
    const Visit *visits = events->visits.items;
    Arrival *arrivals = &events->arrivals.items[meeting->first];
    for (size_t i = 0; i < meeting->count; i++)
        arrivals[i].start = visits[arrivals[i].call].start;
    vector_sort(arrivals, meeting->count, sizeof *arrivals, compare_arrivals);
    for (const Arrival *own = arrivals; own < arrivals + meeting->count; own++) {
        if (own->completion == NONE)
            continue;
        const bool is_gathering = meeting->dependence == ROOT_NEEDS_ALL && own->is_root;
        const Arrival *last = meeting->dependence == NEEDS_ALL || is_gathering
                                  ? &arrivals[meeting->count - 1]
                                  : last_before(arrivals, meeting->count, visits[own->completion].end);
        int64_t from = visits[own->completion].start;
        if (meeting->dependence == NEEDS_ROOT) {
            add_wait(events, own->completion, meeting->root, from, visits[meeting->root].start, FOR_ROOT);
            from = most(from, visits[meeting->root].start);
        }
        add_wait(events, own->completion, last->call, from, last->start, is_gathering ? AS_ROOT : FOR_GROUP);
    }
}

void find_mpi_waits(Events *events)
{
    find_takers(events);
    wait_for_messages(events);
    EACH (meeting, events->collectives)
        wait_in_collective(events, meeting);
}
