/* Gives the calling thread its state, when it first meets the probe. */
#ifndef COLLECTOR_PROBE_CORE_ATTACH_H
#define COLLECTOR_PROBE_CORE_ATTACH_H

#include "collector/probe/core/thread.h"

RARE Thread *thread_attach_anew(void);
void threads_forget(void); /* in the child of a fork */

/* NULL if this thread cannot be recorded. */
static inline Thread *thread_attach(void)
{
    return this_thread ? this_thread : thread_attach_anew();
}

#endif
