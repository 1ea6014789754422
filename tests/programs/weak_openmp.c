/* Uses OpenMP's locks only if something else has brought a runtime, as libraries do that serve both kinds of program.
 */
#include <stdio.h>

void omp_init_lock(void *lock) __attribute__((weak));
void omp_set_lock(void *lock) __attribute__((weak));

int main(void)
{
    void *lock[8] = {0};
    if (omp_init_lock)
        omp_init_lock(lock);
    if (omp_set_lock)
        omp_set_lock(lock);
    printf("locks %d\n", omp_set_lock != NULL);
    return 0;
}
