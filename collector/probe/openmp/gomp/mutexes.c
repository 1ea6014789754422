/* libgomp's critical sections, atomics that take a lock, and ordered blocks. */
#include <stdarg.h>

#include "collector/probe/openmp/front_ends.h"
#include "collector/probe/openmp/gomp/gomp.h"
#include "collector/probe/threads/waits.h"

#define CRITICAL_ID(lock) ((const char *)(uintptr_t)(lock + 0) + 1) // NOLINT: the unnamed one has no argument

#define MUTEX(name, kind, parameter, argument)                                                   \
    EXPORTED void name##_start(parameter)                                                        \
    {                                                                                            \
        __typeof__(&name##_start) const real = REAL(name##_start, CALLER);                       \
        HOLD(thread, thread_in_team(FRONT_GOMP));                                                \
        const Site site = thread ? site_of_call(thread, CALLER) : 0;                             \
        if (thread)                                                                              \
            mutex_ask(thread);                                                                   \
        else if ((kind) == ROW_CRITICAL)                                                         \
            check_reported(false);                                                               \
        LibraryWait wait;                                                                        \
        critical_begin(&wait, !thread && (kind) == ROW_CRITICAL, CRITICAL_ID(argument), CALLER); \
        OUTSIDE(thread, real(argument));                                                         \
        critical_end(&wait);                                                                     \
        if (thread)                                                                              \
            mutex_enter(thread, kind, site, (uintptr_t)(argument + 0));                          \
    }                                                                                            \
                                                                                                 \
    EXPORTED void name##_end(parameter)                                                          \
    {                                                                                            \
        if (this_plain_thread)                                                                   \
            wait_release_if_held(CRITICAL_ID(argument));                                         \
        REAL(name##_end, CALLER)(argument);                                                      \
        HOLD(thread, thread_in_team(FRONT_GOMP));                                                \
        if (thread)                                                                              \
            mutex_leave(thread);                                                                 \
    }

MUTEX(GOMP_critical, ROW_CRITICAL, void, )
MUTEX(GOMP_critical_name, ROW_CRITICAL, void **lock, lock)
MUTEX(GOMP_atomic, ROW_ATOMIC, void, )
MUTEX(GOMP_reduction, ROW_ATOMIC, void, ) /* after gcc 16, for the reductions that took an atomic's lock before */
MUTEX(GOMP_ordered, ROW_ORDERED, void, )

/*
 * These take an index for each loop of the nest, and the count is not among them. Passing on more than there are is
 * harmless on the calling conventions of Linux: the surplus is read from the caller's stack, and ignored.
 */
enum { MOST_INDICES = 64 }; /* a deeper nest of loops could never finish */

#define EIGHT(i) (i)[0], (i)[1], (i)[2], (i)[3], (i)[4], (i)[5], (i)[6], (i)[7]

#define DOACROSS_WAIT(name, Index)                                                                                     \
    EXPORTED void name(Index first, ...)                                                                               \
    {                                                                                                                  \
        Index i[MOST_INDICES];                                                                                         \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        for (size_t n = 0; n < MOST_INDICES; n++)                                                                      \
            i[n] = va_arg(rest, Index);                                                                                \
        va_end(rest);                                                                                                  \
        HOLD(thread, thread_in_team(FRONT_GOMP));                                                                      \
        if (thread)                                                                                                    \
            mutex_ask(thread);                                                                                         \
        OUTSIDE(thread, REAL(name, CALLER)(first, EIGHT(i), EIGHT(i + 8), EIGHT(i + 16), EIGHT(i + 24), EIGHT(i + 32), \
                                           EIGHT(i + 40), EIGHT(i + 48), EIGHT(i + 56)));                              \
        if (thread)                                                                                                    \
            dependence_met(thread, site_of_call(thread, CALLER));                                                      \
    }

DOACROSS_WAIT(GOMP_doacross_wait, long)
DOACROSS_WAIT(GOMP_doacross_ull_wait, unsigned long long)
