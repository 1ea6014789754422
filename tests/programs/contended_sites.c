/*
 * One thread keeps leaving a critical section while the initial thread begins other constructs. Each time, libomp
 * clears the return address that it has stored for the initial thread. The marks are those of constructs.c.
 */
#include <omp.h>
#include <stdio.h>

enum { ROUNDS = 500, VISITS = 100 };

static long first, second, turns;

static void disturb_initial_thread(void)
{
    for (int i = 0; omp_get_thread_num() == 1 && i < 2 * VISITS; i++) {
#pragma omp critical(second) /* @ critical 500000 */
        second++;
    }
}

int main(void)
{
    long sum = 0;
#pragma omp parallel num_threads(2) /* @ parallel 1 */
    for (int round = 0; round < ROUNDS; round++) {
        disturb_initial_thread();
        for (int i = 0; omp_get_thread_num() == 0 && i < VISITS; i++) {
#pragma omp critical(first) /* @ critical 50000 */
            first++;
#pragma omp taskwait /* @ taskwait 50000 */
        }
#pragma omp barrier /* @ barrier 500 */
        disturb_initial_thread();
#pragma omp for schedule(dynamic) ordered /* @ for 500 */
        for (int i = 0; i < 10; i++) {
#pragma omp ordered /* @ ordered 5000 */
            turns++;
        }
        disturb_initial_thread();
#pragma omp for schedule(dynamic) reduction(+ : sum) /* @ for 500 */
        for (int i = 0; i < 10; i++)
            sum += i;
        disturb_initial_thread();
        int copied = 0;
#pragma omp single copyprivate(copied) /* @ single 500 */
        copied = round;
        disturb_initial_thread();
#pragma omp for /* @ for 500 */
        for (int i = 0; i < 2; i++)
            if (i == 0)
                turns += copied;
    }
    printf("%ld %ld %ld %ld\n", first, second, turns, sum);
    return 0;
}
