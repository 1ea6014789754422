/*
 * Finds the time in which a thread did not run: the clock went on and its CPU time did not. If it never gave up the
 * CPU by choice in that span, the CPU was taken from it; if it did both, the kernel is asked. A reading takes two
 * system calls, so there is about one a millisecond; any longer absence makes a reading due, and so is charged to the
 * construct in which it fell.
 */
#include "collector/probe/core/off_cpu.h"

#include "collector/probe/core/kernel_use.h"

enum {
    SHORTEST_SLEEP = 5 * MICROSECOND,
    SHORTEST_ABSENCE = 20 * MICROSECOND,
    SHORTEST_IN_DOUBT = 2 * MILLISECOND,
    LONGEST_OUSTING = 50 * MILLISECOND,
};

/* How much of an absence the thread was ready to run for. */
static int64_t time_without_cpu(Thread *thread, CpuReading before, int64_t absence)
{
    const CpuReading after = thread->cpu.last;
    const long slept = after.voluntary - before.voluntary, ousted = after.involuntary - before.involuntary;
    const int64_t delay = slept && ousted && absence > SHORTEST_IN_DOUBT ? read_run_delay() : -1;
    const bool is_crowded =
        thread->strand && atomic_load_explicit(&thread->strand->group->was_crowded, memory_order_relaxed);
    int64_t time = absence;
    if (delay >= 0) /* it also has the delays after wake-ups since the last look */
        time = least(most(delay - thread->cpu.known_delay, 0), ousted * LONGEST_OUSTING);
    else if (slept) /* the others' fair turns on the CPU */
        time = is_crowded && ousted >= slept ? thread->strand->width * (after.cpu_time - before.cpu_time + MILLISECOND)
                                             : 0;
    time = least(time, absence);
    thread->cpu.known_delay = delay >= 0 ? delay : thread->cpu.known_delay + time;
    return time;
}

static void judge_calm(Thread *thread, CpuReading before, int64_t absence)
{
    enum { BRIEF_INTERVAL = 50 * MICROSECOND, MOST_FAULTS = 8, LONGEST_ABSENCE = 500 * MICROSECOND };
    CpuHistory *cpu = &thread->cpu;
    const int64_t span = cpu->last.at - before.at, nr_intervals = (int64_t)(thread->nr_intervals - cpu->nr_intervals);
    const bool is_calm = span < nr_intervals * BRIEF_INTERVAL + LONGEST_ABSENCE && absence < LONGEST_ABSENCE &&
                         cpu->last.voluntary == before.voluntary &&
                         cpu->last.nr_faults - before.nr_faults <= MOST_FAULTS;
    cpu->calm_time = is_calm ? cpu->calm_time + least(span, nr_intervals * BRIEF_INTERVAL) : 0;
    cpu->nr_intervals = thread->nr_intervals;
}

/* Takes a new reading, and divides the time since the last in which the thread did not run. */
static OffCpu renew(Thread *thread, int64_t now)
{
    const CpuReading before = thread->cpu.last;
    thread->cpu.last = cpu_read();
    if (thread->record)
        thread->record->last_seen = thread->cpu.last.at;
    OffCpu off = {.cost = thread->cpu.last.at - now};
    const int64_t absence = (thread->cpu.last.at - before.at) - (thread->cpu.last.cpu_time - before.cpu_time);
    judge_calm(thread, before, absence);
    if (absence >= SHORTEST_ABSENCE) {
        off.no_cpu = time_without_cpu(thread, before, absence);
        off.blocked = absence - off.no_cpu;
    }
    return off;
}

OffCpu cpu_check(Thread *thread, int64_t now)
{
    if (!is_reading_due(thread, now))
        return (OffCpu){0};
    thread->cpu.works_long = true;
    const CpuReading before = thread->cpu.last;
    OffCpu off = renew(thread, now);
    kernel_use_add(thread, before, thread->cpu.last, thread->strand ? off.blocked : 0, 0);
    /* Asking for the CPU time can end a time slice, so the reading itself may have been away for long. */
    if (off.cost > SHORTEST_ABSENCE)
        off.cost = most(off.cost - off.no_cpu - off.blocked, 0);
    return off;
}

int64_t cpu_restart(Thread *thread, int64_t wait_start, int64_t now)
{
    /* One sleep would leave the next reading unclear, which matters where intervals of work are long. */
    const bool may_have_slept = thread->cpu.works_long && now - wait_start > SHORTEST_SLEEP;
    thread->cpu.works_long = false;
    if (!is_reading_due(thread, now) && !may_have_slept)
        return 0;
    const CpuReading before = thread->cpu.last;
    const int64_t cost = renew(thread, now).cost;
    kernel_use_skip(thread, before, thread->cpu.last);
    return cost;
}
