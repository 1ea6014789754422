/* Counts the solutions of the n-queens puzzle, with a task for every queen that is placed. */
#include <stdio.h>

enum { SIZE = 12, ROWS_WITH_TASKS = SIZE };

static long count(int row, unsigned columns, unsigned left, unsigned right)
{
    long found[SIZE] = {0}, total = row == SIZE;
    for (int column = 0; column < SIZE; column++) {
        const unsigned queen = 1U << column;
        if (queen & (columns | left | right))
            continue;
        if (row >= ROWS_WITH_TASKS) {
            total += count(row + 1, columns | queen, (left | queen) << 1, (right | queen) >> 1);
            continue;
        }
#pragma omp task shared(found)
        found[column] = count(row + 1, columns | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    if (row >= ROWS_WITH_TASKS)
        return total;
#pragma omp taskwait
    for (int column = 0; column < SIZE; column++)
        total += found[column];
    return total;
}

int main(void)
{
#pragma omp parallel
#pragma omp single
    printf("%ld solutions\n", count(0, 0, 0, 0));
    return 0;
}
