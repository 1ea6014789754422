/* histogram.c, with a private copy of the bins for each thread. */
#include <stdio.h>

enum { VALUES = 4000000, BINS = 256 };
static long bins[BINS];

int main(void)
{
#pragma omp parallel for reduction(+ : bins)
    for (unsigned i = 0; i < VALUES; i++) {
        const unsigned bin = i * i * 2654435761U >> 24;
        bins[bin]++;
    }
    printf("first bin %ld\n", bins[0]);
    return 0;
}
