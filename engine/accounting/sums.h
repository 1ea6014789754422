/* The times of a region, a thread, a call path or an instance, and the rules for the threads that idle beside them. */
#ifndef ENGINE_ACCOUNTING_SUMS_H
#define ENGINE_ACCOUNTING_SUMS_H

#include "engine/accounting/times.h"
#include "engine/profile/store.h"

/* In nanoseconds. */
typedef struct {
    double of[NR_METRICS];
    double nr_executions;
} Sums;

/* Which metrics were measured. The others are stored as undefined, since missing is not zero. */
typedef uint64_t MetricSet;
#define METRIC_BIT(metric) ((MetricSet)1 << (metric))
#define ALL_METRICS (METRIC_BIT(NR_METRICS) - 1)

Sums sums_of_times(const Times *times);
void sums_add(Sums *sum, const Sums *part);
double own_time(const Sums *sums); /* the buckets, added */

/* What each other thread of a process has while one runs this serial code. */
Sums idle_beside_serial_code(const Sums *serial);
/* For each thread that a narrower team than usual leaves out: the program's idle, and the region's induced_idle. */
Sums idle_beside_team(const Sums *team, uint32_t team_size);

Value store_sums(Store *store, ClassId class, const Sums *sums, MetricSet measured);
Value seconds_value(double nanoseconds);
Value count_value(double count);

#endif
