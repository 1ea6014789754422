/* A balanced computation of a given size: steady PERCENT. It counts iterations, so a busy machine slows it down. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 10, ITERATIONS_PER_PERCENT = 40000 };

int main(int argc, char **argv)
{
    const long iterations = ITERATIONS_PER_PERCENT * (argc > 1 ? strtol(argv[1], NULL, 10) : 100);
    double sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < iterations; i++)
            sum = sqrt(sum + (double)i);
    }
    printf("%g\n", sum);
    return 0;
}
