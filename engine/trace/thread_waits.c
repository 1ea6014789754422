/* Finds for how long, and for whom, each request for a lock and each taskwait has waited. */
#include "engine/trace/trace.h"

void add_wait(Events *events, uint32_t visit, uint32_t awaited, int64_t from, int64_t until, Reason reason)
{
    until = least(until, events->visits.items[visit].end);
    if (until <= from)
        return;
    cell_of(events, visit)->waits[reason] += until - from;
    PUSH(events->waits, (Wait){visit, awaited, from, until, reason, 0});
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
            add_wait(events, turn->request, ahead->request, request->start, least(ahead->released, turn->acquired),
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
    return timer->bucket == BUCKET_work && (timer_is(timer, "task") || timer_is(timer, "taskloop"));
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

void find_thread_waits(Events *events)
{
    wait_for_tasks(events);
    wait_for_locks(events);
}
