/* Shapes whose time with a CPU for each thread follows from arithmetic. Each prints that time, in seconds. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double unit = 1e-3;

static double cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* By CPU time, so that it holds with more threads than CPUs. */
static void work(double units)
{
    for (const double end = cpu_time() + unit * units; cpu_time() < end;)
        for (volatile int i = 0; i < 1000; i = i + 1)
            continue;
}

static double triangular(int team)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 2 * team; i++)
        work(2.0 * (i + 1) / team);
    return 2.0 * (4 * team - 1) / team;
}

static double serial_part(int team)
{
    work(5);
    usleep((useconds_t)(5e6 * unit));
#pragma omp parallel for
    for (int i = 0; i < team; i++)
        work(2);
    return 12;
}

static double few_iterations(int team)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < team + 1; i++) {
        work(3);
        sum += 3;
    }
    return 2 * sum / (team + 1);
}

static double dynamic(int team)
{
#pragma omp parallel for schedule(monotonic : dynamic)
    for (int i = 0; i < 4 * team - 3; i++)
        work(i ? 1 : 4);
    return 4;
}

static double guided(int team)
{
#pragma omp parallel for schedule(guided)
    for (int i = 0; i < 20 * team; i++)
        work(0.2);
    return 4;
}

static double sections(int team)
{
#pragma omp parallel sections
    {
#pragma omp section
        work(0.2);
#pragma omp section
        work(6);
#pragma omp section
        work(5);
    }
    return team > 1 ? 6 : 11.2;
}

static double singles(int team)
{
#pragma omp parallel
    for (int i = 0; i < team; i++) {
#pragma omp single nowait
        work(2);
    }
    return 2;
}

static double busy_lock(int team)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 3 * team; i++) {
        work(1);
        omp_set_lock(&lock);
        work(0.25);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
    return 1 + 0.75 * team;
}

/* Threads queue for their first turns, and then keep their distance. */
static double mild_critical(int team)
{
#pragma omp parallel
    for (int i = 0; i < 2; i++) {
        work(3);
#pragma omp critical
        work(2.0 / team);
    }
    return 6 + 2.0 * (team + 1) / team;
}

static double ordered_blocks(int team)
{
#pragma omp parallel for ordered schedule(static)
    for (int i = 0; i < 2 * team; i++) {
        work(0.5);
#pragma omp ordered
        work(0.1);
    }
    return 0.5 + 0.7 * team;
}

static double ordered_dynamic(int team)
{
#pragma omp parallel for ordered schedule(dynamic)
    for (int i = 0; i < 2 * team; i++) {
        work(1);
#pragma omp ordered
        work(0.25);
    }
    return 1 + 0.5 * team;
}

static double task_chain(int team)
{
    static int link;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < team + 8; i++) {
        if (i < 8) {
#pragma omp task depend(inout : link)
            work(2);
        } else {
#pragma omp task
            work(1);
        }
    }
    return 16 + link;
}

static double task_steps(int team)
{
#pragma omp parallel
#pragma omp single
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < team + 1; i++) {
#pragma omp task
            work(1);
        }
#pragma omp taskwait
    }
    return 6;
}

static double task_loops(int team)
{
#pragma omp parallel
#pragma omp single
    for (int step = 0; step < 3; step++) {
#pragma omp taskloop grainsize(1)
        for (int i = 0; i < team + 1; i++)
            work(1);
    }
    return 6;
}

static void divide(int leaves)
{
    for (int half = 0; half < 2 && leaves > 1; half++) {
#pragma omp task
        divide(leaves / 2);
    }
#pragma omp taskwait
    work(1);
}

static double task_tree(int team)
{
#pragma omp parallel
#pragma omp single
    divide(team / 2);
    return log2(team);
}

/* The same work for any team, in regions of a millisecond for one thread. */
static double many_regions(int team)
{
    for (int step = 0; step < (int)(unit * 1e6); step++) {
#pragma omp parallel for
        for (int i = 0; i < 256; i++)
            for (volatile int j = 0; j < 5500; j = j + 1)
                continue;
    }
    return 0 * team;
}

#define SHAPE(name) \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(int team);
    } shapes[] = {SHAPE(triangular),    SHAPE(serial_part),    SHAPE(few_iterations),  SHAPE(dynamic),
                  SHAPE(guided),        SHAPE(sections),       SHAPE(singles),         SHAPE(busy_lock),
                  SHAPE(mild_critical), SHAPE(ordered_blocks), SHAPE(ordered_dynamic), SHAPE(task_chain),
                  SHAPE(task_steps),    SHAPE(task_loops),     SHAPE(task_tree),       SHAPE(many_regions)};
    unit = argc > 2 ? 1e-3 * strtod(argv[2], NULL) : unit;
    for (size_t i = 0; argc > 1 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            return printf("%.6f\n", unit * shapes[i].run(omp_get_max_threads())) < 0;
    fputs("usage: planted SHAPE [MILLISECONDS IN A UNIT]\n", stderr);
    return 2;
}
