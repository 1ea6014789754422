/*
 * Programs with one planted bottleneck each: planted NAME [fixed]. The fixed twin does the same work without it, so the
 * difference of the printed times is the true gain. "@ NAME" marks the line that the finding must point at.
 */
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 10 };

static bool fixed;
static int team;

static void spin(double milliseconds)
{
    const double end = omp_get_wtime() + milliseconds / 1000;
    while (omp_get_wtime() < end) {
    }
}

/* One thread has 20 ms more than the others, or the team shares those. */
static double share_of(bool is_slow)
{
    return fixed ? 5 + 20.0 / team : is_slow ? 25 : 5;
}

static void uneven_loop(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static) /* @ uneven_loop */
        for (int i = 0; i < team; i++)
            spin(share_of(i == 0));
    }
}

static void moving_straggler(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static) /* @ moving_straggler */
        for (int i = 0; i < team; i++)
            spin(share_of(i == round % team));
    }
}

static void triangle(void)
{
    omp_set_schedule(fixed ? omp_sched_dynamic : omp_sched_static, fixed ? 2 : 0);
#pragma omp parallel for schedule(runtime) /* @ triangle */
    for (int i = 0; i < 400; i++)
        spin((400 - i) / 200.0);
}

static void rare_stall(void)
{
    for (int round = 0; round < 2000; round++) {
#pragma omp parallel /* @ rare_stall */
        spin(round != 1234 ? 0.1 : fixed ? 200.0 / team : omp_get_thread_num() == 1 ? 200 : 0);
    }
}

static void last_of_three_loops(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
        {
#pragma omp for
            for (int i = 0; i < team; i++)
                spin(3);
#pragma omp for schedule(dynamic)
            for (int i = 0; i < team; i++)
                spin(3);
#pragma omp for /* @ last_of_three_loops */
            for (int i = 0; i < team; i++)
                spin(share_of(i == 1));
        }
    }
}

static void explicit_barrier(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        spin(share_of(omp_get_thread_num() == 1));
#pragma omp barrier /* @ explicit_barrier */
    }
}

static void serial_code(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (const double end = omp_get_wtime() + (fixed ? 0 : 0.02); omp_get_wtime() < end;)
            for (volatile int i = 0; i < 1000; i = i + 1) { /* @ serial_code */
            }
#pragma omp parallel
        spin(fixed ? 5 + 20.0 / team : 5);
    }
}

static void narrow_team(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel if (fixed) /* @ narrow_team */
        spin(20.0 / omp_get_num_threads());
#pragma omp parallel
        spin(5);
    }
}

static void long_critical(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        spin(fixed ? 12 : 2);
#pragma omp critical(table) /* @ long_critical */
        spin(fixed ? 0 : 10);
#pragma omp barrier
    }
}

static void polled_lock(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
        {
            spin(fixed ? 10 : 0);
            while (!omp_test_lock(&lock)) { /* @ polled_lock */
            }
            spin(fixed ? 0 : 10);
            omp_unset_lock(&lock);
        }
    }
    omp_destroy_lock(&lock);
}

static void ordered_block(void)
{
#pragma omp parallel for ordered schedule(dynamic)
    for (int i = 0; i < 24 * team; i++) {
        spin(fixed ? 5 : 0.5);
#pragma omp ordered /* @ ordered_block */
        spin(fixed ? 0 : 4.5);
    }
}

static void long_single(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single /* @ long_single */
        spin(fixed ? 0 : 20);
        spin(fixed ? 5 + 20.0 / team : 5);
    }
}

static void long_master(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp master /* @ long_master */
        spin(fixed ? 0 : 20);
        spin(fixed ? 5 + 20.0 / team : 5);
#pragma omp barrier
    }
}

static void one_section(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
        {
            spin(fixed ? 5 + 20.0 / team : 5);
#pragma omp sections /* @ one_section */
            {
#pragma omp section
                spin(fixed ? 0 : 20);
            }
        }
    }
}

static void few_tasks(void)
{
    const int count = fixed ? 20 * team : team + 1;
#pragma omp parallel
#pragma omp single /* @ few_tasks */
    for (int i = 0; i < count; i++) {
#pragma omp task
        spin(180.0 * (team + 1) / count);
    }
}

static void slow_producer(void)
{
#pragma omp parallel
#pragma omp single /* @ slow_producer */
    for (int i = 0; i < 100; i++) {
        spin(fixed ? 0 : 2.5);
#pragma omp task
        spin(fixed ? 3 : 0.5);
    }
}

