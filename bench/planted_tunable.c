/* Programs that an edit of their directives mends. With FIXED they have that edit, and must be left alone. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long work(unsigned long state, long steps)
{
    while (steps-- > 0)
        state = state * 6364136223846793005UL + (state >> 33) + 1;
    return state;
}

static unsigned long growing_rows(int n)
{
    unsigned long sum = 0;
#ifdef FIXED
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 16)
#else
#pragma omp parallel for reduction(+ : sum)
#endif
    for (int i = 0; i < 16 * n; i++)
        sum += work(i, i);
    return sum;
}

static unsigned long partner_loops(int n)
{
    unsigned long *first = calloc(12 * (size_t)n, sizeof *first), sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
#ifdef FIXED
#pragma omp for schedule(static, 8) nowait
#else
#pragma omp for schedule(static) nowait
#endif
        for (int i = 0; i < 12 * n; i++)
            first[i] = work(i, i);
#ifdef FIXED
#pragma omp for schedule(static, 8)
#else
#pragma omp for schedule(static)
#endif
        for (int i = 0; i < 12 * n; i++)
            sum += work(first[i], i);
    }
    free(first);
    return sum;
}

static unsigned long few_planes(int n)
{
    unsigned long sum = 0;
#ifdef FIXED
#pragma omp parallel for reduction(+ : sum) collapse(2)
#else
#pragma omp parallel for reduction(+ : sum)
#endif
    for (int plane = 0; plane < 3 * n / 1000; plane++)
        for (int row = 0; row < 1000; row++)
            sum += work(plane + row, 50000);
    return sum;
}

static unsigned long tiny_chunks(int n)
{
    unsigned long sum = 0;
#ifdef FIXED
#pragma omp parallel for reduction(+ : sum) schedule(static)
#else
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
#endif
    for (int i = 0; i < 4000 * n; i++)
        sum += work(i, 20);
    return sum;
}

static unsigned long short_loops(int n)
{
    static unsigned long cells[100000];
    for (int round = 0; round < 150 * n; round++) {
        const int length = round % 1500 ? 20 : 100000;
#ifdef FIXED
#pragma omp parallel for if (length > 1000)
#else
#pragma omp parallel for
#endif
        for (int i = 0; i < length; i++)
            cells[i] = work(cells[i] + i, 12);
    }
    return cells[7] + cells[99999];
}

static unsigned long tiny_tasks(int n)
{
    unsigned long *cells = calloc(100, sizeof *cells), sum = 0;
#pragma omp parallel
#pragma omp single
    for (int round = 0; round < 6 * n; round++) {
#ifdef FIXED
#pragma omp taskloop num_tasks(2)
#else
#pragma omp taskloop grainsize(1)
#endif
        for (int i = 0; i < 100; i++)
            cells[i] = work(cells[i] + i, 100);
    }
    for (int i = 0; i < 100; i++)
        sum += cells[i];
    free(cells);
    return sum;
}

static unsigned long guarded_sum(int n)
{
    unsigned long sum = 0, largest = 0;
#ifdef FIXED
#pragma omp parallel for reduction(+ : sum) reduction(max : largest)
#else
#pragma omp parallel for shared(sum, largest)
#endif
    for (int i = 0; i < 1500 * n; i++) {
        const unsigned long value = work(i, 60);
#ifndef FIXED
#pragma omp critical
#endif
        {
            sum += value;
            if (value > largest)
                largest = value;
        }
    }
    return sum ^ largest;
}

static unsigned long atomic_sum(int n)
{
    double sum = 0;
#ifdef FIXED
#pragma omp parallel for reduction(+ : sum)
#else
#pragma omp parallel for
#endif
    for (int i = 0; i < 6000 * n; i++) {
        const double value = floor(sqrt((double)(work(i, 15) >> 44)));
#ifndef FIXED
#pragma omp atomic
#endif
        sum += value;
    }
    return (unsigned long)sum;
}

#define CASE(name)  \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        unsigned long (*run)(int n);
    } cases[] = {CASE(growing_rows), CASE(partner_loops), CASE(few_planes),  CASE(tiny_chunks),
                 CASE(short_loops),  CASE(tiny_tasks),    CASE(guarded_sum), CASE(atomic_sum)};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return printf("%lu\n", cases[i].run(500 * argc)) < 0;
    fputs("usage: planted NAME\n", stderr);
    return 2;
}
