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
Frame *frame_find(Thread *thread, FrameKind kind); /* the innermost of the present member, or NULL */
RARE int64_t frame_take_readings(Thread *thread, int64_t now);

/* Charges the time without a CPU so far to the top frame. Gives the time after that. */
static inline int64_t frame_check_cpu(Thread *thread, int64_t now)
{
    return is_quiet(thread, now) ? now : frame_take_readings(thread, now);
}
/* Takes back estimates that exceed the time that the top frame really had. */
void frame_bound_estimates(Thread *thread, int64_t now);
void frame_add_probe(Thread *thread, int64_t cost);
void report_cause(Thread *thread, const Row *row, int64_t amount);

#endif
