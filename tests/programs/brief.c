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

int main(void)
{
    static double taken[2][32];
    double waiting = 0;
    const double start = omp_get_wtime();
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for num_threads(2) schedule(static) /* brief */
        for (int i = 0; i < 2; i++) {
            taken[i][0] = spin(i == 0 ? 5e-6 : round == 20000 ? 0.05 : round % 2 ? 15e-6 : 25e-6);
            if (round % 1000 == 999) {
#pragma omp critical
                taken[i][1]++;
            }
        }
        waiting += taken[1][0] - taken[0][0];
    }
    printf("%f %f\n", waiting, omp_get_wtime() - start);
    return 0;
}
