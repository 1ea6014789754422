/*
 * Samples where each thread's CPU time goes. The kernel fills a ring, and the thread empties it when it next passes
 * from one construct to another, so no signal is needed. A second, slow ring takes over where that is seconds away.
 */
#include <unistd.h>

#include "collector/probe/core/figures.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/sites.h"
#include "collector/probe/observers/samples/stacks.h"
#include "collector/probe/observers/samples/timer.h"

enum {
    RING_SIZE = 64 * 1024,
    SLOW_PERIOD = 499 * MILLISECOND,
    SAMPLE_SIZE = 16,
    BRIEF_INTERVAL = 125 * MICROSECOND,
    FIRST_PATIENCE = 16 * MILLISECOND,
    PERIOD_AMONG_BRIEF = 10 * SAMPLE_PERIOD,
};

/*
 * In a virtual machine a sample takes 25 to 50 µs, and among brief intervals the whole team waits for each. So sampling
 * is sparse while those last, and thins out for good as a thread gathers samples.
 */
typedef struct {
    int64_t period;
    int64_t sampled, among_brief; /* CPU time: in all, and since the last long interval */
    int64_t patience;             /* how much of the latter it takes */
    uint64_t nr_intervals;        /* at the last sample */
} Pace;

typedef struct {
    PerfRing *ring, *slow_ring;
    Pace pace;
    bool has_started, has_timer;
} Rings;

static PER_THREAD Rings own;
static _Atomic int64_t starting_cost;
static bool has_runtime;

/* A program that keeps making threads gets as many of them sampled as 0.3% of its time pays for. */
static bool can_afford_another_thread(int64_t now)
{
    const int64_t allowance = (4 + sysconf(_SC_NPROCESSORS_CONF)) * MILLISECOND;
    return starting_cost < allowance || starting_cost < allowance + (now - process_first_reading().at) * 3 / 1000;
}

static void start_on_thread(void)
{
    const Sampling sampling = process_settings()->sampling;
    const int64_t start = clock_now();
    own.has_started = true;
    own.pace = (Pace){.period = SAMPLE_PERIOD, .patience = FIRST_PATIENCE};
    if (starting_cost > 4 * MILLISECOND && !can_afford_another_thread(start))
        return;
    if (sampling == SAMPLING_TIMER)
        own.has_timer = (own.ring = timer_start()) != NULL;
    else if ((own.ring = perf_ring_open(PERF_COUNT_SW_CPU_CLOCK, SAMPLE_PERIOD, PERF_SAMPLE_IP, RING_SIZE)))
        own.slow_ring = perf_ring_open(PERF_COUNT_SW_CPU_CLOCK, SLOW_PERIOD, PERF_SAMPLE_IP, RING_SIZE);
#ifndef LINKED_IN /* there the launcher cannot tell the runtime's frames from the program's */
    if (own.ring)
        stacks_start(!own.has_timer);
#endif
    starting_cost += clock_now() - start;
}

static void stop_on_thread(void)
{
    const Rings last = own;
    own = (Rings){.has_started = true};
    if (last.has_timer)
        timer_stop();
    stacks_stop();
    perf_ring_close(last.ring);
    perf_ring_close(last.slow_ring);
}

/* The child has no rings. That of a shell is about to exec, but that of an OpenMP program may compute. */
static void renew_rings(void)
{
    timers_after_fork();
    stacks_after_fork();
    own = (Rings){0};
    if (has_runtime)
        start_on_thread();
}

static void add(Figures *figures, int64_t time)
{
    if (figures)
        figures->values[0] += time;
}

/* In a static executable, the linker marks the probe's own code. */
extern const char probe_start[] __asm__("__start_aslcheck_probe") __attribute__((weak, visibility("hidden")));
extern const char probe_stop[] __asm__("__stop_aslcheck_probe") __attribute__((weak, visibility("hidden")));

static void note_sample(Thread *thread, uint64_t address, int64_t time)
{
    const char *code = (const char *)address; // NOLINT(performance-no-int-to-ptr): the kernel gives a number
    const Module *module = module_at(code);
    if (is_probe_or_runtime(module) || (address >= (uintptr_t)probe_start && address < (uintptr_t)probe_stop))
        return;
    /* One byte further, it is looked up like a return address. */
    const Site site = module ? (site_of_entry(thread, code) & ~SITE_IS_ENTRY) + 1 : 0;
    add(figures_for(thread, (Subject){FIGURES_SAMPLES, {site}}), time);
    if (thread->strand && thread->strand->team_size == 1)
        return;
    add(figures_for_interval(thread, (Subject){FIGURES_LATENESS, {site}}), time);
    for (const HeldLock *held = thread->locks.held; held < thread->locks.held + thread->locks.nr_held; held++)
        add(figures_for_path(thread, held->row->key.path, 0, (Subject){FIGURES_HOLDING, {site}}), time);
}

