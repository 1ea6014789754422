/* Serial code between regions. These take and give the time, which moves on if a reading is due. */
#ifndef COLLECTOR_PROBE_CORE_SERIAL_H
#define COLLECTOR_PROBE_CORE_SERIAL_H

#include "collector/probe/core/thread.h"

int64_t serial_flush(Thread *thread, int64_t now); /* charges the time so far to the present scope, or to none */
/* Gives its row if it was taken as a mere gap, else NULL. */
Row *serial_end(Thread *thread, Site next_region, bool may_be_gap, int64_t now);
void serial_set_paused(Thread *thread, bool is_wanted); /* by the program; it is recorded only within the window too */

/* When --delay or --duration next resumes or pauses the recording; else 0. */
extern _Atomic int64_t window_change;
void window_start(void);
RARE void window_follow(Thread *thread); /* where serial code ends */

/* A mere gap after a region that was only counted is added up, but is no candidate for the kept instances. */
static inline bool is_mere_gap(const Thread *thread, int64_t now)
{
    enum { LONGEST_GAP = 2 * MICROSECOND };
    const int64_t length = now - atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed);
    return length > 0 && length < LONGEST_GAP && !thread->nr_scopes && !is_paused &&
           !thread->serial.unscoped.times.of[METRIC_duration];
}

static inline void gap_end(Thread *thread, Row *row, int64_t now)
{
    int64_t length = now - atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed);
    atomic_store_explicit(&thread->process->serial_since, now, memory_order_relaxed);
    row->nr_executions++;
    row->reservoir.nr_ordinary++;
    row->times[0].of[METRIC_duration] += length;
    row->times[0].of[METRIC_probe] += take(&length, thread->serial.probe + clock_cost + bookkeeping_cost);
    row->times[0].of[METRIC_work] += length;
    thread->serial.probe = 0;
}

#endif
