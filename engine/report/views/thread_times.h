/* Each thread's time in a region, in the few groups of buckets that reports draw. */
#ifndef ENGINE_REPORT_VIEWS_THREAD_TIMES_H
#define ENGINE_REPORT_VIEWS_THREAD_TIMES_H

#include "engine/profile/store.h"

typedef enum {
    TIME_WORK,
    TIME_WAITING,
    TIME_RUNTIME,
    TIME_IDLE,
    TIME_NO_CPU,
    TIME_PROBE,
    TIME_IO,
    TIME_MPI,
    NR_TIME_GROUPS,
    TIME_NOT_SHOWN
} TimeGroup;

extern const char *const time_group_names[NR_TIME_GROUPS];

typedef struct {
    int64_t process, thread;
    double seconds[NR_TIME_GROUPS]; /* NaN for what was not measured */
} ThreadTimes;

typedef VECTOR(ThreadTimes) ThreadTimesList;

void group_times(const Store *store, Value sums, double seconds[NR_TIME_GROUPS]);
/* All groups that were measured, added. */
double total_time(const double seconds[NR_TIME_GROUPS]);
/* In order of process and thread. For the program, all regions count. The caller releases the list. */
ThreadTimesList thread_times(const Store *store, Value region, Value experiment);
/* As in "3", or "1.3" unless all are of the first process. */
void text_add_thread(Text *text, const ThreadTimes *times, ThreadTimesList all);

#endif
