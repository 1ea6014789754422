/*
 * How many of a process's plain threads run, and how many wait for what. A wait is a loss only while a CPU stands idle,
 * and that changes during the wait. So the census keeps integrals over time, and a thread reads them before and after.
 */
#ifndef COLLECTOR_PROBE_THREADS_CENSUS_H
#define COLLECTOR_PROBE_THREADS_CENSUS_H

#include "collector/probe/host/process.h"

typedef enum {
    ACTIVITY_NONE,
    ACTIVITY_RUNNING,
    ACTIVITY_HELD_UP, /* by a lock or a barrier, and so surely has work */
    ACTIVITY_JOINING,
    ACTIVITY_QUEUED,
    ACTIVITY_OUTSIDE, /* asleep, or waiting for a file or another process */
    NR_ACTIVITIES
} Activity;

/*
 * CPUs that no thread has work for are idle, but how many count depends on the run's width, which is known only at its
 * end. So each SHARE, of the time for one thread, is followed by the same times the threads that had work.
 */
typedef enum {
    INTEGRAL_CPU,         /* what a running thread would get */
    INTEGRAL_OVERLAP,     /* while several ran */
    INTEGRAL_SCARCE,      /* while fewer ran than have had work at once */
    INTEGRAL_SOLO,        /* while only one had work */
    INTEGRAL_HELD_UP,     /* a waiter's part of the idle CPUs */
    INTEGRAL_STAGE_SHARE, /* a running thread's, while others wait on a queue */
    INTEGRAL_STAGE_BUSY,
    INTEGRAL_ALONE_SHARE, /* the same, while none does */
    INTEGRAL_ALONE_BUSY,
    INTEGRAL_JOIN_SHARE, /* a joining thread's, once one of the threads has ended */
    INTEGRAL_JOIN_BUSY,
    NR_INTEGRALS
} Integral;

typedef struct {
    int64_t of[NR_INTEGRALS];
    int64_t silence; /* for how long none had work, until this change */
} Integrals;

void census_start(ProcessRecord *process); /* with one thread, which has run since the process began */
Integrals census_change(Activity from, Activity to, int64_t now);

#endif
