/* The time outside teams. Forks, joins, scopes, pauses and MPI calls cut it into parts. */
#include "collector/probe/core/serial.h"

#include "collector/probe/core/figures.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/rows.h"

int64_t serial_flush(Thread *thread, int64_t now)
{
    ProcessRecord *process = thread->process;
    if (is_paused)
        return process->paused_since;
    const int64_t start = atomic_load_explicit(&process->serial_since, memory_order_relaxed);
    const int64_t observing = observe(thread, MOMENT_WORKED);
    const OffCpu off = cpu_check(thread, now + observing);
    now = most(now + observing, thread->cpu.last.at);
    atomic_store_explicit(&process->serial_since, now, memory_order_relaxed);
    int64_t rest = most(0, now - start);
    Scope *scope = active_scope(thread);
    Times of_scope, *times = &thread->serial.unscoped.times;
    if (scope)
        *(times = &of_scope) = (Times){0};
    else
        times->of[METRIC_duration] += rest;
    times->of[METRIC_probe] += take(&rest, thread->serial.probe + observing + off.cost + clock_cost + bookkeeping_cost);
    const int64_t io = take(&rest, thread->serial.io);
    times->of[METRIC_io] += io;
    /* Another thread's time off the CPU says nothing about the serial code. */
    if (thread->serial.is_own) {
        times->of[METRIC_no_cpu] += take(&rest, off.no_cpu);
        const int64_t asleep = take(&rest, off.blocked - io);
        times->of[METRIC_sleeping] += asleep;
        times->of[METRIC_blocked] += asleep;
    }
    times->of[METRIC_work] += rest;
    thread->serial.probe = thread->serial.io = 0;
    if (scope) {
        times_add(&scope->row->times[0], times);
        times_add(&scope->times, times);
        scope->nested += times->of[METRIC_probe];
    }
    return now;
}

static Row *row_before(Thread *thread, Site next_region)
{
    const Site previous = atomic_load_explicit(&thread->process->last_region, memory_order_relaxed);
    return row_find(thread, &(RowKey){path_below(previous, next_region, ROW_SERIAL), 0, next_region, previous, 1, 1, 0,
                                      ROW_SERIAL, 0, 0});
}

static void end_serial_code(Thread *thread, Site next_region, int64_t now)
{
    now = serial_flush(thread, now);
    Instance *instance = &thread->serial.unscoped;
    if (!instance->times.of[METRIC_duration])
        return;
    instance->start = now - instance->times.of[METRIC_duration];
    Row *row = row_before(thread, next_region);
    figures_flush(thread, &thread->serial.pending, row, 0, ARRIVED_TOGETHER);
    observers_pass_charge(thread, &(Charge){CHARGE_SERIAL_CODE, row ? row->key.path : 0, 0});
    if (row) {
        row->nr_executions++;
        times_add(&row->times[0], &instance->times);
        row_keep_instance(thread, row, instance);
    }
    instance->times = (Times){0};
    thread->process->open_serial_time = 0;
}

Row *serial_end(Thread *thread, Site next_region, bool may_be_gap, int64_t now)
{
    Row *gap = may_be_gap && is_mere_gap(thread, now) && is_quiet(thread, now) ? row_before(thread, next_region) : NULL;
    if (gap && gap->reservoir.count[KEPT_BY_CHANCE]) {
        gap_end(thread, gap, now);
        return gap;
    }
    end_serial_code(thread, next_region, now);
    return NULL;
}

static bool is_in_serial_code(const Thread *thread)
{
    return !thread->strand && !thread->nr_unrecorded && !atomic_load(&thread->process->nr_open_teams);
}

_Atomic int64_t window_change;
static bool is_window_closed, is_paused_by_program;

static void resume(Thread *thread)
{
    ProcessRecord *process = thread->process;
    observe(thread, MOMENT_WAITED);
    thread->cpu.last = cpu_read();
    thread->serial.probe = 0;
    const int64_t length = thread->cpu.last.at - process->paused_since;
    for (size_t i = 0; i < thread->nr_scopes; i++)
        thread->scopes[i].start += length;
    process->paused_time += length;
    process->paused_since = 0;
    atomic_store(&process->serial_since, thread->cpu.last.at);
    is_paused = false;
}

static void pause_or_resume(Thread *thread)
{
    if (is_paused && !is_window_closed && !is_paused_by_program) {
        resume(thread);
    } else if (!is_paused && (is_window_closed || is_paused_by_program)) {
        thread->process->paused_since = serial_flush(thread, clock_now());
        is_paused = true;
    }
}

void serial_set_paused(Thread *thread, bool is_wanted)
{
    if (is_wanted == is_paused_by_program)
        return;
    if (!is_in_serial_code(thread)) {
        process_flag(thread->process, PROCESS_PAUSED_IN_TEAM);
        return;
    }
    is_paused_by_program = is_wanted;
    pause_or_resume(thread);
}

void window_start(void)
{
    const ProbeSettings *settings = process_settings();
    is_window_closed = settings->delay && !this_thread; /* another library's constructor may have used OpenMP */
    const int64_t length = is_window_closed ? settings->delay : settings->duration;
    window_change = length ? process_first_reading().at + length : 0;
    if (is_window_closed)
        is_paused = true;
}

void window_follow(Thread *thread)
{
    int64_t due = window_change;
    const int64_t now = clock_now(), duration = process_settings()->duration;
    if (!due || now < due || !is_in_serial_code(thread) ||
        !atomic_compare_exchange_strong(&window_change, &due, is_window_closed && duration ? now + duration : 0))
        return;
    is_window_closed = !is_window_closed;
    pause_or_resume(thread);
}
