#include "collector/probe/threads/waits.h"

#include <errno.h>

#include "collector/probe/core/figures.h"
#include "collector/probe/core/frames.h"
#include "collector/probe/core/mutexes.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/sites.h"

enum { WRAPPER_COST = 150, WAKING_COST = 10 * MICROSECOND, LONGEST_WAKING = 100 * MICROSECOND };

static const Activity ACTIVITIES[] = {[WAIT_LOCK] = ACTIVITY_HELD_UP,
                                      [WAIT_BARRIER] = ACTIVITY_HELD_UP,
                                      [WAIT_JOIN] = ACTIVITY_JOINING,
                                      [WAIT_QUEUE] = ACTIVITY_QUEUED,
                                      [WAIT_OUTSIDE] = ACTIVITY_OUTSIDE};

/* The runtimes wait through the same calls, and those waits are counted already. */
static bool is_program_s_own(const Thread *thread, const void *caller)
{
    const FrameKind top = thread->strand ? thread->top->kind : FRAME_BASE;
    const bool is_in_runtime =
        top == FRAME_BARRIER || top == FRAME_CREATION || top == FRAME_TASK_WAIT || top == FRAME_WAIT;
    return !is_in_runtime && !thread->is_in_mpi && !is_probe_or_runtime(module_at(caller));
}

static void begin_in_team(Thread *thread, LibraryWait *wait)
{
    wait->is_recorded = wait->is_in_team = true;
    if (wait->kind == WAIT_LOCK) {
        mutex_ask(thread);
        return;
    }
    if (modelled_clock && wait->kind != WAIT_OUTSIDE)
        process_flag(thread->process, PROCESS_HAS_UNMODELLED_WAITS);
    wait->frame = frame_push(thread, FRAME_WAIT, row_for(thread, ROW_WAIT, wait->site, thread->top->path), clock_now());
    if (wait->frame)
        observe_event(thread, EVENT_ENTER, wait->frame->start, wait->frame->row->key.path, ENTRY_PLAIN, 0);
}

/* A wait within another is a signal handler's. One that is not deeper in the stack comes after a jump out of the last.
 */
static bool is_free_to_wait(PlainThread *own, const void *frame)
{
    if (own->activity != ACTIVITY_RUNNING && own->wait_frame && (uintptr_t)frame >= (uintptr_t)own->wait_frame)
        plain_thread_go_on(clock_now());
    return own->activity == ACTIVITY_RUNNING;
}

static void begin_plainly(Thread *thread, PlainThread *own, LibraryWait *wait)
{
    const uint64_t role = own->rows[PERIOD_USUAL]->key.path;
    wait->row =
        row_find(thread, &(RowKey){path_below(mix(role + wait->kind, depth_class(wait)), wait->site, ROW_THREAD_WAIT),
                                   role, wait->site, .team_size = 1, .width = 1, .kind = ROW_THREAD_WAIT,
                                   .role = (uint16_t)wait->kind});
    wait->is_recorded = wait->row != NULL;
    wait->start = clock_now();
    if (wait->row && wait->is_free) {
        plain_thread_observe(thread, MOMENT_WORKED);
    } else if (wait->row) {
        wait->since = plain_thread_stop(thread, ACTIVITIES[wait->kind], wait->start, true);
        own->wait_frame = wait;
        own->may_have_spun |= wait->may_spin;
        if (wait->kind == WAIT_BARRIER)
            plain_thread_arrive(own);
    }
}

void wait_begin(LibraryWait *wait, const void *caller)
{
    const int saved = errno;
    HOLD(thread, this_thread);
    PlainThread *own = this_plain_thread;
    if (thread && is_program_s_own(thread, caller)) {
        wait->site = search_site(thread, caller);
        if (thread->strand)
            begin_in_team(thread, wait);
        else if (own && !thread->depth && is_free_to_wait(own, wait))
            begin_plainly(thread, own, wait);
    }
    errno = saved;
}

/* Only a variable of a module that is known already, since the heap is in none and searching for it takes long. */
static void name_lock(Thread *thread, const LibraryWait *wait, uint64_t path, int64_t length)
{
    if (wait->is_free)
        return;
    const Site variable = module_if_known(wait->lock) ? search_site(thread, wait->lock) : 0;
    Figures *figures = figures_for_path(thread, path, 0, (Subject){FIGURES_LOCKS, {variable}});
    if (figures)
        figures->values[0] += length;
}

