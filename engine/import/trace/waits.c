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
    if (partner) {
        add_wait(events, index, partner, visit->start, events->visits.items[partner].start, BY_POLLING);
        cell_of(events, index)->doubtful +=
            later(0, visit->end - later(visit->start, events->visits.items[partner].start));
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

/* A receive that is only posted moves no data until its thread next waits or tests. */
static void find_takers(Events *events)
{
    const Visit *visits = events->visits.items;
    uint32_t *next_moving = NULL; /* by visit: the first such call from there on */
    EACH (message, events->messages) {
        if (message->send_completion == NONE || message->post >= message->receive ||
            visits[message->post].thread != visits[message->receive].thread)
            continue;
        for (uint32_t i = next_moving ? 0 : (uint32_t)events->visits.count, next = NONE; i-- > 0;) {
            next_moving = next_moving ? next_moving : allocate_zeroed(events->visits.count, sizeof *next_moving);
            next_moving[i] = next =
                usage_of(events, i) == USAGE_MPI_BLOCKING || usage_of(events, i) == USAGE_MPI_TEST ? i : next;
        }
        const int64_t sent = visits[message->send].start;
        const uint32_t after = first_after(events, message->post + 1, message->receive, sent);
        const uint32_t taker = next_moving ? next_moving[visits[after - 1].end > sent ? after - 1 : after] : NONE;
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

typedef struct {
    uint32_t process, visit;
    int64_t end;
} TaskEnd;

static int by_end(const void *a, const void *b)
{
    const TaskEnd *first = a, *second = b;
    const int order =
        first->process != second->process ? ORDER(first->process, second->process) : ORDER(first->end, second->end);
    return order ? order : ORDER(first->visit, second->visit);
}

static bool is_task(const Timer *timer)
{
    return timer->bucket == BUCKET_WORK && (timer_is(timer, "task") || timer_is(timer, "taskloop"));
}

static bool awaits_tasks(const Timer *timer)
{
    return timer_is(timer, "taskwait") || timer_is(timer, "taskgroup");
}

/* Events do not tell whose child a task is, so a wait is taken to be for the last task that ends within it. */
static void wait_for_tasks(Events *events)
{
    const Visit *visits = events->visits.items;
    bool *is_relevant = allocate_zeroed(events->regions.count, sizeof *is_relevant);
    for (size_t i = 0; i < events->regions.count; i++) {
        const Timer *timer = events->regions.items[i].timer;
        is_relevant[i] = timer && (is_task(timer) || awaits_tasks(timer));
    }
    VECTOR(TaskEnd) ends = {0};
    for (uint32_t i = 0; i < events->visits.count; i++)
        if (is_relevant[visits[i].region])
            PUSH(ends, (TaskEnd){process_of(events, i), i, visits[i].end});
    SORT(ends, by_end);
    const TaskEnd *task = NULL;
    EACH (end, ends) {
        const Visit *visit = &visits[end->visit];
        if (is_task(events->regions.items[visit->region].timer))
            task = end;
        else if (task && task->process == end->process && visits[task->visit].thread != visit->thread)
            add_wait(events, end->visit, task->visit, visit->end - visit->own, task->end, FOR_THREAD);
    }
    RELEASE(ends);
    free(is_relevant);
}

void find_waits(Events *events)
{
    find_takers(events);
    wait_for_tasks(events);
    wait_for_messages(events);
    EACH (meeting, events->collectives)
        wait_in_collective(events, meeting);
    wait_for_locks(events);
}