/* Gives how many samples there were. */
static int64_t collect(Thread *thread, PerfRing *ring, int64_t period, int64_t nr_ignored)
{
    int64_t count = 0;
    for (uint64_t address = 0; ring && perf_ring_next(ring, &address, 1);)
        if (count++ >= nr_ignored)
            note_sample(thread, address, period);
    return count;
}

static bool was_full(const PerfRing *ring, int64_t count)
{
    return !ring || (uint64_t)(count + 4) * SAMPLE_SIZE >= ring->data_size;
}

/* A longer period begins once it is a 125th of the time so far, or under --deep a tenth of that. */
static int64_t period_after(int64_t sampled)
{
    const int64_t dense_time = (int64_t)(process_settings()->samples_densely ? 5000 : 500) * MILLISECOND;
    return (int64_t)SAMPLE_PERIOD * (sampled < dense_time ? 1 : sampled < dense_time * 5 / 2 ? 2 : 5);
}

static int64_t next_period(Pace *pace, const Thread *thread, int64_t nr_samples)
{
    const bool is_brief = nr_samples == 1 && !process_settings()->samples_densely &&
                          (int64_t)(thread->nr_intervals - pace->nr_intervals) * BRIEF_INTERVAL >= pace->period;
    pace->nr_intervals = thread->nr_intervals;
    pace->sampled += nr_samples * pace->period;
    /* A long interval was sampled sparsely, which the next should not be. */
    if (!is_brief && pace->among_brief >= pace->patience)
        pace->patience = 2 * pace->among_brief + pace->period * nr_samples;
    pace->among_brief = is_brief ? pace->among_brief + pace->period : 0;
    return pace->among_brief >= pace->patience ? PERIOD_AMONG_BRIEF : period_after(pace->sampled);
}

/* The program may close any descriptor, so none is kept through which the ring's period could be changed. */
static void keep_pace(Thread *thread, int64_t nr_samples)
{
    const int64_t period = next_period(&own.pace, thread, nr_samples);
    PerfRing *ring = period != own.pace.period
                         ? perf_ring_open(PERF_COUNT_SW_CPU_CLOCK, (uint64_t)period, PERF_SAMPLE_IP, RING_SIZE)
                         : NULL;
    if (!ring)
        return;
    perf_ring_close(own.ring);
    own.ring = ring;
    own.pace.period = period;
    stacks_set_period(period);
    _Atomic uint32_t *longest = &thread->process->longest_sample_period;
    for (uint32_t known = *longest;
         known < period && !atomic_compare_exchange_weak(longest, &known, (uint32_t)period);) {
    }
}

static void collect_samples(Thread *thread, Moment moment)
{
    if (!own.has_started)
        start_on_thread();
    if (!own.ring)
        return;
    process_flag(thread->process, PROCESS_IS_SAMPLED);
    const bool has_worked = moment == MOMENT_WORKED;
    const int64_t count = collect(thread, own.ring, own.pace.period, has_worked ? 0 : INT64_MAX);
    const bool has_overflowed = has_worked && was_full(own.ring, count);
    const int64_t slow_count =
        collect(thread, own.slow_ring, SLOW_PERIOD, has_overflowed ? count * own.pace.period / SLOW_PERIOD : INT64_MAX);
    if (has_overflowed && was_full(own.slow_ring, slow_count))
        process_flag(thread->process, PROCESS_LOST_SAMPLES);
    if (count && !own.has_timer)
        keep_pace(thread, count);
    news_watch((const volatile uint64_t *)&own.ring->data_head, own.ring->data_tail);
    stacks_pass_moment(thread, moment);
}

static bool is_wanted(const ProbeSettings *settings)
{
    return settings->sampling != SAMPLING_OFF;
}

/* Any other thread or process is sampled from its first moment. */
static void start_early(Startup startup)
{
    has_runtime = startup.has_runtime;
    if (!own.has_started && (startup.is_command || startup.has_runtime))
        start_on_thread();
}

const Observer sample_observer = {is_wanted,
                                  .start = start_early,
                                  .on_moment = collect_samples,
                                  .on_charge = stacks_charge,
                                  .after_unload = stacks_after_unload,
                                  .end_thread = stop_on_thread,
                                  .after_fork = renew_rings};
