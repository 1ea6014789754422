/* omp_set_lock and its kin, for C and Fortran and for both runtimes. OMPT's events within them are ignored. */
#include "collector/probe/runtime.h"

static Thread *begin_asking(void)
{
    Thread *thread = thread_in_team(FRONT_ANY);
    if (thread) {
        thread->is_in_lock_routine = true;
        mutex_ask(thread);
    }
    return thread;
}

static void end_asking(Thread *thread, bool has_lock, const void *lock, const void *caller)
{
    if (!thread)
        return;
    thread->is_in_lock_routine = false;
    (has_lock ? lock_acquired : lock_test_failed)(thread, site_of_call(thread, caller), lock);
}

static void release(void (*real)(void *), void *lock)
{
    Thread *thread = this_thread;
    if (thread)
        thread->is_in_lock_routine = true;
    real(lock);
    if (thread) {
        thread->is_in_lock_routine = false;
        lock_released(thread, lock);
    }
}

#define LOCK_ROUTINES(kind)                                                      \
    EXPORTED void omp_set_##kind(void *lock)                                     \
    {                                                                            \
        __typeof__(&omp_set_##kind) const real = REAL(omp_set_##kind, CALLER);   \
        Thread *thread = begin_asking();                                         \
        real(lock);                                                              \
        end_asking(thread, true, lock, CALLER);                                  \
    }                                                                            \
                                                                                 \
    EXPORTED int omp_test_##kind(void *lock)                                     \
    {                                                                            \
        __typeof__(&omp_test_##kind) const real = REAL(omp_test_##kind, CALLER); \
        Thread *thread = begin_asking();                                         \
        const int result = real(lock);                                           \
        end_asking(thread, result != 0, lock, CALLER);                           \
        return result;                                                           \
    }                                                                            \
                                                                                 \
    EXPORTED void omp_unset_##kind(void *lock)                                   \
    {                                                                            \
        release(REAL(omp_unset_##kind, CALLER), lock);                           \
    }

LOCK_ROUTINES(lock)
LOCK_ROUTINES(nest_lock)
LOCK_ROUTINES(lock_)
LOCK_ROUTINES(nest_lock_)
