#include "collector/launch/unevenness.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>

#include "collector/tables/layout.h"

enum { MOST_TRIED_CPUS = 16, MOST_ROUNDS = 32, STEPS = 160000, ROUND_LENGTH = 250 * 1000 };

typedef struct {
    pthread_t thread;
    int nr_rounds;
    double lengths[MOST_ROUNDS];
} CpuTrial;

/* Independent chains keep a core's units busy, which is what a neighbour on that core takes away. Time without a CPU
 * is a bucket of its own, and is left out. */
static void *do_rounds(void *argument)
{
    CpuTrial *trial = argument;
    for (int round = 0; round < trial->nr_rounds; round++) {
        const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
        uint64_t a = 1, b = 2, c = 3, d = 4;
        for (int step = 0; step < STEPS; step++) {
            a += a >> 3, b ^= b << 5, c += c >> 7, d ^= d << 9;
            __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d)); /* or the compiler drops the loop */
        }
        trial->lengths[round] = (double)(read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
    }
    return NULL;
}

static bool start_on(CpuTrial *trial, size_t cpu)
{
    uint64_t mask[CPU_MASK_WORDS] = {0};
    CPU_SET_S(cpu, sizeof mask, (cpu_set_t *)mask);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    const bool has_started = pthread_attr_setaffinity_np(&attributes, sizeof mask, (cpu_set_t *)mask) == 0 &&
                             pthread_create(&trial->thread, &attributes, do_rounds, trial) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

static double time_alone(size_t cpu, int nr_rounds)
{
    CpuTrial trial = {.nr_rounds = nr_rounds};
    if (!start_on(&trial, cpu))
        return 0;
    pthread_join(trial.thread, NULL);
    double time = 0;
    for (int round = 0; round < nr_rounds; round++)
        time += trial.lengths[round];
    return time;
}

Unevenness measure_unevenness(int64_t run_length, bool with_slowdown)
{
    uint64_t allowed[CPU_MASK_WORDS] = {0};
    sched_getaffinity(0, sizeof allowed, (cpu_set_t *)allowed);
    const int nr_cpus = CPU_COUNT_S(sizeof allowed, (cpu_set_t *)allowed), stride = (nr_cpus - 1) / MOST_TRIED_CPUS + 1;
    const int nr_rounds =
        with_slowdown ? MOST_ROUNDS : (int)least(most(run_length / 600 / ROUND_LENGTH, 4), MOST_ROUNDS);
    CpuTrial trials[MOST_TRIED_CPUS];
    int count = 0, seen = 0;
    double alone = 0;
    for (size_t cpu = 0; nr_cpus > 1 && cpu < 8 * sizeof allowed && count < MOST_TRIED_CPUS; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof allowed, (cpu_set_t *)allowed) || seen++ % stride)
            continue;
        if (with_slowdown && seen == 1)
            alone = time_alone(cpu, nr_rounds);
        trials[count].nr_rounds = nr_rounds;
        count += start_on(&trials[count], cpu);
    }
    for (int i = 0; i < count; i++)
        pthread_join(trials[i].thread, NULL);
    double slowest = 0, mean = 0;
    for (int round = 0; round < nr_rounds; round++) {
        double longest = 0;
        for (int i = 0; i < count; i++) {
            longest = fmax(longest, trials[i].lengths[round]);
            mean += trials[i].lengths[round] / count;
        }
        slowest += longest;
    }
    return count > 1 && slowest > 0 ? (Unevenness){1 - mean / slowest, alone > 0 ? mean / alone : 0} : (Unevenness){0};
}
