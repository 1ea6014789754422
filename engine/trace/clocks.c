/*
 * Aligns the processes' clocks. The ends of synchronising collective operations give each an offset. Where a message
 * would still arrive before it is sent, the receiver's clock steps forward, and keeps that lead.
 */
#include "base/number.h"
#include "engine/trace/trace.h"

enum { MOST_SAMPLES = 101, NOTEWORTHY_SKEW = 100000 };

/* One process's event that cannot come before another's. */
typedef struct {
    uint32_t from, to;
    int64_t sent, arrived;
} Order;

typedef VECTOR(Order) OrderList;

typedef struct {
    int64_t at, shift;
} Step;

typedef struct {
    int64_t offset;
    VECTOR(Step) steps;
    size_t next, end; /* its orders */
    int64_t wanted;   /* the time up to which another waits for its steps */
    bool is_open;
} Clock;

static OrderList list_orders(const Events *events)
{
    const Visit *visits = events->visits.items;
    OrderList orders = {0};
    EACH (message, events->messages)
        PUSH(orders, (Order){process_of(events, message->send), process_of(events, message->receive),
                             visits[message->send].start, visits[message->receive].end});
    EACH (meeting, events->collectives) {
        const Arrival *first = &events->arrivals.items[meeting->first], *last = first;
        for (const Arrival *arrival = first; arrival < first + meeting->count; arrival++)
            last = visits[arrival->call].start > visits[last->call].start ? arrival : last;
        for (const Arrival *arrival = first; meeting->dependence == NEEDS_ALL && arrival < first + meeting->count;
             arrival++)
            if (arrival->completion != NONE)
                PUSH(orders, (Order){process_of(events, last->call), process_of(events, arrival->call),
                                     visits[last->call].start, visits[arrival->completion].end});
    }
    return orders;
}

static int64_t worst_violation(const Events *events)
{
    OrderList orders = list_orders(events);
    int64_t worst = 0;
    EACH (order, orders)
        worst = most(worst, order->sent - order->arrived);
    RELEASE(orders);
    return worst;
}

static int64_t shift_at(const Clock *clock, int64_t time)
{
    size_t low = 0, high = clock->steps.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        *(clock->steps.items[middle].at <= time ? &low : &high) = middle + (clock->steps.items[middle].at <= time);
    }
    return clock->offset + (low ? clock->steps.items[low - 1].shift : 0);
}

static void correct(const Clock *clock, int64_t *time)
{
    *time += *time == INT64_MIN ? 0 : shift_at(clock, *time);
}

/* Gives the largest shift, and leaves the clocks right. */
static int64_t apply(Events *events, Clock *clocks)
{
    EACH (visit, events->visits) {
        correct(&clocks[events->threads.items[visit->thread].process], &visit->start);
        correct(&clocks[events->threads.items[visit->thread].process], &visit->end);
    }
    EACH (part, events->parts) {
        correct(&clocks[process_of(events, part->visit)], &part->fork);
        correct(&clocks[process_of(events, part->visit)], &part->join);
    }
    EACH (turn, events->turns) {
        correct(&clocks[turn->process], &turn->acquired);
        correct(&clocks[turn->process], &turn->released);
    }
    int64_t largest = 0;
    for (Clock *clock = clocks; clock < clocks + events->nr_processes; clock++) {
        largest = most(largest, llabs(shift_at(clock, INT64_MAX)));
        RELEASE(clock->steps);
        *clock = (Clock){0};
    }
    return largest;
}

