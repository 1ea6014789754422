#include "collector/probe/threads/census.h"

enum { MOST_TRIES = 200 };

static _Alignas(CACHE_LINE_SIZE) struct {
    _Atomic bool is_taken, has_thread_ended; /* the latter: since one was last started */
    _Atomic int32_t counts[NR_ACTIVITIES];
    int32_t nr_cpus, most_busy;
    int64_t last;
    ProcessRecord *process;
    volatile Integrals integrals;
} census;

void census_start(ProcessRecord *process)
{
    uint64_t cpus[CPU_MASK_WORDS] = {0};
    read_affinity(cpus);
    int32_t nr_cpus = 0;
    for (size_t word = 0; word < CPU_MASK_WORDS; word++)
        nr_cpus += __builtin_popcountll(cpus[word]);
    for (Activity activity = 0; activity < NR_ACTIVITIES; activity++)
        census.counts[activity] = activity == ACTIVITY_RUNNING;
    census.nr_cpus = (int32_t)least(nr_cpus, MOST_COUNTED_THREADS);
    census.most_busy = 1;
    census.last = process->start;
    census.process = process;
    census.integrals = (Integrals){0};
    census.is_taken = census.has_thread_ended = false;
}

static void share_idle_cpus(int64_t time, int64_t running, int64_t busy)
{
    const int64_t joining = census.has_thread_ended ? census.counts[ACTIVITY_JOINING] : 0;
    const Integral share = joining > 0                          ? INTEGRAL_JOIN_SHARE
                           : census.counts[ACTIVITY_QUEUED] > 0 ? INTEGRAL_STAGE_SHARE
                                                                : INTEGRAL_ALONE_SHARE;
    const int64_t each = time / (joining > 0 ? joining : running);
    census.integrals.of[share] += each;
    census.integrals.of[share + 1] += each * busy;
}

static void integrate(int64_t time)
{
    const int64_t cpus = most(1, census.nr_cpus), running = most(0, census.counts[ACTIVITY_RUNNING]),
                  held_up = most(0, census.counts[ACTIVITY_HELD_UP]), busy = least(running + held_up, cpus);
    volatile int64_t *integrals = census.integrals.of;
    census.most_busy = (int32_t)most(census.most_busy, busy);
    census.process->time_by_running[least(running, MOST_COUNTED_THREADS)] += time;
    census.process->time_by_busy[busy] += time;
    integrals[INTEGRAL_CPU] += running > cpus ? time / running * cpus : time;
    integrals[INTEGRAL_OVERLAP] += running > 1 ? time : 0;
    integrals[INTEGRAL_SCARCE] += running < census.most_busy ? time : 0;
    integrals[INTEGRAL_SOLO] += running + held_up == 1 ? time : 0;
    if (held_up && running < cpus)
        integrals[INTEGRAL_HELD_UP] += held_up <= cpus - running ? time : time / held_up * (cpus - running);
    if (running && busy < cpus)
        share_idle_cpus(time, running, busy);
}

/* Nobody waits long for the holder, which a signal may have stopped. The next one to get in makes up for the time. */
Integrals census_change(Activity from, Activity to, int64_t now)
{
    bool is_mine = false;
    for (int tries = 0; tries < MOST_TRIES && !is_mine; tries++)
        is_mine = !atomic_load_explicit(&census.is_taken, memory_order_relaxed) &&
                  !atomic_exchange_explicit(&census.is_taken, true, memory_order_acquire);
    int64_t silence = 0;
    if (is_mine && now > census.last) {
        silence =
            census.counts[ACTIVITY_RUNNING] + census.counts[ACTIVITY_HELD_UP] > 0 || is_paused ? 0 : now - census.last;
        if (!is_paused)
            integrate(now - census.last);
        census.last = now;
    }
    census.counts[from]--;
    census.counts[to]++;
    if (from == ACTIVITY_NONE || to == ACTIVITY_NONE)
        census.has_thread_ended = to == ACTIVITY_NONE;
    Integrals integrals = census.integrals;
    integrals.silence = silence;
    if (is_mine)
        atomic_store_explicit(&census.is_taken, false, memory_order_release);
    return integrals;
}
