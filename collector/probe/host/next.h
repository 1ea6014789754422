/* The way from a wrapper to the function of the C library that it stands in for. */
#ifndef COLLECTOR_PROBE_HOST_NEXT_H
#define COLLECTOR_PROBE_HOST_NEXT_H

#include <errno.h>

#include "collector/probe/host/basics.h"

/* NULL for a call that looking up another function causes. */
void *look_up_next(void *_Atomic *known, const char *name);

static inline void *next_function(void *_Atomic *known, const char *name)
{
    void *function = atomic_load_explicit(known, memory_order_relaxed);
    return function ? function : look_up_next(known, name);
}

/* What a wrapper gives where there is no such function. */
static inline Word not_implemented(void)
{
    errno = ENOSYS;
    return (Word)-1; // NOLINT(performance-no-int-to-ptr): the result of a call that has failed
}

#define NEXT(name)                                       \
    __extension__({                                      \
        static void *_Atomic known;                      \
        (__typeof__(&name))next_function(&known, #name); \
    })

#endif
