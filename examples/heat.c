/* Steps a heat equation. The update is parallel, but the search for the largest change is not. */
#include <math.h>
#include <stdio.h>

enum { CELLS = 200000, STEPS = 300 };
static double grids[2][CELLS];

int main(void)
{
    double change = 0;
    grids[0][CELLS / 2] = 1000;
    for (int step = 0; step < STEPS; step++) {
        const double *old = grids[step % 2];
        double *new = grids[1 - step % 2];
#pragma omp parallel for
        for (int i = 1; i < CELLS - 1; i++)
            new[i] = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4 + 1e-3;
        change = 0;
        for (int i = 0; i < CELLS; i++)
            change = fmax(change, fabs(new[i] - old[i]));
    }
    printf("last change %.6f\n", change);
    return 0;
}
