/* A library that uses OpenMP, also while it is being loaded. */
#include <omp.h>

int sum_of_thread_numbers(void);

int sum_of_thread_numbers(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3) /* @ plugin */
    {
#pragma omp critical
        sum += omp_get_thread_num();
#pragma omp barrier
    }
    return sum;
}

__attribute__((constructor)) static void warm_up(void)
{
    sum_of_thread_numbers();
}
