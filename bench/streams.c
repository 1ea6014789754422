/* Sweeps over arrays that one thread has filled: streams large|many|brief|churn. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARRAYS = 100 };

static const struct {
    const char *name;
    int nr_arrays, nr_cells, nr_rounds;
    int rounds_per_allocation;
} cases[] = {
    {"large", 2, 1 << 23, 20, 20},
    {"many", MOST_ARRAYS, 1 << 16, 30, 30},
    {"brief", 16, 1 << 15, 600, 600},
    {"churn", 4, 1 << 18, 200, 1},
};

static double *filled_array(int nr_cells)
{
    double *cells = malloc((size_t)nr_cells * sizeof *cells);
    for (int i = 0; i < nr_cells; i++)
        cells[i] = i;
    return cells;
}

int main(int argc, char **argv)
{
    size_t chosen = sizeof cases / sizeof *cases - 1;
    while (chosen > 0 && (argc < 2 || strcmp(argv[1], cases[chosen].name) != 0))
        chosen--;
    const int nr_arrays = cases[chosen].nr_arrays, nr_cells = cases[chosen].nr_cells;
    static double *arrays[MOST_ARRAYS];
    double sum = 0;
    for (int round = 0; round < cases[chosen].nr_rounds; round++) {
        for (int a = 0; a < nr_arrays && round % cases[chosen].rounds_per_allocation == 0; a++) {
            free(arrays[a]);
            arrays[a] = filled_array(nr_cells);
        }
        for (int a = 0; a < nr_arrays; a++) {
            const double *cells = arrays[a];
#pragma omp parallel for reduction(+ : sum)
            for (int i = 0; i < nr_cells; i++)
                sum += cells[i];
        }
    }
    printf("%g\n", sum);
    return 0;
}
