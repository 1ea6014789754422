/* Waits that show in one place and are caused in another: holders CASE. A comment marks the line to blame. */
#include <omp.h>
#include <string.h>

enum { ROUNDS = 8, ROWS = 40 };

static volatile double sink[ROWS][8];

/* A macro, so that its samples fall in the loop that uses it. */
#define COMPUTE(milliseconds)                                                               \
    for (const double end = omp_get_wtime() + (milliseconds) / 1e3; omp_get_wtime() < end;) \
        for (volatile int step = 0; step < 5000; step = step + 1) {                         \
        }

#define OMP_FOR_EACH _Pragma("omp for")

__attribute__((noinline)) static void kernel(int row)
{
    COMPUTE(row < ROWS / 2 ? 0.25 : 1.0)
}

static void paired(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp for nowait /* paired */
        for (int row = 0; row < ROWS; row++)
            kernel(row);
#pragma omp for
        for (int row = 0; row < ROWS; row++)
            sink[row][0] = round;
    }
}

static void after_single(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single nowait
        sink[0][1] = round;
#pragma omp for /* after_single */
        for (int row = 0; row < ROWS; row++)
            COMPUTE(row < ROWS / 2 ? 1.0 : 0.25)
    }
}

static void before_barrier(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp for nowait /* before_barrier */
        for (int row = 0; row < ROWS; row++)
            COMPUTE(row < ROWS / 2 ? 0.2 : 1.0)
#pragma omp barrier
    }
}

static void in_macro(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        OMP_FOR_EACH /* in_macro */
            for (int row = 0; row < ROWS; row++) COMPUTE(row < ROWS / 2 ? 0.25 : 1.0)
    }
}

static void dropped_branch(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#ifdef _REENTRANT
#pragma omp for schedule(dynamic, ROWS / 2) /* dropped_branch */
#else
#pragma omp for schedule(guided)
#endif
        for (int row = 0; row < ROWS; row++)
            kernel(row);
    }
}

static void counting(void)
{
#pragma omp parallel
    {
        int next = omp_get_thread_num() % 2 * ROWS / 2;
#pragma omp for /* counting */
        for (int row = 0; row < ROWS; row++) {
            COMPUTE(row < ROWS / 2 ? 2.0 : 8.0)
            sink[next++ % ROWS][2] = row;
        }
    }
}

__attribute__((noinline)) static void without_team(void)
{
#pragma omp for /* orphaned */
    for (int row = 0; row < ROWS; row++)
        kernel(row);
}

static void orphaned(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
        COMPUTE(2.0)
        without_team();
    }
}

static void one_team(void)
{
#pragma omp teams distribute parallel for num_teams(1) /* one_team */
    for (int row = 0; row < ROWS; row++)
        COMPUTE(row < ROWS / 2 ? 2.0 : 8.0)
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"paired",         "after_single", "before_barrier", "in_macro",
                                        "dropped_branch", "counting",     "orphaned",       "one_team"};
    void (*const cases[])(void) = {paired,         after_single, before_barrier, in_macro,
                                   dropped_branch, counting,     orphaned,       one_team};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], names[i]) == 0)
            cases[i]();
    return 0;
}