static void end_in_team(Thread *thread, const LibraryWait *wait, WaitOutcome outcome)
{
    if (wait->kind != WAIT_LOCK) {
        if (wait->frame)
            observe_place_if_new(thread, wait->frame->row, !wait->frame->row->nr_executions);
        frame_leave(thread, wait->frame, clock_now());
        return;
    }
    const int64_t length = clock_now() - thread->locks.asked_at;
    lock_acquired(thread, wait->site, wait->lock);
    if (outcome != WAIT_HOLDS_LOCK)
        lock_forget(thread, wait->lock);
    const Row *row = row_for(thread, ROW_LOCK, wait->site, thread->top->path);
    observe_place_if_new(thread, row, row->nr_executions == 1);
    name_lock(thread, wait, row->key.path, length);
}

static void add_wait(PlainThread *own, Figures *figures, const LibraryWait *wait, const Integrals *until,
                     int64_t length)
{
    const int64_t *before = wait->since.of, *after = until->of;
    const int64_t lost = most(0, after[INTEGRAL_HELD_UP] - before[INTEGRAL_HELD_UP]),
                  join_share = most(0, after[INTEGRAL_JOIN_SHARE] - before[INTEGRAL_JOIN_SHARE]);
    own->lock_wait += wait->kind == WAIT_LOCK ? lost : 0;
    figures->values[WAITS_PASSED_ON] += least(wait->kind == WAIT_JOIN ? join_share : lost, last_arrival_s_lock_wait);
    figures->values[WAITS_TIME] += length;
    figures->values[WAITS_SCARCE] += most(0, after[INTEGRAL_SCARCE] - before[INTEGRAL_SCARCE]);
    figures->values[WAITS_HELD_UP] += lost;
    figures->values[WAITS_WAKING] += least(lost, WAKING_COST);
    if (wait->kind != WAIT_OUTSIDE && until->silence < LONGEST_WAKING)
        figures->values[WAITS_SILENCE] += until->silence;
    figures->values[WAITS_JOIN_SHARE] += join_share;
    figures->values[WAITS_JOIN_BUSY] += most(0, after[INTEGRAL_JOIN_BUSY] - before[INTEGRAL_JOIN_BUSY]);
}

static void end_waiting(Thread *thread, PlainThread *own, const LibraryWait *wait, int64_t now)
{
    const int64_t length = is_paused ? 0 : now - wait->start;
    const Integrals until = plain_thread_go_on(now);
    Figures *figures = thread_figures(thread, wait->row);
    if (figures)
        add_wait(own, figures, wait, &until, length);
    if (figures && wait->kind == WAIT_BARRIER) {
        figures->values[WAITS_CYCLE] += now - own->last_barrier;
        own->last_barrier = now;
    }
    if (wait->kind == WAIT_LOCK)
        name_lock(thread, wait, wait->row->key.path, length);
    observe_event(thread, EVENT_SPAN, wait->start, wait->row->key.path, (uint64_t)now, 0);
    plain_thread_observe(thread, MOMENT_WAITED);
    observe_charge(thread, CHARGE_HERE, wait->row->key.path, length);
}

static void end_plainly(Thread *thread, PlainThread *own, const LibraryWait *wait, WaitOutcome outcome)
{
    const int64_t now = clock_now();
    if (!wait->is_free && own->wait_frame == wait)
        end_waiting(thread, own, wait, now);
    observe_place_if_new(thread, wait->row, !wait->row->times[0].of[METRIC_probe]);
    wait->row->nr_executions += outcome != WAIT_FAILED;
    wait->row->times[0].of[METRIC_probe] += WRAPPER_COST;
    if (outcome == WAIT_HOLDS_LOCK)
        lock_hold(thread, wait->row, wait->lock, now);
}

void wait_end(const LibraryWait *wait, WaitOutcome outcome)
{
    const int saved = errno;
    HOLD(thread, wait->is_recorded ? this_thread : NULL);
    if (thread && wait->is_in_team && thread->strand)
        end_in_team(thread, wait, outcome);
    else if (thread && !wait->is_in_team && this_plain_thread)
        end_plainly(thread, this_plain_thread, wait, outcome);
    errno = saved;
}

void wait_release(const void *lock)
{
    const int saved = errno;
    HOLD(thread, this_thread);
    if (thread)
        lock_released(thread, lock);
    errno = saved;
}
