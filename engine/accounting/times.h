/*
 * The times of the model's SmSums, by which the probe, the launcher and the importers all count. This header and
 * waiting.h need nothing but the C library, since the probe includes them.
 */
#ifndef ENGINE_ACCOUNTING_TIMES_H
#define ENGINE_ACCOUNTING_TIMES_H

#include <stdbool.h>
#include <stdint.h>

#include "model_lists.h"

/* clang-format off */
#define X(name) METRIC_##name,
typedef enum {
    MODEL_MEASURED_METRICS(X)
    NR_MEASURED_METRICS,
    LAST_MEASURED_METRIC = NR_MEASURED_METRICS - 1,
    MODEL_DERIVED_METRICS(X)
    NR_METRICS
} Metric;
#undef X

#define X(name, group) BUCKET_##name,
typedef enum { MODEL_BUCKETS(X) NR_BUCKETS } Bucket;
#undef X

#define X(name, group) METRIC_##name,
static const Metric METRIC_OF_BUCKET[NR_BUCKETS] = {MODEL_BUCKETS(X)};
#undef X
/* clang-format on */

/* What the probe measures, in nanoseconds. */
typedef struct {
    int64_t of[NR_MEASURED_METRICS];
} Times;

static inline void times_add(Times *restrict sum, const Times *restrict part)
{
#pragma GCC unroll 32
    for (Metric metric = 0; metric < NR_MEASURED_METRICS; metric++)
        sum->of[metric] += part->of[metric];
}

/* The prelude's sync, of Times or of Sums. It decides which instances are kept. */
#define TIME_IN_SYNC(times)                                                                                          \
    ((times)->of[METRIC_region_wait] + (times)->of[METRIC_region_ctrl] + (times)->of[METRIC_cross_thread_dep_wait] + \
     (times)->of[METRIC_cross_thread_dep_ctrl])

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Moves as much of the wanted time as there is out of a pool. */
static inline int64_t take(int64_t *pool, int64_t wanted)
{
    const int64_t taken = most(0, least(*pool, wanted));
    *pool -= taken;
    return taken;
}

#endif
