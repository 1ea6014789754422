#include "collector/convert/disturbance.h"

#include <math.h>

/* As multiples of the probe's own cost. bench/cost.py checks them. */
static const double EXTRA_COST[NR_ROW_KINDS] = {
    [ROW_LOOP] = 6, [ROW_TASK] = 4, [ROW_TASKLOOP] = 4, [ROW_CRITICAL] = 3, [ROW_LOCK] = 3, [ROW_ATOMIC] = 3};

void charge_disturbance(const RowKey *key, Sums *sums)
{
    static const Metric slowed[] = {METRIC_region_ctrl, METRIC_cross_thread_dep_ctrl, METRIC_cross_thread_dep_wait};
    double in_runtime = 0;
    for (size_t i = 0; i < COUNT_OF(slowed); i++)
        in_runtime += sums->of[slowed[i]];
    const double extra = floor(fmin(EXTRA_COST[key->kind] * sums->of[METRIC_probe], in_runtime));
    if (key->team_size == 1 || extra <= 0)
        return;
    /* A critical section's work has the probe's stalls on the lock's cache line. */
    const double from_work =
        key->kind == ROW_CRITICAL || key->kind == ROW_ATOMIC ? fmin(extra, sums->of[METRIC_work]) : 0;
    sums->of[METRIC_work] -= from_work;
    sums->of[METRIC_held] = fmax(0, sums->of[METRIC_held] - from_work);
    sums->of[METRIC_probe] += from_work;
    const double share = fmin(0.5, (extra - from_work) / in_runtime);
    for (size_t i = 0; i < COUNT_OF(slowed); i++) {
        const double taken = floor(share * sums->of[slowed[i]]);
        sums->of[slowed[i]] -= taken;
        sums->of[METRIC_probe] += taken;
    }
    sums->of[METRIC_chunk_ctrl] -= floor(share * sums->of[METRIC_chunk_ctrl]);
    sums->of[METRIC_induced_wait] -= floor(share * sums->of[METRIC_induced_wait]);
}
