/*
 * Every construct, with real arithmetic in it so that the optimiser rearranges the code. A comment "@ KIND COUNT" marks
 * where the profile must have such a region; "@gcc" and "@clang" are for what only one runtime shows.
 */
#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { N = 1000, ROUNDS = 6 };

static double a[N], b[N], total;
static long double wide;

static inline double wave(double x)
{
    return x > 3 ? sin(x) : cos(x) * 0.5;
}

static inline void add_up(double x)
{
#pragma omp critical(sum) /* @ critical 12 */
    total += wave(x);
}

__attribute__((noinline)) static void orphan(int n)
{
#pragma omp for /* @ for 6 */
    for (int i = 0; i < n; i++)
        a[i] += wave(b[i]);
#pragma omp single /* @ single 6 */
    b[0] = wave(a[1]);
    a[omp_get_thread_num()] += 1;
}

__attribute__((noinline)) static void worksharing(int n)
{
    double sum = 0;
#pragma omp parallel /* @ parallel 1 */
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single /* @ single 6 */
        b[1] = wave(a[2]);
#pragma omp single /* @ single 6 */
        for (int i = 0; i < n; i += 7)
            b[i] += wave(i);
#pragma omp for /* @ for 6 */
        for (int i = 0; i < n; i++)
            a[i] = wave(b[i]) + i;
#pragma omp for reduction(+ : sum) /* @ for 6 */
        for (int i = 0; i < n; i++)
            if (a[i] > 5)
                sum += a[i];
#pragma omp for schedule(dynamic, 10) /* @ for 6 */
        for (int i = 0; i < n; i++)
            b[i] = a[i] / 3;
#pragma omp for schedule(guided) reduction(+ : sum) /* @ for 6 */
        for (int i = 0; i < n; i++)
            sum += wave(b[i]);
#pragma omp for schedule(dynamic) nowait /* @ for 6 */
        for (int i = 0; i < n; i++)
            a[i] -= 1;
        add_up(round);
#pragma omp barrier  /* @ barrier 6 */
#pragma omp sections /* @ sections 6 */
        {
#pragma omp section
            a[3] = wave(a[4]);
#pragma omp section
            b[3] = wave(b[4]);
        }
#pragma omp master /* @clang master 6 */
        a[5] = wave(a[6]);
#pragma omp barrier /* @ barrier 6 */
        orphan(n);
#pragma omp barrier /* @ barrier 6 */
        double shared = 0;
#pragma omp single copyprivate(shared) /* @ single 6 */
        shared = wave(a[7]);
#pragma omp for schedule(static, 3) /* @ for 6 */
        for (int i = 0; i < n; i++)
            b[i] = shared;
    }
    total += sum;
}

__attribute__((noinline)) static void last_loop(int n)
{
#pragma omp parallel /* @ parallel 1 */
    {
#pragma omp for /* @ for 1 */
        for (int i = 0; i < n; i++)
            a[i] = wave(i);
#pragma omp for /* @ for 1 */
        for (int i = 0; i < n; i++)
            b[i] = a[n - 1 - i];
    }
}

__attribute__((noinline)) static void combined(int n)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for /* @ parallel for 6 */
        for (int i = 0; i < n; i++)
            a[i] = wave(a[i]);
    }
#pragma omp parallel for schedule(dynamic, 25) /* @ parallel for 1 */
    for (int i = 0; i < N; i++)
        a[i] += 2;
#pragma omp parallel for schedule(runtime) /* @ parallel for 1 */
    for (unsigned long long i = 0; i < (unsigned long long)n; i++)
        b[i] += 2;
#pragma omp parallel sections /* @ parallel sections 1 */
    {
#pragma omp section
        a[0] = 1;
#pragma omp section
        b[0] = 2;
    }
#pragma omp parallel for ordered schedule(static, 1) /* @ parallel for 1 */
    for (int i = 0; i < 20; i++) {
        const double x = wave(i);
#pragma omp ordered /* @ ordered 20 */
        total = total / 2 + x;
    }
#pragma omp parallel for ordered(1) /* @ parallel for 1 */
    for (int i = 1; i < 21; i++) {
#pragma omp ordered depend(sink : i - 1) /* @ ordered */
        a[i] += a[i - 1];
#pragma omp ordered depend(source)
    }
}

__attribute__((noinline)) static void locks(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel /* @ parallel 1 */
    for (int round = 0; round < ROUNDS; round++) {
        omp_set_lock(&lock); /* @ lock 12 */
        a[0] += 1;
        omp_unset_lock(&lock);
        while (!omp_test_lock(&lock)) { /* @ lock 12 */
        }
        a[0] += 1;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest); /* @ lock 12 */
        omp_set_nest_lock(&nest); /* @ lock 12 */
        b[0] += 1;
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
#pragma omp critical /* @ critical 12 */
        b[1] += 1;
#pragma omp atomic /* @gcc atomic 12 */
        wide += 1;
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
}

__attribute__((noinline)) static void tasks(int n)
{
    double sum = 0;
#pragma omp parallel /* @ parallel 1 */
    {
#pragma omp single /* @ single 1 */
        {
            for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : a[0]) /* @ task 10 */
                a[0] = wave(a[0]);
#pragma omp task untied /* @ task 10 */
                {
#pragma omp task if (0) /* @ task 10 */
                    b[i] = wave(b[i]);
#pragma omp taskyield
                }
            }
#pragma omp taskwait                          /* @ taskwait 1 */
#pragma omp taskgroup task_reduction(+ : sum) /* @ taskgroup 1 */
            {
#pragma omp task in_reduction(+ : sum) /* @ task 1 */
                sum += 4;
            }
#pragma omp taskloop num_tasks(50) nogroup /* @ taskloop */
            for (int i = 0; i < n; i++)
                a[i] += 1;
        }
    }
    total += sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    const int n = N + 1 - argc;
    worksharing(n);
    last_loop(n);
    total = 0; /* the threads added to it in any order */
    combined(n);
    locks();
    tasks(n);
    printf("%.3f %.0Lf\n", total, wide);
    return 0;
}
