/* Finds for how long, and for whom, each MPI call and each request for a lock has waited. */
#include "engine/import/trace/trace.h"

/* By visit: of the calls that match what it completes, the one that began last. */
typedef struct {
    uint32_t send, post; /* 0 for none, which is no call */
} Partners;

static void add_wait(Events *events, uint32_t visit, uint32_t awaited, int64_t from, int64_t until, Reason reason)
{
    until = earlier(until, events->visits.items[visit].end);
    if (until <= from)
        return;
    cell_of(events, visit)->waits[reason] += until - from;
    PUSH(events->waits, (Wait){visit, awaited, from, until, reason, 0});
}

static void keep_later(const Events *events, uint32_t *known, uint32_t other)
{
    if (!*known || events->visits.items[other].start > events->visits.items[*known].start)
        *known = other;
}

/* Failed tests poll until the partner of what follows them has begun. After that, the data is under way. */
static void wait_by_polling(Events *events, uint32_t index, uint32_t partner)
{
    const Visit *visit = &events->visits.items[index];
    if (partner)
        add_wait(events, index, partner, visit->start, events->visits.items[partner].start, BY_POLLING);
    else if (events->threads.items[visit->thread].has_unseen_receives && !events->is_cut)
        cell_of(events, index)->unexplained += visit->own;
    else
        cell_of(events, index)->waits[BY_POLLING] += visit->own;
}

static void wait_for_messages(Events *events)
{
    const Visit *visits = events->visits.items;
    Partners *partners = allocate_zeroed(events->messages.count ? events->visits.count : 1, sizeof *partners);
    EACH (message, events->messages) {
        keep_later(events, &partners[message->receive].send, message->send);
        if (message->send_completion != NONE && visits[message->post].start < visits[message->send_completion].end)
            keep_later(events, &partners[message->send_completion].post, message->post);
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
        if (own.send)
            add_wait(events, i, own.send, visit->start, visits[own.send].start, FOR_SENDER);
        if (own.post)
            add_wait(events, i, own.post, later(visit->start, own.send ? visits[own.send].start : 0),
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
            from = later(from, visits[meeting->root].start);
        }
        add_wait(events, own->completion, last->call, from, last->start, is_gathering ? AS_ROOT : FOR_GROUP);
    }
}

static int by_lock(const void *a, const void *b)
{
    const LockTurn *first = a, *second = b;
    int order = ORDER(first->process, second->process);
    order = order ? order : ORDER(first->lock, second->lock);
    order = order ? order : ORDER(first->acquired, second->acquired);
    return order ? order : ORDER(first->request, second->request);
}

/* EZTrace reports a lock as acquired when it is asked for. */
static void wait_for_locks(Events *events)
{
    EACH (turn, events->turns)
        if (usage_of(events, turn->request) == USAGE_LOCK)
            turn->acquired = events->visits.items[turn->request].end;
    SORT(events->turns, by_lock);
    for (uint32_t i = 1; i < events->turns.count; i++) {
        LockTurn *turn = &events->turns.items[i];
        const LockTurn *ahead = turn - 1;
        const Visit *request = &events->visits.items[turn->request];
        const Usage usage = usage_of(events, turn->request);
        turn->previous = ahead->process == turn->process && ahead->lock == turn->lock ? i - 1 : NONE;
        if (turn->previous != NONE && (usage == USAGE_LOCK || usage == USAGE_MUTEX) &&
            events->visits.items[ahead->request].thread != request->thread)
            add_wait(events, turn->request, ahead->request, request->start, earlier(ahead->released, turn->acquired),
                     FOR_THREAD);
    }
}

void find_waits(Events *events)
{
    wait_for_messages(events);
    EACH (meeting, events->collectives)
        wait_in_collective(events, meeting);
    wait_for_locks(events);
}
