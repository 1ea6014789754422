/* A wait in the C library. In a team it is a lock or a sleep like any other construct, and else it goes to the census.
 */
#ifndef COLLECTOR_PROBE_THREADS_WAITS_H
#define COLLECTOR_PROBE_THREADS_WAITS_H

#include "collector/probe/threads/plain_thread.h"

typedef struct {
    WaitKind kind;
    bool is_recorded, is_in_team;
    bool may_spin, is_free; /* the latter: a lock that is only being watched */
    Site site;
    const void *lock;
    Row *row;
    Frame *frame;
    int64_t start;
    Integrals since;
} LibraryWait;

/* Whether the thread may be one whose waits count. It is all that most calls pay. */
static inline bool may_record_wait(void)
{
    return this_plain_thread || (this_thread && this_thread->strand);
}

/* Set the kind, and for a lock the three after is_in_team that apply. Both keep errno. */
void wait_begin(LibraryWait *wait, const void *caller);
typedef enum { WAIT_FAILED, WAIT_ENDED, WAIT_HOLDS_LOCK /* until wait_release */ } WaitOutcome;

void wait_end(const LibraryWait *wait, WaitOutcome outcome);
void wait_release(const void *lock);

/* For an OpenMP critical section that plain threads share. */
static inline void critical_begin(LibraryWait *wait, bool applies, const void *lock, const void *caller)
{
    wait->is_recorded = false;
    if (applies && this_plain_thread && this_thread && !this_thread->depth) {
        *wait = (LibraryWait){WAIT_LOCK, .may_spin = true, .lock = lock};
        wait_begin(wait, caller);
    }
}

static inline void critical_end(const LibraryWait *wait)
{
    if (wait->is_recorded)
        wait_end(wait, WAIT_HOLDS_LOCK);
}

static inline void wait_release_if_held(const void *lock)
{
    if (this_thread && this_thread->locks.nr_held)
        wait_release(lock);
}

#endif
