/* Two callers share one exchange, and only one of them makes a rank wait. */
#include <mpi.h>
#include <unistd.h>

static int rank;
static volatile int nr_calls;

__attribute__((noinline)) void wait_for(MPI_Request *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the caller has started it
    nr_calls++;
}

__attribute__((noinline)) void exchange(void)
{
    int halo = 0;
    MPI_Request request;
    MPI_Irecv(&halo, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    wait_for(&request); /* waiting */
    nr_calls++;         // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): that has completed it
}

__attribute__((noinline)) void step(int milliseconds)
{
    usleep(rank ? 1000 * milliseconds : 0);
    exchange();
    nr_calls++;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 10; round++) {
        step(20); /* long */
        step(5);
    }
    MPI_Finalize();
    return 0;
}
