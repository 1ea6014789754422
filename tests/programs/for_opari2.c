#include <omp.h>
#include <stdio.h>

static void spin(double milliseconds)
{
    for (const double end = omp_get_wtime() + milliseconds / 1e3; omp_get_wtime() < end;) {
    }
}

int main(void)
{
    int total = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_max_active_levels(2);
    for (int round = 0; round < 10; round++) {
#pragma omp parallel
        {
#pragma omp for schedule(static) nowait
            for (int i = 0; i < 2; i++)
                spin(1);
#pragma omp master
            spin(8);
#pragma omp barrier
#pragma omp single
            {
#pragma omp task
                total++;
#pragma omp taskwait
            }
#pragma omp critical(count)
            total++;
#pragma omp sections
            {
#pragma omp section
                spin(0.1);
#pragma omp section
                spin(0.1);
            }
            omp_set_lock(&lock);
            total++;
            omp_unset_lock(&lock);
        }
    }
#pragma omp parallel for schedule(dynamic, 1)
    for (int i = 0; i < 2; i++) {
#pragma omp parallel num_threads(2)
        spin(0.1);
    }
    omp_destroy_lock(&lock);
    printf("%d\n", total);
    return 0;
}
