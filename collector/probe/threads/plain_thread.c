#include "collector/probe/threads/plain_thread.h"

#include <errno.h>
#include <sys/prctl.h>

#include "collector/probe/core/attach.h"
#include "collector/probe/core/figures.h"
#include "collector/probe/core/kernel_use.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/serial.h"

PER_THREAD PlainThread *this_plain_thread;
_Atomic int64_t last_arrival_s_lock_wait;

static StateKey plain_key = {.size = sizeof(PlainThread)};
static PlainThread *_Atomic all_threads;
static _Atomic bool has_census;

Figures *thread_figures(Thread *thread, const Row *row)
{
    return figures_for_path(thread, row->key.path, 0,
                            (Subject){.kind = row->key.kind == ROW_THREAD ? FIGURES_THREAD : FIGURES_WAITS});
}

/* Once it has, the first thread's samples belong to its serial code. */
static bool uses_runtime(const ProcessRecord *process)
{
    return process->nr_ranks || atomic_load_explicit(&process->last_region, memory_order_relaxed) ||
           atomic_load_explicit(&process->nr_open_teams, memory_order_relaxed);
}

/* Spinning in a wait is no work. */
static int64_t cpu_time_for_work(const PlainThread *own, int64_t cpu_time, int64_t allotted)
{
    const int64_t used = most(0, cpu_time - own->reading.cpu_time);
    return own->may_have_spun ? least(used, allotted) : used;
}

/* What a thread lacks of its due is divided between its preemptions and the sleeps in which it was not seen to wait. */
static void read_cpu_time(Thread *thread, PlainThread *own)
{
    enum { KERNEL_TIME_OF_WAIT = 20 * MICROSECOND }; /* with the call that ends another's */
    const CpuReading reading = cpu_read();
    const int64_t used = cpu_time_for_work(own, reading.cpu_time, own->allotted);
    if (!is_paused)
        own->figures->values[THREAD_CPU_TIME] += used;
    const int64_t unseen = reading.voluntary - own->reading.voluntary - own->nr_waits;
    const int64_t asleep =
        unseen > 0 ? most(0, own->allotted - used) / (unseen + reading.involuntary - own->reading.involuntary) * unseen
                   : 0;
    own->figures->values[THREAD_UNSEEN_WAIT] += asleep;
    if (!is_paused && !thread->depth && !(own->is_first && uses_runtime(thread->process)))
        kernel_use_add(thread, own->reading, reading, asleep, own->nr_waits * KERNEL_TIME_OF_WAIT);
    own->reading = reading;
    own->allotted = own->nr_waits = 0;
    own->may_have_spun = false;
}

static PeriodKind add_period(Figures *figures, const Integrals *since, const Integrals *until)
{
    static const Integral integrals[] = {INTEGRAL_CPU,        INTEGRAL_OVERLAP,     INTEGRAL_STAGE_SHARE,
                                         INTEGRAL_STAGE_BUSY, INTEGRAL_ALONE_SHARE, INTEGRAL_ALONE_BUSY};
    for (size_t i = 0; i < sizeof integrals / sizeof *integrals; i++)
        figures->values[THREAD_ALLOTTED + i] += most(0, until->of[integrals[i]] - since->of[integrals[i]]);
    const int64_t half = (until->of[INTEGRAL_CPU] - since->of[INTEGRAL_CPU]) / 2;
    return until->of[INTEGRAL_SOLO] - since->of[INTEGRAL_SOLO] > half       ? PERIOD_SOLO
           : until->of[INTEGRAL_SCARCE] - since->of[INTEGRAL_SCARCE] > half ? PERIOD_LATE
                                                                            : PERIOD_USUAL;
}

/* The serial code's sums start anew whenever a parallel region takes them. */
static int64_t added_since(int64_t *known, int64_t sum)
{
    const int64_t added = sum >= *known ? sum - *known : sum;
    *known = sum;
    return added;
}

/* With more threads than CPUs, a longer time than this was spent waiting for one. */
void plain_thread_observe(Thread *thread, Moment moment)
{
    enum { LONGEST_MOMENT = 200 * MICROSECOND };
    thread->serial.probe += least(observe(thread, moment), LONGEST_MOMENT);
}

static void hand_over_figures(Thread *thread, PlainThread *own, const Row *row)
{
    plain_thread_observe(thread, MOMENT_WORKED);
    if (own->is_first && uses_runtime(thread->process))
        return;
    if (thread->serial.pending.count)
        figures_flush(thread, &thread->serial.pending, row, 0, ARRIVED_TOGETHER);
    observers_pass_charge(thread, &(Charge){CHARGE_SERIAL_CODE, row->key.path, 0});
    own->figures->values[THREAD_IO] += most(0, added_since(&own->known_io, thread->serial.io) - own->aside);
    own->figures->values[THREAD_PROBE] += added_since(&own->known_probe, thread->serial.probe);
    own->aside = 0;
}

