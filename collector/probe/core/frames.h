/* Each thread's stack of the constructs that it is in. */
#ifndef COLLECTOR_PROBE_CORE_FRAMES_H
#define COLLECTOR_PROBE_CORE_FRAMES_H

#include "collector/probe/core/observers.h"

Frame *frame_push(Thread *thread, FrameKind kind, Row *row, int64_t now); /* NULL if the stack is full */

/* What frame_push comes to at a quiet moment, if there is room and no task is handed over. */
static inline Frame *frame_open(Thread *thread, FrameKind kind, Row *row, uint64_t path, int64_t now)
{
    Frame *frame = ++thread->top;
    *frame = (Frame){.kind = kind, .row = row, .path = path, .start = now, .idle_since = now};
    return frame;
}

/* Ends this frame and any above it. Does nothing with NULL. */
void frame_leave(Thread *thread, Frame *frame, int64_t now);
Frame *frame_find(Thread *thread, FrameKind kind); /* the innermost of the present strand, or NULL */
RARE int64_t frame_take_readings(Thread *thread, int64_t now);

/* Charges the time without a CPU so far to the top frame. Gives the time after that. */
static inline int64_t frame_check_cpu(Thread *thread, int64_t now)
{
    return is_quiet(thread, now) ? now : frame_take_readings(thread, now);
}
/* Takes back estimates that exceed the time that the top frame really had. */
void frame_bound_estimates(Thread *thread, int64_t now);
void report_cause_in(IntervalReport *report, const Row *row, int64_t amount);

static inline void report_cause(Thread *thread, const Row *row, int64_t amount)
{
    if (amount > 0 && row != thread->overflow_row)
        report_cause_in(thread->strand->report, row, amount);
}

/* The strand becomes the thread's innermost. An interval must be opened before its first frame. */
void strand_begin(Thread *thread, Strand *strand);
/* The thread goes on in the strand around it, or with NULL in serial code. */
void strand_end(Thread *thread, Strand *outer);

/* Leaves the report's CPU to the caller. */
static inline void interval_open(Thread *thread, IntervalReport *report, int64_t now)
{
    Strand *strand = thread->strand;
    strand->report = report;
    report->begin = now;
    report->nested_in_barrier = report->no_cpu = report->construct_work = report->construct_ctrl =
        report->after_single = 0;
    report->probe = report->own_probe = 0;
    report->nr_tasks = report->nr_causes = 0;
    report->is_new_thread = thread->is_new;
    thread->is_new = false;
    thread->nr_intervals++;
    thread->top = strand->base;
    *strand->base = (Frame){.kind = FRAME_BASE, .path = strand->group->path, .start = now};
}

/* Completes the report, and lets the thread wait. No frame may be open. */
static inline void interval_close(Thread *thread, int64_t now)
{
    const Frame *base = thread->strand->base;
    IntervalReport *report = thread->strand->report;
    report->arrival = report->finish = now;
    report->nested = base->nested;
    report->own_no_cpu = base->no_cpu;
    report->own_io = base->io;
    frame_open(thread, FRAME_BARRIER, NULL, base->path, now);
}

#endif
