/* Repeats one construct: constructs NAME COUNT. Prints the nanoseconds that each took, by its own clock. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 20000 };

static double cells[CELLS];
static omp_lock_t lock;

static void nothing(void)
{
    __asm__ volatile("");
}

static void sweep(long repeats)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < CELLS; i++)
        for (long repeat = 0; repeat < repeats; repeat++)
            cells[i] = cells[i] * 0.5 + 1 / (1 + cells[i]);
}

/* Only one thread takes locks, so that they are uncontended. */
static void in_team(char name, long count)
{
#pragma omp parallel
    for (long i = 0; i < (name == 'b' || omp_get_thread_num() == 0 ? count : 0); i++) {
        if (name == 'b') {
#pragma omp barrier
        } else if (name == 'c') {
#pragma omp critical
            nothing();
        } else if (name == 'l') {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        } else {
#pragma omp task
            nothing();
        }
    }
}

/* About a microsecond each. */
static void brief_tasks(long count)
{
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < count; i++) {
#pragma omp task
        {
            double value = (double)i;
            for (int step = 0; step < 170; step++)
                value = 1 / (1.5 + value);
            cells[i * 64 % CELLS] = value;
        }
    }
}

static void brief_sweep(void)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < CELLS; i++)
        cells[i] = 1 / (1 + cells[i]);
}

int main(int argc, char **argv)
{
    const char *name = argc > 2 ? argv[1] : "parallel";
    const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    omp_init_lock(&lock);
    const double start = omp_get_wtime();
    if (strcmp(name, "parallel") == 0) {
        for (long i = 0; i < count; i++)
#pragma omp parallel
            nothing();
    } else if (strcmp(name, "microseconds") == 0) {
        for (long i = 0; i < count; i++)
            brief_sweep();
    } else if (strcmp(name, "work") == 0) {
        brief_tasks(count);
    } else if (strcmp(name, "milliseconds") == 0) {
        for (long i = 0; i < count; i++)
            sweep(40);
    } else {
        in_team(name[0], count);
    }
    printf("each %f\n", (omp_get_wtime() - start) * 1e9 / (double)count);
    return 0;
}
