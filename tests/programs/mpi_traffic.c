/* Three ranks send 120 bytes to the next one, and 4 bytes to the one before, through communicators of two orders. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int world_rank = 0, out[10] = {0}, in[10];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    for (int direction = 1; direction >= -1; direction -= 2) {
        MPI_Comm ring;
        int rank = 0;
        MPI_Comm_split(MPI_COMM_WORLD, 0, direction * world_rank + 3, &ring);
        MPI_Comm_rank(ring, &rank);
        const int next = (rank + 1) % 3, before = (rank + 2) % 3;
        MPI_Sendrecv(out, direction > 0 ? 10 : 1, MPI_INT, next, 0, in, 10, MPI_INT, before, 0, ring,
                     MPI_STATUS_IGNORE);
        MPI_Send(out, 10, MPI_INT, MPI_PROC_NULL, 0, ring);
        MPI_Request pair[2];
        MPI_Status statuses[2];
        MPI_Recv_init(in, 10, MPI_INT, before, 1, ring, &pair[0]);
        MPI_Send_init(out, 10, MPI_INT, next, 1, ring, &pair[1]);
        for (int round = 0; direction > 0 && round < 2; round++) {
            MPI_Startall(2, pair);
            MPI_Waitall(2, pair,
                        statuses); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests
        }
        MPI_Request_free(&pair[0]);
        MPI_Request_free(&pair[1]);
        MPI_Comm_free(&ring);
    }
    MPI_Finalize();
    return 0;
}
