/*
 * Critical, ordered and atomic blocks nest, so they are frames. Locks need not, so only taking one is accounted,
 * and the code that holds it stays the work of the construct around it.
 */
#include "collector/probe/core/mutexes.h"

#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/rows.h"

enum {
    UNCONTENDED_COST = 150, /* taking a free lock whose cache line is elsewhere; the rest of a longer call is waiting */
    LONGEST_POLLING_GAP = 500,
    SHORTEST_TURN_WAIT = 2 * MICROSECOND,
};

void mutex_ask(Thread *thread)
{
    thread->locks.asked_at = frame_check_cpu(thread, clock_now());
    thread->is_in_runtime = true;
}

/* From asking until now, which moves on if a reading of the CPU time is due. */
static Times time_of_asking(Thread *thread, int64_t *now)
{
    int64_t rest = *now - thread->locks.asked_at;
    const int64_t cost = cpu_restart(thread, thread->locks.asked_at, *now) + observe(thread, MOMENT_WAITED);
    *now += cost;
    Times times = {.of[METRIC_duration] = rest + cost};
    times.of[METRIC_probe] = take(&rest, clock_cost) + cost;
    times.of[METRIC_cross_thread_dep_ctrl] = take(&rest, UNCONTENDED_COST);
    times.of[METRIC_cross_thread_dep_wait] = rest;
    return times;
}

void mutex_enter(Thread *thread, RowKind kind, Site site, uintptr_t lock)
{
    int64_t now = clock_now();
    const Times asking = time_of_asking(thread, &now);
    Row *row = row_for(thread, kind, site, thread->top->path);
    Frame *frame = frame_push(thread, FRAME_MUTEX, row, now);
    if (!frame)
        return;
    frame->start = thread->locks.asked_at;
    frame->entry_wait = asking.of[METRIC_cross_thread_dep_wait];
    frame->entry_ctrl = asking.of[METRIC_cross_thread_dep_ctrl];
    thread_add_probe(thread, asking.of[METRIC_probe]);
    report_cause(thread, row, frame->entry_wait);
    observe_charge(thread, CHARGE_HERE, row->key.path, frame->entry_wait + frame->entry_ctrl);
    frame->lock = (kind == ROW_CRITICAL ? lock : 0) + kind;
    observe_event(thread, EVENT_ENTER, frame->start, row->key.path, ENTRY_PLAIN, 0);
    observe_event(thread, EVENT_ACQUIRE, now, frame->lock, true, 0);
}

void mutex_leave(Thread *thread)
{
    frame_leave(thread, frame_find(thread, FRAME_MUTEX), clock_now());
}

static Row *account_asking(Thread *thread, RowKind kind, Site site, Times times, bool is_execution)
{
    Row *row = row_for(thread, kind, site, thread->top->path);
    times_add(&row->times[0], &times);
    thread->top->nested += times.of[METRIC_duration];
    thread->strand->report->probe += times.of[METRIC_probe];
    report_cause(thread, row, times.of[METRIC_cross_thread_dep_wait]);
    observe_charge(thread, CHARGE_HERE, row->key.path, TIME_IN_SYNC(&times));
    row->nr_executions += is_execution;
    if (is_execution)
        row_keep_instance(thread, row, &(Instance){.start = thread->locks.asked_at, .times = times});
    return row;
}

static Row *account_success(Thread *thread, RowKind kind, Site site, int64_t *now, int nr_other_readings)
{
    Times times = time_of_asking(thread, now);
    const int64_t outside = nr_other_readings * clock_cost + bookkeeping_cost;
    times.of[METRIC_probe] += outside;
    times.of[METRIC_duration] += outside;
    return account_asking(thread, kind, site, times, true);
}

void dependence_met(Thread *thread, Site site)
{
    int64_t now = clock_now();
    if (modelled_clock)
        process_flag(thread->process, PROCESS_HAS_UNMODELLED_WAITS);
    const Row *row = account_success(thread, ROW_ORDERED, site, &now, 1);
    observe_event(thread, EVENT_SPAN, thread->locks.asked_at, row->key.path, (uint64_t)now, 0);
}

