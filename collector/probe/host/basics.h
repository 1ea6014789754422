/* What all of the probe builds on. */
#ifndef COLLECTOR_PROBE_HOST_BASICS_H
#define COLLECTOR_PROBE_HOST_BASICS_H

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/types.h>

#include "collector/tables/trace_events.h"

#define EXPORTED __attribute__((visibility("default")))
#define RARE __attribute__((cold, noinline))
#define CALLER __builtin_return_address(0)
/* As they were at the call of this function, which must be none that is inlined into another by chance. */
#define CALLERS_REGISTERS                                                                                             \
    ((Registers){(uintptr_t)CALLER, (uintptr_t)__builtin_dwarf_cfa(), *(const uintptr_t *)__builtin_frame_address(0), \
                 0})
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND };

/* UCX and its like hook the C library's functions of these names. The hooks take a lock that the thread may hold. */
void *raw_mmap(void *place, size_t size, int protection, int flags, int file, off_t offset);
void *raw_mremap(void *block, size_t size, size_t new_size, int flags);
int raw_munmap(void *block, size_t size);
int raw_madvise(void *block, size_t size, int advice);

RARE void *allocate_private(size_t size); /* zeroed, and not from the program's heap; or NULL */
RARE bool has_stack_room(size_t size);
int own_thread_id(void);
uint64_t hash_of_text(const char *text, size_t length);

/* Its holder takes no signals, since a handler might ask for it again, or never return. Zero is a free one. */
typedef struct {
    _Atomic bool is_taken;
    sigset_t mask; /* the holder's own */
} SpinLock;

RARE void spin_lock(SpinLock *lock);
RARE void spin_unlock(SpinLock *lock);

/* In the child of a fork, where its holder is gone. */
static inline void spin_reset(SpinLock *lock)
{
    lock->is_taken = false;
}

/* Even storing the same value would take the cache line away from its readers. */
#define UPDATE(place, value)                        \
    do {                                            \
        const __typeof__(place) updated_ = (value); \
        if ((place) != updated_)                    \
            (place) = updated_;                     \
    } while (0)

/* For what computes with floating point: it raises none of the program's flags, and springs none of its traps. */
#define KEEPING_FLOAT_STATE(statement)                    \
    do {                                                  \
        const FloatState state_ = cpu_hold_float_state(); \
        statement;                                        \
        cpu_restore_float_state(state_);                  \
    } while (0)

/* For timing a few instructions, which the processor would otherwise move past the reading. */
static inline int64_t clock_in_order(void)
{
    cpu_fence();
    const int64_t now = clock_now();
    cpu_fence();
    return now;
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

static inline void restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

/* Until the block ends. The probe's calls on files must not act on a request to cancel the program's thread. */
#define DEFER_CANCELLATION                                                                   \
    __attribute__((cleanup(restore_cancellation))) int cancel_state = PTHREAD_CANCEL_ENABLE; \
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state)

#endif