/* A thread that locks have made late runs on alone for as long. */
static void pass_on_to_locks(PlainThread *own, const Integrals *until)
{
    const int64_t *before = own->since.of, *after = until->of;
    const int64_t passed_on =
        least(own->lock_wait, most(0, after[INTEGRAL_STAGE_SHARE] - before[INTEGRAL_STAGE_SHARE] +
                                          after[INTEGRAL_ALONE_SHARE] - before[INTEGRAL_ALONE_SHARE]));
    own->figures->values[THREAD_PASSED_ON] += passed_on;
    own->lock_wait -= passed_on;
}

Integrals plain_thread_stop(Thread *thread, Activity activity, int64_t now, bool is_moment)
{
    PlainThread *own = this_plain_thread;
    const Integrals until = census_change(ACTIVITY_RUNNING, activity, now);
    const PeriodKind kind = add_period(own->figures, &own->since, &until);
    pass_on_to_locks(own, &until);
    if (activity == ACTIVITY_QUEUED || activity == ACTIVITY_JOINING)
        own->lock_wait = 0;
    own->allotted += until.of[INTEGRAL_CPU] - own->since.of[INTEGRAL_CPU];
    own->since = until;
    own->activity = activity;
    if (own->allotted >= MILLISECOND || activity == ACTIVITY_NONE)
        read_cpu_time(thread, own);
    own->nr_waits++;
    if (is_moment && !thread->depth)
        hand_over_figures(thread, own, own->rows[kind]);
    if (is_moment && window_change)
        window_follow(thread);
    return until;
}

Integrals plain_thread_go_on(int64_t now)
{
    PlainThread *own = this_plain_thread;
    own->since = census_change(own->activity, ACTIVITY_RUNNING, now);
    own->activity = ACTIVITY_RUNNING;
    own->wait_frame = NULL;
    return own->since;
}

void plain_thread_arrive(PlainThread *own)
{
    atomic_store_explicit(&last_arrival_s_lock_wait, own->lock_wait, memory_order_relaxed);
    own->lock_wait = 0;
}

static void step_aside(bool is_aside)
{
    PlainThread *own = this_plain_thread;
    HOLD(thread, own && (is_aside ? own->activity == ACTIVITY_RUNNING : own->aside_since != 0) ? this_thread : NULL);
    const int64_t now = thread ? clock_now() : 0;
    if (thread && is_aside) {
        plain_thread_stop(thread, ACTIVITY_OUTSIDE, own->aside_since = now, false);
    } else if (thread) {
        own->aside += now - own->aside_since;
        own->aside_since = 0;
        plain_thread_go_on(now);
    }
}

static void note_end(Thread *thread, const PlainThread *own, Row *row, Figures *figures, int64_t now)
{
    Instance life = {own->start, .times.of[METRIC_duration] = now - own->start};
    times_add(&row->times[0], &life.times);
    row_keep_instance(thread, row, &life);
    figures->values[THREAD_LAST_END] = most(figures->values[THREAD_LAST_END], now - thread->process->start);
}

/* A thread that is cancelled leaves its wait without a word. */
static void end_thread(Thread *thread)
{
    PlainThread *own = this_plain_thread;
    if (!own)
        return;
    const int64_t now = clock_now();
    if (own->activity != ACTIVITY_RUNNING)
        plain_thread_go_on(now);
    plain_thread_stop(thread, ACTIVITY_NONE, now, true);
    plain_thread_arrive(own);
    note_end(thread, own, own->rows[PERIOD_USUAL], own->figures, now);
    if (!own->figures->example[0])
        prctl(PR_GET_NAME, own->figures->example);
    if (!own->is_first)
        observe_event(thread, EVENT_LEAVE, now, own->rows[PERIOD_USUAL]->key.path, 0, 0);
    this_plain_thread = NULL;
}

/* The other threads go on meanwhile, so their last periods go to rows of this one's. */
static void end_others(Thread *thread)
{
    enum { THREAD_CLOCK = 6 }; /* the kernel's code for it, below the complement of the thread's id */
    const int64_t now = clock_now();
    const Integrals until = census_change(ACTIVITY_NONE, ACTIVITY_NONE, now);
    for (const PlainThread *other = all_threads; other; other = other->next) {
        Row *row = other->activity != ACTIVITY_NONE ? row_find(thread, &other->rows[PERIOD_USUAL]->key) : NULL;
        Figures *figures = row ? thread_figures(thread, row) : NULL;
        if (!figures)
            continue;
        int64_t allotted = other->allotted;
        if (other->activity == ACTIVITY_RUNNING) {
            add_period(figures, &other->since, &until);
            allotted += until.of[INTEGRAL_CPU] - other->since.of[INTEGRAL_CPU];
        }
        const int64_t cpu_time = is_paused ? 0 : read_clock((clockid_t)(~(unsigned)other->id << 3 | THREAD_CLOCK));
        figures->values[THREAD_CPU_TIME] += cpu_time_for_work(other, cpu_time, allotted);
        note_end(thread, other, row, figures, now);
    }
}

