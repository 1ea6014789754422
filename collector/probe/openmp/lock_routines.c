/* omp_set_lock and its kin, for C and Fortran, for both runtimes and under POMP2's names. OMPT's events within them are
 * ignored. */
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/front_ends.h"
#include "collector/probe/openmp/runtime.h"

static Thread *begin_asking(void)
{
    HOLD(thread, thread_in_team(FRONT_ANY));
    if (thread) {
        is_in_lock_routine = true;
        mutex_ask(thread);
    }
    return thread;
}

static void end_asking(Thread *asker, bool has_lock, const void *lock, const void *caller)
{
    HOLD(thread, asker);
    if (!thread)
        return;
    is_in_lock_routine = false;
    (has_lock ? lock_acquired : lock_test_failed)(thread, site_of_call(thread, caller), lock);
}

static void release(void (*real)(void *), void *lock)
{
    real(lock);
    HOLD(thread, this_thread);
    if (thread)
        lock_released(thread, lock);
}

#define LOCK_ROUTINES(kind, set, test, unset)                                    \
    EXPORTED void set(void *lock)                                                \
    {                                                                            \
        __typeof__(&omp_set_##kind) const real = REAL(omp_set_##kind, CALLER);   \
        Thread *thread = begin_asking();                                         \
        real(lock);                                                              \
        end_asking(thread, true, lock, CALLER);                                  \
    }                                                                            \
                                                                                 \
    EXPORTED int test(void *lock)                                                \
    {                                                                            \
        __typeof__(&omp_test_##kind) const real = REAL(omp_test_##kind, CALLER); \
        Thread *thread = begin_asking();                                         \
        const int result = real(lock);                                           \
        end_asking(thread, result != 0, lock, CALLER);                           \
        return result;                                                           \
    }                                                                            \
                                                                                 \
    EXPORTED void unset(void *lock)                                              \
    {                                                                            \
        release(REAL(omp_unset_##kind, CALLER), lock);                           \
    }

#ifdef LINKED_IN
#define OWN_ROUTINES(kind)
#else
/*
 * These are exported only under the runtimes' own symbol versions (versions.map). A program that has no runtime, and
 * tests for one through a weak symbol or dlsym, asks for no version and so does not find them.
 */
#define OWN_ROUTINES(kind)                                                                   \
    LOCK_ROUTINES(kind, versioned_set_##kind, versioned_test_##kind, versioned_unset_##kind) \
    VERSIONS(set_##kind) VERSIONS(test_##kind) VERSIONS(unset_##kind)
#define VERSIONS(name)                                                                                         \
    EXPORTED __typeof__(versioned_##name) versioned_twin_##name __attribute__((alias("versioned_" #name)));    \
    __asm__(".symver versioned_" #name ", omp_" #name "@OMP_3.0\n.symver versioned_twin_" #name ", omp_" #name \
            "@VERSION");
#endif

#define ALL_ROUTINES(kind, init, destroy, set, test, unset)           \
    void omp_init_##kind(void *lock), omp_destroy_##kind(void *lock); \
    void omp_set_##kind(void *lock), omp_unset_##kind(void *lock);    \
    int omp_test_##kind(void *lock);                                  \
    OWN_ROUTINES(kind)                                                \
    LOCK_ROUTINES(kind, set##_##kind, test##_##kind, unset##_##kind)  \
    EXPORTED void init##_##kind(void *lock)                           \
    {                                                                 \
        REAL(omp_init_##kind, CALLER)(lock);                          \
    }                                                                 \
    EXPORTED void destroy##_##kind(void *lock)                        \
    {                                                                 \
        REAL(omp_destroy_##kind, CALLER)(lock);                       \
    }

ALL_ROUTINES(lock, POMP2_Init, POMP2_Destroy, POMP2_Set, POMP2_Test, POMP2_Unset)
ALL_ROUTINES(nest_lock, POMP2_Init, POMP2_Destroy, POMP2_Set, POMP2_Test, POMP2_Unset)
ALL_ROUTINES(lock_, pomp2_init, pomp2_destroy, pomp2_set, pomp2_test, pomp2_unset)
ALL_ROUTINES(nest_lock_, pomp2_init, pomp2_destroy, pomp2_set, pomp2_test, pomp2_unset)
