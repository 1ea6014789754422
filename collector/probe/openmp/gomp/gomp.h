/* What the wrappers of libgomp's entry points share. */
#ifndef COLLECTOR_PROBE_OPENMP_GOMP_GOMP_H
#define COLLECTOR_PROBE_OPENMP_GOMP_GOMP_H

#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/runtime.h"

static inline uint64_t count_steps(uint64_t distance, uint64_t step)
{
    return step ? distance / step + (distance % step != 0) : 0;
}

static inline uint64_t count_iterations(long start, long end, long step)
{
    if (step > 0)
        return start < end ? count_steps((uint64_t)end - (uint64_t)start, (uint64_t)step) : 0;
    return start > end ? count_steps((uint64_t)start - (uint64_t)end, -(uint64_t)step) : 0;
}

/* An unknown schedule stands for schedule(runtime). */
static inline void describe_gomp_loop(Thread *thread, Schedule schedule, int64_t chunk_size, const void *caller)
{
    if (schedule == SCHEDULE_UNKNOWN)
        loop_describe_runtime_schedule(thread, caller);
    else
        loop_describe(thread, schedule, chunk_size);
}

#endif