static void end_process(Thread *thread)
{
    end_thread(thread);
    end_others(thread);
}

static void forget_threads(void)
{
    this_plain_thread = NULL;
    all_threads = NULL;
    has_census = false;
    thread_hooks = NULL;
}

static bool take_role(Thread *thread, const Birth *birth)
{
    PlainThread *own = thread_state(thread, &plain_key);
    if (!own)
        return false;
    for (PeriodKind kind = 0; kind < NR_PERIOD_KINDS; kind++) {
        RowKey key = birth->key;
        key.path += 2 * (uint64_t)kind;
        key.role = (uint16_t)kind;
        if (!(own->rows[kind] = row_find(thread, &key)))
            return false;
    }
    if (!(own->figures = thread_figures(thread, own->rows[PERIOD_USUAL])))
        return false;
    if (!own->rows[PERIOD_USUAL]->nr_executions++)
        own->figures->values[THREAD_FIRST_START] = birth->created - thread->process->start;
    own->id = own_thread_id();
    own->is_first = !birth->key.other;
    own->start = own->last_barrier = birth->created;
    own->since = birth->integrals;
    own->reading = own->is_first ? process_first_reading() : (CpuReading){.at = birth->created};
    own->allotted = own->lock_wait = own->nr_waits = own->aside = own->aside_since = own->known_io = own->known_probe =
        0;
    own->wait_frame = NULL;
    own->activity = ACTIVITY_RUNNING;
    for (own->next = own->is_listed ? own->next : all_threads;
         !own->is_listed && !atomic_compare_exchange_weak(&all_threads, &own->next, own);) {
    }
    own->is_listed = true;
    this_plain_thread = own;
    return true;
}

/* Whichever thread starts the first plain one counts as the first thread. */
static void start_census(Thread *creator)
{
    static const ThreadHooks hooks = {step_aside, end_thread, end_process, forget_threads};
    ProcessRecord *process = creator->process;
    census_start(process);
    process_flag(process, PROCESS_HAS_PLAIN_THREADS);
    thread_note_affinity(creator);
    thread_hooks = &hooks;
    const RowKey key = {path_below(0, 0, ROW_THREAD), .team_size = 1, .width = 1, .kind = ROW_THREAD};
    if (!take_role(creator, &(Birth){key, .created = process->start}))
        census_change(ACTIVITY_RUNNING, ACTIVITY_NONE, clock_now());
}

bool plain_thread_announce(Thread *creator, RowKey key, Birth *birth)
{
    if (!atomic_exchange(&has_census, true))
        start_census(creator);
    if (!thread_hooks)
        return false;
    /* The code before a thread's start may be serial, and that after it not. */
    if (this_plain_thread && this_plain_thread->activity == ACTIVITY_RUNNING) {
        const int64_t now = clock_now();
        plain_thread_stop(creator, ACTIVITY_RUNNING, now, true);
        this_plain_thread->nr_waits--;
    }
    const int64_t now = clock_now();
    *birth =
        (Birth){key, now, read_clock(CLOCK_THREAD_CPUTIME_ID), census_change(ACTIVITY_NONE, ACTIVITY_RUNNING, now)};
    return true;
}

void plain_thread_created(Thread *creator, const Birth *birth, bool has_succeeded)
{
    const int64_t now = clock_now(), cost = most(1, read_clock(CLOCK_THREAD_CPUTIME_ID) - birth->creator_s_cpu_time);
    Row *row = has_succeeded ? row_find(creator, &birth->key) : NULL;
    Figures *figures = row ? thread_figures(creator, row) : NULL;
    if (!has_succeeded)
        census_change(ACTIVITY_RUNNING, ACTIVITY_NONE, now);
    if (!figures)
        return;
    observe_place_if_new(creator, row, !figures->values[THREAD_STARTING]);
    figures->values[THREAD_STARTING] += cost;
    observe_charge(creator, CHARGE_HERE, row->key.path, cost);
}

void plain_thread_begin(const Birth *birth)
{
    const int saved = errno;
    const int64_t start = clock_now(), cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    HOLD(thread, thread_attach());
    if (thread && take_role(thread, birth)) {
        thread->serial.io = 0;
        thread->is_plain = !uses_runtime(thread->process);
        observe(thread, MOMENT_WAITED);
        observe_event(thread, EVENT_ENTER, start, birth->key.path, ENTRY_PLAIN, 0);
        thread->serial.probe = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
    } else {
        census_change(ACTIVITY_RUNNING, ACTIVITY_NONE, start);
    }
    errno = saved;
}
