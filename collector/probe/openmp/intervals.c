/*
 * The master's accounting of one interval, from the members' reports. An interval runs from the moment one barrier
 * could release the team to the moment the next one can, so for each member it is exactly: its delay in getting going
 * (the cost of the barrier or fork before), its own code and nested constructs, and its wait for the last to finish.
 */
#include "collector/probe/openmp/intervals.h"

#include "collector/probe/core/figures.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "engine/accounting/waiting.h"

enum { WEIGHT_BITS = 24 };

typedef struct {
    Thread *thread;
    Team *team;
    uint64_t ordinal;
    Pool pool;
    int64_t weight; /* with WEIGHT_BITS after the point */
    int64_t start, release, now, first_arrival;
    bool has_new_thread, is_crowded, has_detached_tasks;
    uint64_t shared_cpus[CPU_MASK_WORDS / 4];
    const IntervalReport *last_arriver, *last_finisher;
    Progress of_last_arriver, of_last_finisher;
    Blame blame;
} Interval;

/* NULL for a member that was not recorded. After a cancellation a member may be one barrier ahead or behind. */
static IntervalReport *report_of(const Interval *interval, uint32_t index)
{
    IntervalReport *pair = interval->team->reports[index].of_parity, *expected = &pair[interval->ordinal % 2];
    IntervalReport *report = expected->ordinal == interval->ordinal ? expected : &pair[1 - interval->ordinal % 2];
    return report->ordinal >= interval->team->first_ordinal ? report : NULL;
}

static size_t cpu_word(const IntervalReport *report)
{
    return (size_t)report->cpu / 64 % (CPU_MASK_WORDS / 4);
}

static uint64_t cpu_bit(const IntervalReport *report)
{
    return report->cpu < 0 ? 0 : UINT64_C(1) << report->cpu % 64;
}

static void survey(Interval *interval)
{
    uint64_t used_cpus[CPU_MASK_WORDS / 4] = {0};
    for (uint32_t i = 0; i < interval->team->size; i++) {
        const IntervalReport *report = report_of(interval, i);
        if (!report)
            continue;
        if (!interval->last_arriver || report->arrival > interval->last_arriver->arrival)
            interval->last_arriver = report;
        if (!interval->last_finisher || report->finish > interval->last_finisher->finish)
            interval->last_finisher = report;
        interval->first_arrival = least(interval->first_arrival, report->arrival);
        const uint64_t shared = used_cpus[cpu_word(report)] & cpu_bit(report);
        used_cpus[cpu_word(report)] |= cpu_bit(report);
        interval->shared_cpus[cpu_word(report)] |= shared;
        interval->is_crowded |= shared != 0;
        interval->has_new_thread |= report->is_new_thread;
    }
}

static Times split_delay(const Interval *interval, int64_t delay, bool shares_cpu)
{
    Times times = {.of[METRIC_duration] = delay};
    times.of[METRIC_probe] = take(&delay, clock_cost);
    times.of[METRIC_no_cpu] = take(&delay, delay_without_cpu(delay, interval->has_new_thread, shares_cpu));
    times.of[METRIC_region_ctrl] = delay;
    return times;
}

static int64_t within(const Interval *interval, int64_t time)
{
    return least(most(time, interval->start), interval->release);
}

static Times delay_of(const Interval *interval, const IntervalReport *report)
{
    return split_delay(interval, within(interval, report->begin) - interval->start,
                       interval->shared_cpus[cpu_word(report)] & cpu_bit(report));
}

static CauseKind kind_of(const Cause *cause)
{
    const RowKind kind = cause->row->key.kind;
    return kind == ROW_TASK || kind == ROW_TASKLOOP   ? CAUSE_TASK_CREATION
           : kind == ROW_SINGLE || kind == ROW_MASTER ? CAUSE_SINGLE_OR_MASTER
                                                      : CAUSE_LOCK_OR_MPI;
}

static Progress progress_of(const Interval *interval, const IntervalReport *report)
{
    const Times delay = delay_of(interval, report);
    Progress progress = {report->arrival,
                         report->finish,
                         delay.of[METRIC_no_cpu] + report->no_cpu + report->own_no_cpu,
                         report->probe,
                         delay.of[METRIC_region_ctrl],
                         report->after_single,
                         {0}};
    for (size_t i = 0; report == interval->last_arriver && i < report->nr_causes; i++)
        progress.causes[kind_of(&report->causes[i])] += report->causes[i].amount;
    return progress;
}

