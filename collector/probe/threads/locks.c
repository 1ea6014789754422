/*
 * The wrappers of locks. A mutex that looks free is taken at once, by the very call that the program has made. One that
 * somebody has had to wait for is watched for a while, to learn how long it is held and by what code.
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include "collector/probe/host/next.h"
#include "collector/probe/threads/waits.h"

enum { NR_WATCHED = 256, TURNS_TO_WATCH = 16 };

static struct WatchedMutex {
    const void *_Atomic mutex;
    _Atomic int turns_left;
} watched[NR_WATCHED];

static inline struct WatchedMutex *slot_of(const void *mutex)
{
    return &watched[(uintptr_t)mutex * UINT64_C(0x9e3779b97f4a7c15) >> 56];
}

static inline bool is_taken(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 0;
}

static inline bool is_of_interest(const pthread_mutex_t *mutex)
{
    return __builtin_expect(
               is_taken(mutex) || atomic_load_explicit(&slot_of(mutex)->mutex, memory_order_relaxed) == mutex, false) &&
           may_record_wait();
}

/* Taking a recursive mutex again is no wait. */
static void begin_for_mutex(LibraryWait *wait, const pthread_mutex_t *mutex, const void *caller)
{
    struct WatchedMutex *slot = slot_of(mutex);
    *wait = (LibraryWait){WAIT_LOCK, .is_free = !is_taken(mutex), .lock = mutex};
    if (!wait->is_free && mutex->__data.__count && mutex->__data.__owner == own_thread_id())
        return;
    if (wait->is_free && --slot->turns_left <= 0) {
        slot->mutex = NULL;
    } else if (!wait->is_free) {
        UPDATE(*(const void **)&slot->mutex, mutex);
        UPDATE(*(int *)&slot->turns_left, TURNS_TO_WATCH);
    }
    wait_begin(wait, caller);
}

/* An allocator may lock while the loader looks the real function up. C11's functions reach it without the loader. */
static int lock_early(pthread_mutex_t *mutex)
{
    while (mtx_trylock((mtx_t *)mutex) == thrd_busy) {
    }
    return 0;
}

static int unlock_early(pthread_mutex_t *mutex)
{
    return mtx_unlock((mtx_t *)mutex) == thrd_success ? 0 : EPERM;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

/* Apart, so that the quick way needs no frame. */
__attribute__((noinline)) static int lock_with_interest(__typeof__(&pthread_mutex_lock) lock, pthread_mutex_t *mutex,
                                                        const void *caller)
{
    LibraryWait wait;
    begin_for_mutex(&wait, mutex, caller);
    const int error = lock(mutex);
    wait_end(&wait, !error || error == EOWNERDEAD ? WAIT_HOLDS_LOCK : WAIT_FAILED);
    return error;
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    __typeof__(&pthread_mutex_lock) const real = NEXT(pthread_mutex_lock), lock = real ? real : lock_early;
    return is_of_interest(mutex) ? lock_with_interest(lock, mutex, CALLER) : lock(mutex);
}

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    __typeof__(&pthread_mutex_unlock) const real = NEXT(pthread_mutex_unlock);
    if (this_thread && this_thread->locks.nr_held && mutex->__data.__count <= 1)
        wait_release(mutex);
    return (real ? real : unlock_early)(mutex);
}

typedef int LockCall(void *lock, Word a, Word b);

/* The holder of these is not followed. */
#define LOCK(name, is_free, spins)                                         \
    EXPORTED LockCall wrap_##name __asm__(#name);                          \
    int wrap_##name(void *lock, Word a, Word b)                            \
    {                                                                      \
        static void *_Atomic known;                                        \
        LockCall *const real = (LockCall *)next_function(&known, #name);   \
        if (!real)                                                         \
            return ENOSYS;                                                 \
        if (!may_record_wait())                                            \
            return real(lock, a, b);                                       \
        is_free;                                                           \
        LibraryWait wait = {WAIT_LOCK, .may_spin = (spins), .lock = lock}; \
        wait_begin(&wait, CALLER);                                         \
        const int error = real(lock, a, b);                                \
        wait_end(&wait, error ? WAIT_FAILED : WAIT_ENDED);                 \
        return error;                                                      \
    }

#define UNLESS_TAKEN     \
    if (!is_taken(lock)) \
    return real(lock, a, b)
#define TRY_FIRST(function)  \
    if (function(lock) == 0) \
    return 0

LOCK(pthread_mutex_timedlock, UNLESS_TAKEN, false)
LOCK(pthread_mutex_clocklock, UNLESS_TAKEN, false)
LOCK(mtx_lock, UNLESS_TAKEN, false)
LOCK(mtx_timedlock, UNLESS_TAKEN, false)
LOCK(pthread_rwlock_rdlock, TRY_FIRST(pthread_rwlock_tryrdlock), false)
LOCK(pthread_rwlock_wrlock, TRY_FIRST(pthread_rwlock_trywrlock), false)
LOCK(pthread_spin_lock, TRY_FIRST(pthread_spin_trylock), true)

/* These check their time before they try, so the lock is only looked at. */
#define UNLESS_USED                                                           \
    if (((const pthread_rwlock_t *)lock)->__data.__readers <= RWLOCK_AT_REST) \
    return real(lock, a, b)
enum { RWLOCK_AT_REST = 1 };

LOCK(pthread_rwlock_timedrdlock, UNLESS_USED, false)
LOCK(pthread_rwlock_timedwrlock, UNLESS_USED, false)
LOCK(pthread_rwlock_clockrdlock, UNLESS_USED, false)
LOCK(pthread_rwlock_clockwrlock, UNLESS_USED, false)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
