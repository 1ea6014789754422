/* Repeats one kind of call: mpi_calls NAME COUNT. Rank 0 prints the nanoseconds that each took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank = 0, out = 0, in = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (long i = 0; i < count; i++) {
        if (argv[1][0] == 'A')
            MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        else if (argv[1][0] == 'I')
            MPI_Iprobe(1 - rank, 0, MPI_COMM_WORLD, &in, MPI_STATUS_IGNORE);
        else if (i % 2 == rank)
            MPI_Send(&out, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&in, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        printf("each %f\n", (MPI_Wtime() - start) * 1e9 / (double)count);
    return MPI_Finalize();
}
