/* libgomp's barriers, and the ends of the constructs that have one. */
#include "collector/probe/openmp/front_ends.h"
#include "collector/probe/openmp/gomp/gomp.h"

/* NULL unless the barrier is recorded. */
static Thread *arrive(BarrierRole role, const void *caller)
{
    HOLD(thread, thread_in_team(FRONT_GOMP));
    if (!thread) {
        check_reported(true);
        orphaned_loop_end(role == BARRIER_UNKNOWN ? caller : NULL);
    }
    return thread && barrier_arrive(thread, role, site_of_call(thread, caller)) ? thread : NULL;
}

static void leave(Thread *arriver, bool is_cancelled)
{
    HOLD(thread, arriver);
    if (thread)
        (is_cancelled ? barrier_abandon : barrier_leave)(thread);
}

/* After gcc 16 a barrier tells its kind. An implicit one still does not tell which construct it ends. */
static BarrierRole role_of(int kind)
{
    enum { EXPLICIT = 2 };
    return kind == EXPLICIT ? BARRIER_EXPLICIT : BARRIER_UNKNOWN;
}

#define BARRIER(name, role, parameter, argument) \
    EXPORTED void name(parameter)                \
    {                                            \
        Thread *thread = arrive(role, CALLER);   \
        REAL(name, CALLER)(argument);            \
        leave(thread, false);                    \
    }

#define CANCELLABLE_BARRIER(name, role, parameter, argument)    \
    EXPORTED bool name(parameter)                               \
    {                                                           \
        Thread *thread = arrive(role, CALLER);                  \
        const bool is_cancelled = REAL(name, CALLER)(argument); \
        leave(thread, is_cancelled);                            \
        return is_cancelled;                                    \
    }

BARRIER(GOMP_barrier, BARRIER_UNKNOWN, void, )
BARRIER(GOMP_barrier_ext, role_of(kind), int kind, kind)
BARRIER(GOMP_loop_end, BARRIER_IMPLICIT, void, )
BARRIER(GOMP_sections_end, BARRIER_IMPLICIT, void, )
CANCELLABLE_BARRIER(GOMP_barrier_cancel, BARRIER_UNKNOWN, void, )
CANCELLABLE_BARRIER(GOMP_barrier_cancel_ext, role_of(kind), int kind, kind)
CANCELLABLE_BARRIER(GOMP_loop_end_cancel, BARRIER_IMPLICIT, void, )
CANCELLABLE_BARRIER(GOMP_sections_end_cancel, BARRIER_IMPLICIT, void, )
