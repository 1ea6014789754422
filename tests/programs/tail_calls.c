/* Constructs that end their function, so that the compiler jumps to the runtime. The marks are those of constructs.c.
 */
#include <omp.h>
#include <stdio.h>

static double cells[100];

__attribute__((noinline)) static void sweep(int count)
{
#pragma omp for /* @ for 4 */
    for (int i = 0; i < count; i++)
        cells[i] += i;
}

__attribute__((noinline)) static void meet(void)
{
    cells[omp_get_thread_num()] += 1;
#pragma omp barrier /* @ barrier 4 */
}

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel /* @ parallel 1 */
    for (int round = 0; round < 4; round++) {
        sweep(90 + argc + round);
        meet();
    }
    printf("%g\n", cells[50]);
    return 0;
}