static int by_time(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* Members also leave at different times for lack of a CPU, so with a common clock only what is violated is mended. */
static void find_offsets(const Events *events, Clock *clocks, int64_t violation)
{
    VECTOR(int64_t) *samples = allocate_zeroed(events->nr_processes, sizeof *samples);
    EACH (meeting, events->collectives) {
        const Arrival *first = &events->arrivals.items[meeting->first], *end = first + meeting->count,
                      *reference = first;
        while (reference < end &&
               (process_of(events, reference->call) != 0 || reference->completion != reference->call))
            reference++;
        for (const Arrival *arrival = first; meeting->dependence == NEEDS_ALL && reference < end && arrival < end;
             arrival++)
            if (samples[process_of(events, arrival->call)].count < MOST_SAMPLES)
                PUSH(samples[process_of(events, arrival->call)],
                     events->visits.items[reference->call].end - events->visits.items[arrival->call].end);
    }
    for (uint32_t i = 0; i < events->nr_processes; i++) {
        SORT(samples[i], by_time);
        const int64_t median = samples[i].count ? samples[i].items[samples[i].count / 2] : 0;
        clocks[i].offset = events->has_own_clocks || llabs(median) / 2 <= violation ? median : 0;
        RELEASE(samples[i]);
    }
    free(samples);
}

static int by_arrival(const void *a, const void *b)
{
    const Order *first = a, *second = b;
    return first->to != second->to ? ORDER(first->to, second->to) : ORDER(first->arrived, second->arrived);
}

static bool is_known_until(const Clock *clock, OrderList orders, int64_t time)
{
    return clock->next == clock->end || orders.items[clock->next].arrived > time;
}

/* Replays the orders, each only once the sender's steps until then are known. */
static void find_steps(const Events *events, Clock *clocks)
{
    OrderList orders = list_orders(events);
    VECTOR(Clock *) stack = {0};
    SORT(orders, by_arrival);
    for (size_t i = 0; i < orders.count; i++) {
        Clock *clock = &clocks[orders.items[i].to];
        clock->next = clock->end ? clock->next : i;
        clock->end = i + 1;
    }
    for (Clock *first = clocks; orders.count && first < clocks + events->nr_processes; first++) {
        first->wanted = INT64_MAX;
        PUSH(stack, first);
        while (stack.count) {
            Clock *clock = LAST(stack);
            clock->is_open = !is_known_until(clock, orders, clock->wanted);
            if (!clock->is_open) {
                stack.count--;
                continue;
            }
            const Order *order = &orders.items[clock->next];
            Clock *sender = &clocks[order->from];
            if (!sender->is_open && !is_known_until(sender, orders, order->sent)) {
                sender->wanted = order->sent;
                PUSH(stack, sender);
                continue;
            }
            const int64_t needed = least(order->sent + shift_at(sender, order->sent) - order->arrived, INT64_MAX / 16);
            if (sender != clock && needed > shift_at(clock, INT64_MAX))
                PUSH(clock->steps, (Step){order->arrived, needed});
            clock->next++;
        }
    }
    RELEASE(stack);
    RELEASE(orders);
}

/* A step makes its receive look longer, so the first is taken from the start. */
static void keep_first_steps(const Events *events, Clock *clocks)
{
    for (Clock *clock = clocks; clock < clocks + events->nr_processes; clock++) {
        clock->offset = clock->steps.count ? clock->steps.items[0].shift : 0;
        clock->steps.count = 0;
    }
}

static int64_t mend(Events *events, Clock *clocks, int64_t violation)
{
    find_offsets(events, clocks, violation);
    int64_t skew = apply(events, clocks);
    for (int pass = 0; pass < 2 && worst_violation(events) > 0; pass++) {
        find_steps(events, clocks);
        if (pass == 0)
            keep_first_steps(events, clocks);
        skew += apply(events, clocks);
    }
    return skew;
}

void align_clocks(Events *events)
{
    CallTree *tree = events->tree;
    Clock *clocks = allocate_zeroed(events->nr_processes, sizeof *clocks);
    const int64_t violation = worst_violation(events);
    const int64_t skew = violation > 0 || events->has_own_clocks ? mend(events, clocks, violation) : 0;
    if (skew > NOTEWORTHY_SKEW) {
        Text words = {0};
        text_add_seconds(&words, (double)skew / 1e9);
        PUSH_IN(&tree->arena, tree->remarks,
                intern_format(tree->interner, "The ranks' clocks were up to %s apart, and have been aligned.",
                              words.bytes));
        text_free(&words);
    }
    int64_t start = INT64_MAX;
    EACH (thread, events->threads)
        start = thread->number == 0 ? least(start, events->visits.items[thread->first].start) : start;
    for (uint32_t i = 0; i < events->nr_processes; i++)
        clocks[i].offset = -start;
    apply(events, clocks);
    free(clocks);
}
