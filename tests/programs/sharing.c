/* Threads that count: sharing CASE [STEPS]. Prints the sum and the seconds. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 8, PADDING = 16 };

_Alignas(64) long counts[MOST_THREADS * PADDING];
_Alignas(64) long total;
_Alignas(64) double real_total;

static void count_alone(volatile long *slot, long steps)
{
    for (long step = 0; step < steps; step++)
        *slot += step & 1; /* count */
}

static void count(long *slots, long stride, long steps)
{
#pragma omp parallel
    count_alone(&slots[omp_get_thread_num() * stride], steps);
}

/* One thread writes both counters first, with no barrier after that. */
static void hand_over(long steps)
{
    static _Alignas(64) _Atomic int is_ready;
#pragma omp parallel
    {
        if (omp_get_thread_num() == 0) {
            ((volatile long *)counts)[1] = 0;
            is_ready = 1;
        }
        while (!is_ready) {
        }
        count_alone(&counts[omp_get_thread_num()], steps);
    }
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "global";
    const long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 1000000;
    _Alignas(64) long local[MOST_THREADS] = {0};
    long *block = aligned_alloc(64, sizeof local); /* allocation */
    memset(block, 0, sizeof local);
    const double start = omp_get_wtime();
    if (strcmp(name, "atomic") == 0) {
#pragma omp parallel
        for (long step = 0; step < steps; step++) {
#pragma omp atomic
            total += step & 1;
        }
    } else if (strcmp(name, "real") == 0) {
#pragma omp parallel
        for (long step = 0; step < steps; step++) {
#pragma omp atomic
            real_total += 0.5;
        }
        total = (long)real_total;
    } else if (strcmp(name, "handed") == 0) {
        hand_over(steps);
    } else {
        count(strcmp(name, "heap") == 0    ? block
              : strcmp(name, "stack") == 0 ? local
                                           : counts,
              strcmp(name, "padded") == 0 ? PADDING : 1, steps);
    }
    const double seconds = omp_get_wtime() - start;
    for (int i = 0; i < MOST_THREADS * PADDING; i++)
        total += counts[i] + (i < MOST_THREADS ? local[i] + block[i] : 0);
    printf("%ld %f\n", total, seconds);
    free(block);
    return 0;
}
