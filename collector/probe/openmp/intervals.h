/* Charging the waiting of an interval, which the master does after its barrier. */
#ifndef COLLECTOR_PROBE_OPENMP_INTERVALS_H
#define COLLECTOR_PROBE_OPENMP_INTERVALS_H

#include "collector/probe/openmp/team.h"

/* Executions that were only counted, and that an interval stands for besides itself. */
typedef struct {
    int64_t time;
    uint64_t count;
} Pool;

/* Gives the interval's row. */
Row *account_interval(Thread *thread, const Member *master, uint32_t width, Pool pool, int64_t now);

/* The first of the team's next region. It lies past a member that a cancellation let run ahead. */
static inline uint64_t ordinal_after(const Member *master)
{
    return master->ordinal + 3;
}

#endif
