/* Sums the pull between all pairs of bodies. Row i has i pairs, so the last thread gets the most work. */
#include <math.h>
#include <stdio.h>

enum { BODIES = 20000 };
static double x[BODIES];

int main(void)
{
    double energy = 0;
    for (int i = 0; i < BODIES; i++)
        x[i] = sin(i);
#pragma omp parallel for reduction(+ : energy)
    for (int i = 0; i < BODIES; i++)
        for (int j = 0; j < i; j++)
            energy += 1 / sqrt(1 + (x[i] - x[j]) * (x[i] - x[j]));
    printf("energy %.6g\n", energy);
    return 0;
}