static void pass_on_wait(Interval *interval, const IntervalReport *report, Times *times)
{
    /* While even the last thread to finish had nothing to do, the team waited for a detached task's event. */
    const IntervalReport *finisher = interval->last_finisher;
    const int64_t for_event =
        interval->has_detached_tasks ? interval->release - finisher->arrival - finisher->nested_in_barrier : 0;
    const Progress own = progress_of(interval, report), *last = &interval->of_last_arriver;
    charge_wait(times, for_event, report == interval->last_arriver ? last : &own, last, &interval->of_last_finisher,
                &interval->blame);
}

static Times times_of(Interval *interval, const IntervalReport *report)
{
    const int64_t begin = within(interval, report->begin), arrival = most(begin, within(interval, report->arrival));
    int64_t own = most(0, arrival - begin - report->nested);
    Times times = {.of[METRIC_duration] = interval->release - begin};
    times.of[METRIC_probe] = take(&own, report->own_probe + clock_cost);
    times.of[METRIC_io] = take(&own, report->own_io);
    times.of[METRIC_no_cpu] = take(&own, report->own_no_cpu);
    times.of[METRIC_work] = own;
    times.of[METRIC_region_wait] = most(0, interval->release - arrival - report->nested_in_barrier);
    if (times.of[METRIC_region_wait])
        pass_on_wait(interval, report, &times);
    return times;
}

/* Where threads arrive nearly together, taking a sample may itself have made one the last. */
static ArrivalOrder arrival_of(const Interval *interval, const IntervalReport *report)
{
    enum { LONGEST_SAMPLE = 100 * MICROSECOND };
    if (interval->last_arriver->arrival - interval->first_arrival < LONGEST_SAMPLE)
        return ARRIVED_TOGETHER;
    return report == interval->last_arriver ? ARRIVED_LAST : ARRIVED_EARLY;
}

