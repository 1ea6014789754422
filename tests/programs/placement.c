/* Arrays that are placed well or badly: placement CASE. The tests find lines by the words in their comments. */
#define _GNU_SOURCE 1
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CELLS = 1 << 21, ROUNDS = 10 };

_Alignas(4096) double by_one[CELLS];
_Alignas(4096) double by_all[CELLS];

static void sweep(double *restrict to, const double *restrict from)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static) /* sweep */
        for (int i = 0; i < CELLS; i++)
            to[i] += 0.5 * from[i];
    }
}

static void spread(double *cells)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < CELLS; i++)
        cells[i] = i; /* spread */
}

static void fill(double *cells)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = i; /* fill */
}

static void reverse(double *cells)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static) /* reverse */
        for (int i = 0; i < CELLS; i++)
            cells[CELLS - 1 - i] += 1;
    }
}

/* Two loops in one region, of which only the second reads what one thread placed. */
static void phases(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp for schedule(static) /* local phase */
        for (int i = 0; i < CELLS; i++)
            by_all[i] *= 0.5;
#pragma omp for schedule(static) /* remote phase */
        for (int i = 0; i < CELLS; i++)
            by_all[i] += by_one[i];
    }
}

static void use_rows(void)
{
    enum { ROWS = 1024, LENGTH = CELLS / ROWS };
    static double *rows[ROWS];
    for (int row = 0; row < ROWS; row++)
        rows[row] = malloc(LENGTH * sizeof **rows); /* rows */
    for (int i = 0; i < CELLS; i++)
        rows[i / LENGTH][i % LENGTH] = i; /* filling rows */
    double total = 0;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static) reduction(+ : total)
        for (int i = 0; i < CELLS; i++)
            total += rows[i / LENGTH][i % LENGTH];
    }
    by_all[CELLS - 1] = total;
}

static void use_part(void)
{
    static _Alignas(4096) double roomy[4 * CELLS];
    fill(roomy);
    spread(by_all);
    sweep(roomy, by_all);
}

static void use_heap(const char *how)
{
    double *from = aligned_alloc(4096, sizeof by_one); /* allocation */
    double *to = aligned_alloc(4096, sizeof by_one);
    FILE *zeroes = fopen("/dev/zero", "r");
    if (strcmp(how, "memset") == 0)
        memset(from, 1, sizeof by_one); /* memset */
    else if (strcmp(how, "library") == 0)
        explicit_bzero(from, sizeof by_one);
    else if (strcmp(how, "fread") != 0 || fread(from, 1, sizeof by_one, zeroes) == 0) /* fread */
        fill(from);
    spread(to);
    sweep(to, from);
    by_all[CELLS - 1] = to[CELLS - 1];
    fclose(zeroes);
    free(from);
    free(to);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "globals";
    usleep(60000); /* sampling may cost a share of the time so far, which a slow moment of the machine would use up */
    if (strcmp(name, "heap") == 0 || strcmp(name, "memset") == 0 || strcmp(name, "fread") == 0 ||
        strcmp(name, "library") == 0) {
        use_heap(name);
    } else if (strcmp(name, "rows") == 0 || strcmp(name, "part") == 0) {
        (*name == 'r' ? use_rows : use_part)();
    } else if (strcmp(name, "master") == 0) {
#pragma omp parallel
        if (omp_get_thread_num() == 0)
            fill(by_one);
        spread(by_all);
        sweep(by_all, by_one);
    } else {
        (strcmp(name, "healthy") == 0 ? spread : fill)(by_one);
        spread(by_all);
        if (strcmp(name, "reverse") == 0)
            reverse(by_all);
        else if (strcmp(name, "phases") == 0)
            phases();
        else
            sweep(by_all, by_one);
    }
    printf("%g\n", by_all[CELLS - 1]);
    return 0;
}
