/* Each rank takes a block of rows, so the last has most work. With -fopenmp it is a hybrid program. */
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 40, ROWS = 600, COLUMNS = 4000 };

/* A row costs more the further down it lies. */
static double row_sum(int row)
{
    double sum = 0;
    for (int column = 0; column < COLUMNS * row / 100; column++)
        sum += 1.0 / (row + column + 1);
    return sum;
}

int main(int argc, char **argv)
{
    int rank = 0, size = 1, level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double total = 0;
    for (int step = 0; step < STEPS; step++) {
        double part = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : part)
        for (int row = rank * ROWS / size; row < (rank + 1) * ROWS / size; row++)
            part += row_sum(row);
        MPI_Allreduce(&part, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%.6f\n", total);
    return MPI_Finalize();
}
