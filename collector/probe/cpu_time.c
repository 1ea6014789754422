/*
 * Finds the time in which a thread did not run: the clock went on and its CPU time did not. If it never gave up the
 * CPU by choice in that span, the CPU was taken from it. A reading takes two system calls, so there is one a
 * millisecond at most; any longer absence makes a reading due, and so is charged to the construct in which it fell.
 */
#include <errno.h>
#include <sys/resource.h>

#include "collector/probe/probe.h"

enum { SHORTEST_SLEEP = 5 * MICROSECOND, SHORTEST_ABSENCE = 20 * MICROSECOND };

CpuReading cpu_read(void)
{
    const int saved = errno;
    struct rusage usage = {0};
    struct timespec used = {0};
    const bool is_known = getrusage(RUSAGE_THREAD, &usage) == 0 && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0;
    const int64_t now = clock_now();
    errno = saved;
    return (CpuReading){now, is_known ? nanoseconds_of(used) : now, usage.ru_nvcsw, usage.ru_nivcsw};
}

static void renew(Thread *thread)
{
    thread->cpu = cpu_read();
    if (thread->record)
        thread->record->last_seen = thread->cpu.at;
}

OffCpu cpu_check(Thread *thread, int64_t now)
{
    const CpuReading before = thread->cpu;
    if (now - before.at < READING_INTERVAL)
        return (OffCpu){0};
    renew(thread);
    thread->works_long = true;
    const CpuReading after = thread->cpu;
    OffCpu off = {.cost = after.at - now};
    /* Asking for the CPU time can end a time slice, so the reading itself may have been away for long. */
    const int64_t absence = (after.at - before.at) - (after.cpu_time - before.cpu_time);
    if (absence < SHORTEST_ABSENCE)
        return off;
    if (off.cost > SHORTEST_ABSENCE)
        off.cost = most(off.cost - absence, 0);
    const long slept = after.voluntary - before.voluntary, ousted = after.involuntary - before.involuntary;
    const bool is_crowded =
        thread->member && atomic_load_explicit(&thread->member->team->was_crowded, memory_order_relaxed);
    /* A thread that has also slept was kept from the CPU for no longer than the others' fair turns on it. */
    const int64_t turns =
        is_crowded && ousted >= slept ? thread->member->width * (after.cpu_time - before.cpu_time + MILLISECOND) : 0;
    off.no_cpu = slept == 0 ? absence : least(absence, turns);
    off.blocked = absence - off.no_cpu;
    return off;
}

int64_t cpu_restart(Thread *thread, int64_t wait_start, int64_t now)
{
    /* One sleep would leave the next reading unclear, which matters where stretches of work are long. */
    const bool may_have_slept = thread->works_long && now - wait_start > SHORTEST_SLEEP;
    thread->works_long = false;
    if (now - thread->cpu.at < READING_INTERVAL && !may_have_slept)
        return 0;
    renew(thread);
    return thread->cpu.at - now;
}
