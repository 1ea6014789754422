/* Each rank passes its values to the next, one at a time. */
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 50, VALUES = 10000 };

static double out[VALUES], in[VALUES];

int main(int argc, char **argv)
{
    int rank = 0, size = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < VALUES; i++)
            out[i] = in[i] / 2 + rank;
        for (int i = 0; i < VALUES; i++)
            MPI_Sendrecv(&out[i], 1, MPI_DOUBLE, next, 0, &in[i], 1, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        printf("%.6f\n", in[0]);
    return MPI_Finalize();
}
