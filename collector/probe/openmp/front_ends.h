/* A runtime's call may pass through several front ends. The outermost keeps the others from repeating it. */
#ifndef COLLECTOR_PROBE_OPENMP_FRONT_ENDS_H
#define COLLECTOR_PROBE_OPENMP_FRONT_ENDS_H

#include "collector/probe/core/attach.h"
#include "collector/probe/openmp/team.h"

extern PER_THREAD bool has_forked; /* until the master has begun */
extern PER_THREAD bool is_in_lock_routine;
extern PER_THREAD bool is_at_reported_critical;

/* The runtime's own event, in a team that POMP2 records, must be one that POMP2 has announced. */
static inline void check_reported(bool is_barrier)
{
    const Thread *thread = thread_in_team(FRONT_POMP2);
    if (thread &&
        (is_barrier ? thread->top->kind == FRAME_BASE && !member_of(thread)->last_construct : !is_at_reported_critical))
        process_flag(thread->process, PROCESS_PARTLY_POMP2);
}

#endif