void turn_passed(Thread *thread)
{
    int64_t now = clock_now();
    if (now - thread->locks.asked_at <= SHORTEST_TURN_WAIT || thread->top->kind != FRAME_CONSTRUCT)
        return;
    const Row *row =
        account_asking(thread, ROW_ORDERED, thread->top->row->key.site, time_of_asking(thread, &now), false);
    observe_event(thread, EVENT_SPAN, thread->locks.asked_at, row->key.path, (uint64_t)now, 0);
}

static HeldLock *find_held(Thread *thread, const void *id)
{
    for (uint32_t i = thread->locks.nr_held; i-- > 0;)
        if (thread->locks.held[i].id == id)
            return &thread->locks.held[i];
    return NULL;
}

void lock_hold(Thread *thread, Row *row, const void *id, int64_t now)
{
    HeldLock *held = find_held(thread, id);
    if (held) {
        held->depth++;
        return;
    }
    /* With no room left, the oldest is most likely one that was released outside a team. */
    held = &thread->locks.held[thread->locks.nr_held < MOST_HELD_LOCKS ? thread->locks.nr_held++ : 0];
    *held = (HeldLock){id, row, now, 1};
}

void lock_acquired(Thread *thread, Site site, const void *id)
{
    int64_t now = clock_now();
    Row *row = account_success(thread, ROW_LOCK, site, &now, 2);
    thread->locks.tested = NULL;
    const HeldLock *held = find_held(thread, id);
    observe_event(thread, EVENT_ENTER, thread->locks.asked_at, row->key.path, ENTRY_PLAIN, 0);
    if (!held)
        observe_event(thread, EVENT_ACQUIRE, now, (uintptr_t)id, false, 0);
    observe_event(thread, EVENT_LEAVE, now, row->key.path, 0, 0);
    lock_hold(thread, row, id, now);
}

void lock_forget(Thread *thread, const void *id)
{
    HeldLock *held = find_held(thread, id);
    if (held && --held->depth == 0) {
        observe_event(thread, EVENT_RELEASE, held->since, (uintptr_t)id, 0, 0);
        *held = thread->locks.held[--thread->locks.nr_held];
    }
}

/* Testing again at once is spinning, and the gap is waiting too. A thread that does something between is working. */
void lock_test_failed(Thread *thread, Site site, const void *id)
{
    const int64_t now = clock_now();
    const bool spins =
        thread->locks.tested == id && thread->locks.asked_at - thread->locks.last_failed_test < LONGEST_POLLING_GAP;
    int64_t rest = now - (spins ? thread->locks.last_failed_test : thread->locks.asked_at);
    Times times = {.of[METRIC_duration] = rest};
    times.of[METRIC_probe] = spins ? 0 : take(&rest, clock_cost);
    times.of[spins ? METRIC_cross_thread_dep_wait : METRIC_cross_thread_dep_ctrl] = rest;
    const Row *row = account_asking(thread, ROW_LOCK, site, times, false);
    observe_failed_test(thread, row, thread->locks.asked_at, now, spins);
    thread->locks.tested = id;
    thread->locks.last_failed_test = now;
}

void lock_released(Thread *thread, const void *id)
{
    HeldLock *held = find_held(thread, id);
    if (!held || --held->depth > 0)
        return;
    if (thread->strand || held->row->key.kind == ROW_THREAD_WAIT)
        thread_add_probe(thread, observe(thread, MOMENT_WORKED));
    const int64_t now = clock_now();
    held->row->times[0].of[METRIC_held] += most(0, now - held->since - clock_cost - bookkeeping_cost);
    observe_event(thread, EVENT_RELEASE, now, (uintptr_t)id, 0, 0);
    *held = thread->locks.held[--thread->locks.nr_held];
}
