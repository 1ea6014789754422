/* When each process ran and how wide it was, and from that the run's wall time and threads. */
#ifndef COLLECTOR_CONVERT_TIMELINE_H
#define COLLECTOR_CONVERT_TIMELINE_H

#include "collector/recording/recording.h"
#include "collector/recording/run.h"

typedef struct {
    int64_t start, end;            /* the end is earlier by the time for which recording was paused */
    uint32_t width;                /* with which it spent most of its parallel time */
    double concurrency;            /* the threads of all processes that ran meanwhile, as a multiple of its own */
    bool is_running, has_vanished; /* the latter: it ended unseen, so the end is only its last sign of life */
} Lifetime;

typedef struct {
    Lifetime *processes;
    int64_t start, end;
    uint32_t nr_threads;
} Timeline;

Timeline make_timeline(Arena *arena, const RecordedRun *run, const Launch *launch);

#endif
