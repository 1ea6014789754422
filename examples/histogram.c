/* Counts values into bins. Every thread takes one lock for every value. */
#include <stdio.h>

enum { VALUES = 4000000, BINS = 256 };
static long bins[BINS];

int main(void)
{
#pragma omp parallel for
    for (unsigned i = 0; i < VALUES; i++) {
        const unsigned bin = i * i * 2654435761U >> 24;
#pragma omp critical
        bins[bin]++;
    }
    printf("first bin %ld\n", bins[0]);
    return 0;
}
