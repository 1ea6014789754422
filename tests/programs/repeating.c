/* Brief regions that repeat long enough to be taken by shortcuts, and now and then differ. Then serial code follows. */
#include <omp.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 20000 };

static double cells[2][64];
static int nr_tasks;

__attribute__((noinline)) static void spin(double seconds)
{
    for (const double end = omp_get_wtime() + seconds; omp_get_wtime() < end;)
        for (volatile int i = 0; i < 300; i++) {
        }
}

__attribute__((noinline)) static void tidy_up(void)
{
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (volatile int i = 0; i < 50000; i++) {
        }
}

/* The marks are those of constructs.c. */
int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static) num_threads(round % 100 == 99 ? 1 : 2) /* @ parallel for 20000 */
        for (int i = 0; i < 2; i++) {
            spin(4e-6);
            cells[i][0]++;
        }
        if (round % 7 == 0)
            continue;
#pragma omp parallel num_threads(2) /* @ parallel 17142 */
        {
            spin(2e-6);
            if (round % 1000 == 1) {
#pragma omp barrier /* @ barrier 17 */
                cells[omp_get_thread_num()][1]++;
            }
            if (round % 500 == 2 && omp_get_thread_num() == 1) {
#pragma omp task /* @ task 34 */
                nr_tasks++;
            }
        }
    }
    tidy_up();
    printf("%g %g %d\n", cells[0][0], cells[1][1], nr_tasks);
    return 0;
}
