/*
 * Programs whose threads are busy but slow, in the form of planted.c: planted NAME [fixed]. The healthy ones use
 * malloc, atomics or much memory, and lose nothing by it.
 */
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_THREADS = 256, LINE_WORDS = 16, TABLE_SIZE = 200000, MEBIBYTE = 1 << 20 };

static bool fixed;
static volatile double sink;

__attribute__((noinline)) static double compute(double x, int steps)
{
    for (int step = 0; step < steps; step++)
        x = x * 0.999 + 1.5;
    return x;
}

static void shared_random(void)
{
    double sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
        unsigned seed = (unsigned)omp_get_thread_num();
#pragma omp for
        for (int i = 0; i < 5000000; i++)
            sum += compute(fixed ? (double)rand_r(&seed) : (double)random(), 8); /* @ shared_random */
    }
    sink = sum;
}

static void shared_stream(void)
{
    FILE *shared = fopen("/dev/null", "w");
#pragma omp parallel
    {
        FILE *own = fopen("/dev/null", "w");
#pragma omp for
        for (int i = 0; i < 3000000; i++)
            fprintf(fixed ? own : shared, "%d\n", i); /* @ shared_stream */
        fclose(own);
    }
    fclose(shared);
}

/* With a single arena, as a container may set it, every block that is too large for a thread's cache takes one lock. */
static void shared_arena(void)
{
    if (!fixed)
        mallopt(M_ARENA_MAX, 1);
#pragma omp parallel for
    for (int i = 0; i < 3000000; i++) {
        char *volatile block = malloc(2000); /* @ shared_arena */
        free(block);                         /* @ shared_arena */
    }
}

static void shared_counter(void)
{
    static long count;
    double sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
        long own = 0;
#pragma omp for
        for (int i = 0; i < 20000000; i++) {
            sum += compute(i, 4);
            if (fixed)
                own++;
            else
                __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED); /* @ shared_counter */
        }
        __atomic_fetch_add(&count, own, __ATOMIC_RELAXED);
    }
    sink = sum;
}

static void small_histogram(void)
{
    static long bins[256];
#pragma omp parallel
    {
        long own[256] = {0};
#pragma omp for
        for (unsigned i = 0; i < 40000000; i++) {
            const unsigned bin = i * 2654435761U >> 24;
            if (fixed)
                own[bin]++;
            else
                __atomic_fetch_add(&bins[bin], 1, __ATOMIC_RELAXED); /* @ small_histogram */
        }
        sink = (double)own[omp_get_thread_num() % 256];
    }
}

static void reference_count(void)
{
    atomic_int *references = calloc(1, sizeof *references);
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 10000000; i++) {
        if (!fixed)
            ++*references; /* @ reference_count */
        sum += compute(i, 6);
        if (!fixed)
            --*references; /* @ reference_count */
    }
    sink = sum;
    free(references);
}

#define SWEEP(array) _Pragma("omp parallel for") for (int i = 0; i < MEBIBYTE / 8; i++)(array)[i] = i + step

/* The faults are spread over many regions, and the serial code gives the memory back. */
static void temporaries(void)
{
    enum { NR_ARRAYS = 6 };
    double *arrays[NR_ARRAYS];
    for (int step = 0; step < 150; step++) {
        for (int i = 0; i < NR_ARRAYS && (!fixed || step == 0); i++)
            arrays[i] = malloc(MEBIBYTE); /* @ temporaries */
        SWEEP(arrays[0]);
        SWEEP(arrays[1]);
        SWEEP(arrays[2]);
        SWEEP(arrays[3]);
        SWEEP(arrays[4]);
        SWEEP(arrays[5]);
        for (int i = 0; i < NR_ARRAYS && !fixed; i++)
            free(arrays[i]);
    }
}

/* Only one thread's iterations allocate, which looks like imbalance. */
static void one_sided_buffers(void)
{
    enum { SIZE = 40 * MEBIBYTE };
    char *kept = malloc(SIZE);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 16 * omp_get_num_threads(); i++) {
        char *buffer = i >= 16 ? NULL : fixed ? kept : malloc(SIZE); /* @ one_sided_buffers */
        for (int at = 0; buffer && at < SIZE; at += 4096)
            ((volatile char *)buffer)[at] = 1;
        if (buffer != kept)
            free(buffer);
        sink = compute(i, 2000000);
    }
    free(kept);
}

static void system_calls(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 1000000; i++) {
        struct rusage usage;
        if (!fixed)
            getrusage(RUSAGE_SELF, &usage); /* @ system_calls */
        sum += compute(i, 200);
    }
    sink = sum;
}

static double table[TABLE_SIZE];

static void array_reduction(void)
{
    const int length = fixed ? 64 : TABLE_SIZE;
    for (int round = 0; round < 400; round++) {
#pragma omp parallel for reduction(+ : table[:length]) /* @ array_reduction */
        for (int i = 0; i < 4000; i++)
            table[i % 64] += compute(i, 50);
    }
}

