/* Many brief regions, of which one stalls and a few take a lock. Prints the waiting and the length, by its own clock.
 */
#include <omp.h>
#include <stdio.h>

enum { ROUNDS = 30000 };

static double spin(double seconds)
{
    const double start = omp_get_wtime();
    while (omp_get_wtime() < start + seconds) {
    }
    return omp_get_wtime() - start;
}

static double taken[2][32];

static void step(int round, int i)
{
    taken[i][0] = spin(i == 0 ? 5e-6 : round == 20000 ? 0.05 : round % 2 ? 15e-6 : 25e-6);
    if (i == 1)
        taken[i][1] += taken[i][0] - 5e-6;
    if (round % 1000 == 999) {
#pragma omp critical
        taken[i][2]++;
    }
}

/* With an argument, all rounds are within one parallel region. */
int main(int argc, char **argv)
{
    (void)argv;
    const double start = omp_get_wtime();
    for (int round = 0; round < ROUNDS && argc == 1; round++)
#pragma omp parallel for num_threads(2) schedule(static)
        for (int i = 0; i < 2; i++)
            step(round, i);
    if (argc > 1) {
#pragma omp parallel num_threads(2)
        for (int round = 0; round < ROUNDS; round++)
#pragma omp for schedule(static)
            for (int i = 0; i < 2; i++)
                step(round, i);
    }
    printf("%f %f\n", taken[1][1], omp_get_wtime() - start);
    return 0;
}