static void tiny_regions(void)
{
    static volatile int cells[4096];
    for (int round = 0; round < (fixed ? 1 : 200000); round++) {
#pragma omp parallel /* @ tiny_regions */
        for (int repeat = 0; repeat < (fixed ? 200000 : 1); repeat++)
            cells[omp_get_thread_num() * 32 % 4096] = repeat;
    }
}

static void tiny_chunks(void)
{
#pragma omp parallel for schedule(dynamic, fixed ? 10000 : 1) /* @ tiny_chunks */
    for (int i = 0; i < 2000000; i++)
        for (volatile int k = 0; k < 3; k = k + 1) {
        }
}

static void tiny_tasks(void)
{
    const int batch = fixed ? 5000 : 1;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 1000000; i += batch) {
#pragma omp task /* @ tiny_tasks */
        for (volatile int k = 0; k < 3 * batch; k = k + 1) {
        }
    }
}

static void busy_lock(void)
{
    static volatile long total;
    const int batch = fixed ? 1000 : 1;
#pragma omp parallel
    for (int i = 0; i < 1000000; i += batch) {
        volatile long own = 0;
        for (int k = 0; k < batch; k++)
            own = own + 1;
#pragma omp critical /* @ busy_lock */
        total = total + own;
    }
}

/* libgomp runs a taskloop of more than 64 tasks per thread on one thread. */
static void crowded_taskloop(void)
{
#pragma omp parallel
#pragma omp single /* @ crowded_taskloop */
#pragma omp taskloop num_tasks(fixed ? 50 * team : 100 * team)
    for (int i = 0; i < 100 * team; i++)
        spin(1);
}

static void skipped_ordered_block(void)
{
    omp_set_schedule(omp_sched_static, fixed ? 1 : 20);
#pragma omp parallel for ordered schedule(runtime)
    for (int i = 0; i < 40 * team; i++) {
        spin(2.5);
        if (i % 20 == 0) {
#pragma omp ordered /* @ skipped_ordered_block */
            spin(0);
        }
    }
}

static void healthy_taskloop(void)
{
#pragma omp parallel
#pragma omp single
#pragma omp taskloop num_tasks(50 * team)
    for (int i = 0; i < 200 * team; i++)
        spin(1);
}

static void split(int depth)
{
    if (depth == 0) {
        spin(1);
        return;
    }
#pragma omp task
    split(depth - 1);
#pragma omp task
    split(depth - 1);
}

/* Each leaf does about a microsecond of work. */
static double descend(int depth)
{
    double left = depth, right = 0;
    for (int i = 0; depth == 0 && i < 200; i++)
        left = 1 / (2 + left);
    if (depth == 0)
        return left;
    if (fixed && depth < 12)
        return descend(depth - 1) + descend(depth - 1);
#pragma omp task shared(left) /* @ deep_recursion */
    left = descend(depth - 1);
    right = descend(depth - 1);
#pragma omp taskwait
    return left + right;
}

static void deep_recursion(void)
{
    static volatile double result;
#pragma omp parallel
#pragma omp single
    result = result + descend(19);
}

static void inner_region(void)
{
    static volatile double cells[2][32];
#pragma omp parallel for
    for (int i = 0; i < 400000; i++) {
        volatile double *row = cells[omp_get_thread_num() % 2];
        for (int k = 0; fixed && k < 8; k++)
            row[k] = k;
        if (!fixed) {
#pragma omp parallel for /* @ inner_region */
            for (int k = 0; k < 8; k++)
                row[k] = k;
        }
    }
}

static void healthy_recursion(void)
{
#pragma omp parallel
#pragma omp single
    split(9);
}

static void healthy_nowait(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single nowait
        spin(8);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 80 * team; i++)
            spin(0.2);
    }
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(uneven_loop),         CASE(moving_straggler),      CASE(triangle),         CASE(rare_stall),
        CASE(last_of_three_loops), CASE(explicit_barrier),      CASE(serial_code),      CASE(narrow_team),
        CASE(long_critical),       CASE(polled_lock),           CASE(ordered_block),    CASE(long_single),
        CASE(long_master),         CASE(one_section),           CASE(few_tasks),        CASE(slow_producer),
        CASE(tiny_regions),        CASE(tiny_chunks),           CASE(tiny_tasks),       CASE(busy_lock),
        CASE(crowded_taskloop),    CASE(skipped_ordered_block), CASE(healthy_taskloop), CASE(healthy_recursion),
        CASE(healthy_nowait),      CASE(deep_recursion),        CASE(inner_region)};
    fixed = argc > 2;
    team = omp_get_max_threads();
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            const double start = omp_get_wtime();
            cases[i].run();
            printf("%.6f\n", omp_get_wtime() - start);
            return 0;
        }
    }
    fputs("usage: planted NAME [fixed]\n", stderr);
    return 2;
}
