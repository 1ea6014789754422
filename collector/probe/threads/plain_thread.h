/* A thread that no OpenMP runtime has started. Its life is periods of running, with waits between them. */
#ifndef COLLECTOR_PROBE_THREADS_PLAIN_THREAD_H
#define COLLECTOR_PROBE_THREADS_PLAIN_THREAD_H

#include "collector/probe/core/observers.h"
#include "collector/probe/core/thread.h"
#include "collector/probe/threads/census.h"

/* What tells a thread's role, and what its creator knows of its start. */
typedef struct {
    RowKey key;
    int64_t created, creator_s_cpu_time;
    Integrals integrals;
} Birth;

typedef struct PlainThread {
    struct PlainThread *next; /* among all that there have been */
    bool is_listed, is_first;
    int id;
    _Atomic Activity activity;
    const void *wait_frame; /* on its stack, while it waits */
    Row *rows[NR_PERIOD_KINDS];
    Figures *figures;
    Integrals since;
    int64_t start, last_barrier, lock_wait; /* the last: what has made it late */
    CpuReading reading;
    int64_t allotted; /* since that reading, as are the next two */
    long nr_waits;
    bool may_have_spun;
    int64_t aside_since, aside, known_io, known_probe;
} PlainThread;

extern PER_THREAD PlainThread *this_plain_thread; /* NULL unless the process has started plain threads */
/* Of those who waited for that thread, so much of the wait is the locks' fault. */
extern _Atomic int64_t last_arrival_s_lock_wait;

/* Gives the role of the thread that the caller is about to start, and counts that as running. False if it is not
 * recorded. */
bool plain_thread_announce(Thread *creator, RowKey key, Birth *birth);
void plain_thread_created(Thread *creator, const Birth *birth, bool has_succeeded);
void plain_thread_begin(const Birth *birth);
/* Ends a period, and gives the integrals. Only with a moment do its samples go to its role. */
Integrals plain_thread_stop(Thread *thread, Activity activity, int64_t now, bool is_moment);
Integrals plain_thread_go_on(int64_t now);
void plain_thread_arrive(PlainThread *own); /* at a barrier, or at its end */
void plain_thread_observe(Thread *thread, Moment moment);
Figures *thread_figures(Thread *thread, const Row *row);

/* Calls that come through one function of a library differ by how deep in the stack they are. */
static inline uint64_t depth_class(const void *frame)
{
    return (uintptr_t)frame / 16 % 64;
}

#endif
