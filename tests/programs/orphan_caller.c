/* Like plugin.c, but only the workers reach a construct, and it is in orphan_library.c. */
#include <omp.h>

void add_to(int *sum, int amount);
int sum_of_thread_numbers(void);

int sum_of_thread_numbers(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() > 0)
            add_to(&sum, omp_get_thread_num());
#pragma omp barrier
    }
    return sum;
}

__attribute__((constructor)) static void warm_up(void)
{
    sum_of_thread_numbers();
}
