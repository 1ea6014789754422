/* Charging the waiting of a stretch, which the master does after its barrier. */
#ifndef COLLECTOR_PROBE_SETTLE_H
#define COLLECTOR_PROBE_SETTLE_H

#include "collector/probe/state.h"

/* Executions that were only counted, and that a settled stretch stands for besides itself. */
typedef struct {
    int64_t time;
    uint64_t count;
} Pool;

/* Gives the stretch's row. */
Row *settle_stretch(Thread *thread, const Member *master, uint32_t width, Pool pool, int64_t now);

/* The first of the team's next region. It lies past a member that a cancellation let run ahead. */
static inline uint64_t ordinal_after(const Member *master)
{
    return master->ordinal + 3;
}

#endif
