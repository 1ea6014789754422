#include "collector/probe/simulation/modelled_clock.h"

#include <errno.h>
#include <sys/resource.h>

/* In so short a time a thread cannot have lost its CPU and got it back, which saves asking the kernel. */
enum { SURELY_RUNNING = 4 * MICROSECOND, SHORTEST_SLEEP = 50 * MICROSECOND };

static PER_THREAD struct {
    int64_t now, true_time, cpu_time;
    int64_t counted; /* in team_cpu_time */
    long nr_sleeps;
} own;

static uint64_t true_scale;
static int64_t reading_cost;
static _Atomic int64_t team_cpu_time;

static int64_t true_now(void)
{
    return CPU_HAS_COUNTER && true_scale ? cpu_counter(true_scale) : read_clock(CLOCK_MONOTONIC);
}

static bool has_slept(void)
{
    struct rusage usage = {0};
    const long before = own.nr_sleeps;
    own.nr_sleeps = getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : before;
    return own.nr_sleeps != before;
}

static int64_t read_modelled_clock(void)
{
    Thread *thread = this_thread;
    const FrameKind top = thread && thread->strand && thread->top ? thread->top->kind : FRAME_BASE;
    const int64_t elapsed = true_now() - own.true_time;
    int64_t passed = most(elapsed, 0);
    if (elapsed < SURELY_RUNNING) {
        own.cpu_time += elapsed;
        own.true_time += elapsed;
    } else {
        const int saved = errno;
        const int64_t cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
        const int64_t used = least(most(0, cpu_time - own.cpu_time - reading_cost), elapsed);
        const bool is_serial = !thread || !thread->depth;
        passed = top == FRAME_WAIT || (is_serial && elapsed - used > SHORTEST_SLEEP && has_slept()) ? elapsed : used;
        if (is_first_thread || (thread && thread->nr_strands)) {
            team_cpu_time += cpu_time - own.counted;
            own.counted = cpu_time;
        }
        own.cpu_time = cpu_time;
        own.true_time = true_now();
        errno = saved;
    }
    if (top == FRAME_BARRIER || top == FRAME_TASK_WAIT || top == FRAME_CREATION || (thread && thread->is_in_runtime))
        passed = 0;
    if (thread)
        thread->is_in_runtime = false;
    return own.now += passed;
}

void modelled_clock_start(void)
{
    enum { NR_TRIES = 16 };
    reading_cost = INT64_MAX;
    for (int i = 0; i < NR_TRIES; i++) {
        const int64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
        own.cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
        reading_cost = least(reading_cost, own.cpu_time - before);
    }
    has_slept();
    true_scale = clock_scale;
    own.now = own.true_time = true_now();
    modelled_clock = read_modelled_clock;
    clock_scale = 0;
}

void modelled_clock_advance(int64_t time)
{
    own.now += time;
}

void modelled_clock_skip(Thread *thread)
{
    thread->is_in_runtime = true;
    clock_now();
}

void modelled_clock_set(Thread *thread, int64_t now)
{
    modelled_clock_skip(thread);
    own.now = now;
    thread->cpu.last.at = thread->cpu.last.cpu_time = now - 1;
}

void modelled_clock_resume(Thread *thread)
{
    const int saved = errno;
    has_slept();
    errno = saved;
    modelled_clock_skip(thread);
}

int64_t unmodelled_cpu_time(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) - team_cpu_time;
}