static int64_t weighted(const Interval *interval, int64_t time)
{
    return interval->pool.count
               ? (int64_t)(((__int128)time * interval->weight + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS)
               : time;
}

static void add_to_row(const Interval *interval, Row *row, uint32_t index, const Times *times)
{
    if (row && !interval->pool.count)
        times_add(&row->times[index], times);
    else
        for (Metric metric = 0; row && metric < NR_MEASURED_METRICS; metric++)
            row->times[index].of[metric] += weighted(interval, times->of[metric]);
}

static void charge_causes(const Interval *interval, Row *previous_row, Times *previous)
{
    const IntervalReport *last = interval->last_arriver;
    for (size_t i = 0; i < last->nr_causes; i++) {
        const Cause *cause = &last->causes[i];
        const int64_t induced =
            induced_wait(&interval->blame, &interval->of_last_arriver, kind_of(cause), cause->amount);
        Row *row = induced ? row_find(interval->thread, &cause->row->key) : NULL;
        if (row)
            row->times[0].of[METRIC_induced_wait] += induced;
    }
    if (previous_row)
        previous_row->times[((const char *)last - (const char *)interval->team->reports) / sizeof(IntervalReports)]
            .of[METRIC_induced_wait] += weighted(interval, interval->blame.to_runtime);
    previous->of[METRIC_induced_wait] += interval->blame.to_runtime;
}

static Row *find_rows(Thread *thread, const Member *master, uint32_t width)
{
    Team *team = master->team;
    if (!team->row) {
        team->row = row_find(thread, &(RowKey){team->group.path, team->parent_path, team->group.site, team->caller,
                                               team->size, width, 0, (uint16_t)team->kind, 0, team->scope});
        team->fork_times = (Times){0};
    }
    const Site site = master->role == BARRIER_CLOSING ? team->group.site : master->barrier_site;
    const uint64_t path = path_below(
        path_below(team->group.path + master->barrier_scope, master->last_construct + master->role, ROW_INTERVAL), site,
        ROW_INTERVAL);
    return row_find(thread, &(RowKey){path, team->group.path, site, master->last_construct, team->size, width, 0,
                                      ROW_INTERVAL, (uint16_t)master->role, master->barrier_scope});
}

/* The probe's work at the fork and the runtime's at the join hold up the whole team, and belong to the region. */
static void close_region(const Interval *interval, Row *row, Instance *instance)
{
    Team *team = interval->team;
    const Times join = split_delay(interval, interval->now - interval->release, interval->is_crowded);
    for (uint32_t i = 0; i < team->size; i++) {
        add_to_row(interval, team->row, i, &join);
        times_add(&instance->times, &join);
    }
    times_add(&instance->times, &team->fork_times);
    instance->enclosing = (interval->now - team->forked) * team->size;
    if (team->row)
        team->row->nr_executions++;
    if (row)
        row_keep_one_of(interval->thread, row, instance, interval->pool.count + 1);
}

Row *account_interval(Thread *thread, const Member *master, uint32_t width, Pool pool, int64_t now)
{
    Team *team = master->team;
    const bool is_first = master->ordinal == team->first_ordinal;
    Interval interval = {.thread = thread,
                         .team = team,
                         .ordinal = master->ordinal,
                         .pool = pool,
                         .start = team->released,
                         .now = now,
                         .first_arrival = now};
    survey(&interval);
    if (!interval.last_arriver || !interval.last_finisher)
        return NULL;
    interval.has_detached_tasks = atomic_load_explicit(&team->has_detached_tasks, memory_order_relaxed);
    interval.release =
        most(interval.start, interval.has_detached_tasks ? now : least(interval.last_finisher->finish, now));

    interval.of_last_arriver = progress_of(&interval, interval.last_arriver);
    interval.of_last_finisher = progress_of(&interval, interval.last_finisher);
    const int64_t length =
        (master->role == BARRIER_CLOSING ? now : interval.release) - (is_first ? team->forked : interval.start);
    interval.weight = (1 << WEIGHT_BITS) + scaled(pool.time, 1 << WEIGHT_BITS, most(length, 1));

    Row *row = find_rows(thread, master, width), *previous_row = is_first ? team->row : team->previous_row;
    if (row)
        observe_event(thread, EVENT_INTERVAL, now, team->serial, row->key.path, master->ordinal - team->first_ordinal);
    Times *previous = is_first ? &team->fork_times : &team->previous.times;
    const int64_t forking = is_first ? interval.start - team->forked : 0;
    Instance instance = {.start = is_first ? team->forked : interval.start};
    for (uint32_t i = 0; i < team->size; i++) {
        IntervalReport *report = report_of(&interval, i);
        if (!report)
            continue;
        Times delay = delay_of(&interval, report);
        const Times times = times_of(&interval, report);
        delay.of[METRIC_probe] += forking;
        delay.of[METRIC_duration] += forking;
        add_to_row(&interval, previous_row, i, &delay);
        times_add(previous, &delay);
        add_to_row(&interval, row, i, &times);
        if (report->pending.count)
            figures_flush(thread, &report->pending, row, i, arrival_of(&interval, report));
        times_add(&instance.times, &times);
        instance.times.of[METRIC_work] += report->construct_work;
        instance.times.of[METRIC_region_ctrl] += report->construct_ctrl;
        instance.times.of[METRIC_chunk_ctrl] += report->construct_ctrl;
        if (team->row)
            team->row->times[i].of[METRIC_duration] +=
                weighted(&interval, times.of[METRIC_duration] + (is_first ? 0 : delay.of[METRIC_duration]));
        if (row)
            row->nr_tasks += report->nr_tasks;
    }
    charge_causes(&interval, previous_row, previous);
    if (row)
        observe_charge(thread, master->role == BARRIER_CLOSING ? CHARGE_AT_JOIN : CHARGE_HERE, row->key.path,
                       weighted(&interval, TIME_IN_SYNC(&instance.times) - instance.times.of[METRIC_no_cpu_wait] +
                                               (now - interval.release) * team->size));

    if (team->previous_goes_on) {
        instance.start = team->previous.start;
        times_add(&instance.times, &team->previous.times);
    } else if (team->previous_count && previous_row) {
        row_keep_one_of(thread, previous_row, &team->previous, team->previous_count);
    }
    if (row && master->role != BARRIER_INTERNAL)
        row->nr_executions++;
    if (master->role == BARRIER_CLOSING) {
        close_region(&interval, row, &instance);
    } else {
        team->previous = instance;
        team->previous_count = pool.count + 1;
        team->previous_latency = now - interval.release;
        team->previous_row = row;
        team->previous_goes_on = master->role == BARRIER_INTERNAL;
    }
    if (atomic_load_explicit(&team->group.was_crowded, memory_order_relaxed) != interval.is_crowded)
        atomic_store_explicit(&team->group.was_crowded, interval.is_crowded, memory_order_relaxed);
    if (atomic_load_explicit(&team->task_ordinal, memory_order_relaxed) >= master->ordinal)
        team->longest_chains[master->ordinal % 2] = 0;
    team->released = interval.release;
    team->ordinal = ordinal_after(master);
    return row;
}
