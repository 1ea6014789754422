/* Locks and the blocks that exclude each other. All but lock_hold and lock_released need a strand. */
#ifndef COLLECTOR_PROBE_CORE_MUTEXES_H
#define COLLECTOR_PROBE_CORE_MUTEXES_H

#include "collector/probe/core/thread.h"

void mutex_ask(Thread *thread);
/* A critical, ordered or atomic block. The lock tells critical sections of different names apart. */
void mutex_enter(Thread *thread, RowKind kind, Site site, uintptr_t lock);
void mutex_leave(Thread *thread);
void dependence_met(Thread *thread, Site site); /* after mutex_ask, for ordered depend(sink) */
void turn_passed(Thread *thread); /* after mutex_ask, at the end of an ordered loop's iteration or chunk */
void lock_acquired(Thread *thread, Site site, const void *id);
void lock_hold(Thread *thread, Row *row, const void *id, int64_t now); /* the last step of that */
void lock_forget(Thread *thread, const void *id);                      /* whose release will not be seen */
void lock_test_failed(Thread *thread, Site site, const void *id);
void lock_released(Thread *thread, const void *id);

#endif
