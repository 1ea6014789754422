/* A region whose executions change in a known way: trends flat|ramp|step|square COUNT */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static double milliseconds_of(const char *shape, long step, long count)
{
    if (strcmp(shape, "ramp") == 0)
        return 0.2 + 2.0 * (double)step / (double)count;
    if (strcmp(shape, "step") == 0)
        return 2 * step < count ? 0.4 : 2;
    return strcmp(shape, "square") == 0 ? (double)count / 20 : 1;
}

int main(int argc, char **argv)
{
    const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (long step = 0; step < count; step++) {
#pragma omp parallel
        for (const double end = omp_get_wtime() + milliseconds_of(argv[1], step, count) / 1000; omp_get_wtime() < end;)
            ;
    }
    return 0;
}
