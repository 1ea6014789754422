/* The events that --trace keeps. */
#ifndef COLLECTOR_PROBE_OBSERVERS_TRACE_TRACING_H
#define COLLECTOR_PROBE_OBSERVERS_TRACE_TRACING_H

#include "collector/probe/core/state.h"

extern bool is_tracing;
RARE void trace_add(Thread *thread, const Event *event);
/* A test of a lock or a request. Those that follow each other at once make one event. */
RARE void trace_failure(Thread *thread, const Row *row, int64_t start, int64_t end, bool follows_at_once);

static inline void trace(Thread *thread, EventKind kind, int64_t time, uint64_t subject, uint64_t detail,
                         uint64_t number)
{
    if (is_tracing)
        trace_add(thread, &(Event){(uint8_t)kind, 0, (uint32_t)number, time, subject, detail, 0, 0});
}

#endif
