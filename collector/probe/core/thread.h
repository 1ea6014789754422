/* The calling thread's state, and the team that it is in. */
#ifndef COLLECTOR_PROBE_CORE_THREAD_H
#define COLLECTOR_PROBE_CORE_THREAD_H

#include "collector/probe/host/process.h"

extern PER_THREAD Thread *this_thread;
extern PER_THREAD bool is_first_thread;
RARE Thread *thread_attach_anew(void);
void thread_note_affinity(Thread *thread);
void threads_forget(void);

/* NULL if this thread cannot be recorded. */
static inline Thread *thread_attach(void)
{
    return this_thread ? this_thread : thread_attach_anew();
}

/* The thread, if it is in a team that this front end records. */
static inline Thread *thread_in_team(FrontEnd front_end)
{
    Thread *thread = this_thread;
    return thread && thread->member && (front_end == FRONT_ANY || thread->member->front_end == front_end) ? thread
                                                                                                          : NULL;
}

static inline bool is_in_barrier(const Thread *thread)
{
    return thread->top > thread->member->base && thread->member->base[1].kind == FRAME_BARRIER;
}

/* The runtime's own event, in a team that POMP2 records, must be one that POMP2 has announced. */
static inline void check_reported(bool is_barrier)
{
    const Thread *thread = thread_in_team(FRONT_POMP2);
    if (thread && (is_barrier ? thread->top->kind == FRAME_MEMBER && !thread->member->last_construct
                              : !thread->is_at_reported_critical))
        process_flag(thread->process, PROCESS_PARTLY_POMP2);
}

/* From 0 to below 1. */
static inline double thread_random(Thread *thread)
{
    thread->random = thread->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(thread->random >> 11) * 0x1p-53;
}

#endif
