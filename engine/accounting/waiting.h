/*
 * Waiting is charged to its cause. The probe applies this at each barrier while the program runs, and the trace
 * analysis afterwards. docs/accounting.md gives the reasons for the order. Times are nanoseconds.
 */
#ifndef ENGINE_ACCOUNTING_WAITING_H
#define ENGINE_ACCOUNTING_WAITING_H

#include "engine/accounting/times.h"

/* In the order in which they compete for a wait. */
typedef enum { CAUSE_TASK_CREATION, CAUSE_LOCK_OR_MPI, CAUSE_SINGLE_OR_MASTER, NR_CAUSE_KINDS } CauseKind;

/* How one member of a team got from one barrier to the next. What was not measured is 0. */
typedef struct {
    int64_t arrival, finish; /* finish: the end of its last task in the barrier, else its arrival */
    int64_t no_cpu, probe;
    int64_t start_cost;             /* the runtime's part of its delay in getting going */
    int64_t after_single;           /* from skipping a single whose end is not seen, to the next construct */
    int64_t causes[NR_CAUSE_KINDS]; /* needed only of the last to arrive */
} Progress;

/* The waiting that the last to arrive has passed on, added over the team. */
typedef struct {
    int64_t to_runtime, to_causes[NR_CAUSE_KINDS];
} Blame;

/* The part of a delay in getting going that was lack of a CPU. Creating threads is the runtime's cost, however long. */
static inline int64_t delay_without_cpu(int64_t delay, bool has_new_thread, bool shares_cpu)
{
    enum { LONGEST_WAKE_UP = 1000 * 1000, USUAL_WAKE_UP = 50 * 1000 };
    return has_new_thread ? 0 : shares_cpu ? delay : delay > LONGEST_WAKE_UP ? delay - USUAL_WAKE_UP : 0;
}

/*
 * Divides a member's region_wait, less any part that is excused, among its causes, and sets its passed_on_wait and
 * no_cpu_wait. What no cause takes is imbalance.
 */
static inline void charge_wait(Times *times, int64_t excused, const Progress *own, const Progress *last_arriver,
                               const Progress *last_finisher, Blame *blame)
{
    int64_t wait = times->of[METRIC_region_wait];
    take(&wait, excused);
    times->of[METRIC_no_cpu_wait] = take(&wait, last_finisher->no_cpu - own->no_cpu);
    /* The last to arrive is not to blame for tasks that outlast it. */
    const int64_t for_tasks = take(&wait, last_finisher->finish - most(own->finish, last_arriver->arrival));
    take(&wait, last_arriver->probe - own->probe);
    blame->to_runtime += take(&wait, last_arriver->start_cost - own->start_cost);
    /* What this member did after skipping a single, the executor did too. */
    for (CauseKind kind = 0; kind < NR_CAUSE_KINDS && own != last_arriver; kind++)
        blame->to_causes[kind] +=
            take(&wait, last_arriver->causes[kind] - (kind == CAUSE_SINGLE_OR_MASTER ? own->after_single : 0));
    times->of[METRIC_passed_on_wait] = times->of[METRIC_region_wait] - wait - for_tasks;
}

/* The induced_wait of one of the causes that held up the last to arrive by this amount. */
static inline int64_t induced_wait(const Blame *blame, const Progress *last_arriver, CauseKind kind, int64_t amount)
{
    return blame->to_causes[kind]
               ? (int64_t)((double)blame->to_causes[kind] * (double)amount / (double)last_arriver->causes[kind])
               : 0;
}

#endif