static void large_firstprivate(void)
{
    double sum = 0;
    for (int round = 0; round < 4000 && fixed; round++) {
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < 1000; i++)
            sum += compute(table[i], 50);
    }
    for (int round = 0; round < 4000 && !fixed; round++) {
#pragma omp parallel for firstprivate(table) reduction(+ : sum) /* @ large_firstprivate */
        for (int i = 0; i < 1000; i++)
            sum += compute(table[i], 50);
    }
    sink = sum;
}

static void adjacent_sums(void)
{
    static _Alignas(128) volatile long sums[MOST_THREADS * LINE_WORDS];
#pragma omp parallel
    {
        volatile long *own = &sums[(long)omp_get_thread_num() % MOST_THREADS * (fixed ? LINE_WORDS : 1)];
#pragma omp for
        for (long i = 0; i < 200000000; i++)
            *own += i * i >> 7; /* @ adjacent_sums */
    }
}

static void interleaved_elements(void)
{
    enum { LENGTH = 16384 };
    double *values = calloc(LENGTH, sizeof *values);
    const int chunk = fixed ? LENGTH / omp_get_max_threads() : 1;
#pragma omp parallel
    for (int round = 0; round < 40000; round++) {
        for (int first = omp_get_thread_num() * chunk, step = omp_get_num_threads() * chunk; first < LENGTH;
             first += step)
            for (int i = first; i < first + chunk; i++)
                values[i] = values[i] * 0.5 + 1; /* @ interleaved_elements */
#pragma omp barrier
    }
    sink = values[0];
    free(values);
}

static void missing_for(void)
{
    if (fixed) {
#pragma omp parallel for
        for (int row = 0; row < 400; row++)
            sink = compute(row, 400000);
        return;
    }
#pragma omp parallel /* @ missing_for */
    for (int row = 0; row < 400; row++)
        sink = compute(row, 400000);
}

/* Every thread computes the whole table before the loop that they share. */
static void repeated_table(void)
{
#pragma omp parallel /* @ repeated_table */
    {
        const int step = fixed ? omp_get_num_threads() : 1;
        for (int row = fixed ? omp_get_thread_num() : 0; row < 200; row += step)
            sink = compute(row, 400000);
#pragma omp barrier /* @ repeated_table */
#pragma omp for nowait
        for (int row = 0; row < 200; row++)
            sink = compute(row, 400000);
    }
}

static void fading_signal(void)
{
    const float least = fixed ? 1e-20F : 1e-41F;
    float sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int voice = 0; voice < 10000; voice++) {
        float level = (float)voice;
        for (int step = 0; step < 10000; step++)
            level = level * 0.75F + least; /* @ fading_signal */
        sum += level;
    }
    sink = sum;
}

static void healthy_malloc(void)
{
#pragma omp parallel for
    for (int i = 0; i < 10000000; i++) {
        char *volatile block = malloc(16 + (size_t)i % 100 * (i % 1000 ? 40 : 800));
        free(block);
    }
}

static void healthy_atomics(void)
{
    enum { NR_BINS = 1 << 22 };
    static _Alignas(128) long own[MOST_THREADS * LINE_WORDS], seldom;
    int *bins = calloc(NR_BINS, sizeof *bins);
#pragma omp parallel for
    for (unsigned i = 0; i < 30000000; i++) {
        __atomic_fetch_add(&own[(long)omp_get_thread_num() % MOST_THREADS * LINE_WORDS], 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&bins[i * 2654435761U % NR_BINS], 1, __ATOMIC_RELAXED);
        if (i % 1000 == 0)
            __atomic_fetch_add(&seldom, 1, __ATOMIC_RELAXED);
    }
    free(bins);
}

static void healthy_memory(void)
{
    enum { LENGTH = 64 * MEBIBYTE };
    double *values = calloc(LENGTH, sizeof *values);
    for (int round = 0; round < 3; round++) {
#pragma omp parallel for
        for (int i = 0; i < LENGTH; i++)
            values[i] += sqrt(i);
    }
    sink = values[0];
    free(values);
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
    } cases[] = {CASE(shared_random),        CASE(shared_stream),   CASE(shared_arena),       CASE(shared_counter),
                 CASE(small_histogram),      CASE(reference_count), CASE(temporaries),        CASE(one_sided_buffers),
                 CASE(system_calls),         CASE(array_reduction), CASE(large_firstprivate), CASE(adjacent_sums),
                 CASE(interleaved_elements), CASE(missing_for),     CASE(repeated_table),     CASE(fading_signal),
                 CASE(healthy_malloc),       CASE(healthy_atomics), CASE(healthy_memory)};
    fixed = argc > 2;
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
