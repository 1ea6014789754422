/* One bottleneck in each case: planted_mpi CASE [fixed]. The twin does the same work without it. For two ranks. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

#include <string.h>
#include <time.h>

enum { ROUNDS = 20, LARGE = 8 << 20, MANY = 400000 };

static int rank, other, is_fixed;
static char out[LARGE], in[LARGE];

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void work(double milliseconds)
{
    for (const double end = cpu_seconds() + milliseconds / 1e3; cpu_seconds() < end;)
        for (volatile int i = 0; i < 10000; i++) {
        }
}

static void work_unevenly(int slow_rank)
{
    work(is_fixed ? 20 : rank == slow_rank ? 30 : 10);
}

static void message(int slow_rank, int size)
{
    work_unevenly(slow_rank);
    if (rank == 0)
        MPI_Send(out, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD); /* late_receiver */
    else
        MPI_Recv(in, LARGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* late_sender */
}

static void halo(int round)
{
    MPI_Request requests[2];
    work_unevenly(round % 2);
    MPI_Irecv(in, LARGE, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, LARGE / 8, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* halo */
}

static void poll(void)
{
    work_unevenly(0);
    for (int has_come = rank == 0; !has_come;)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE); /* polling */
    if (rank == 0)
        MPI_Send(out, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(in, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void eager_probe(void)
{
    int has_come = 0;
    for (volatile int step = 0; step < 5 * MANY / ROUNDS; step++) {
        for (volatile int i = 0; i < 16; i++) {
        }
        if (!is_fixed || step % 4096 == 0)
            MPI_Iprobe(other, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE); /* eager */
    }
}

static void small_messages(void)
{
    const int size = is_fixed ? 8 * MANY / ROUNDS : 8;
    work(5);
    for (int i = 0; i < (is_fixed ? 1 : MANY / ROUNDS); i++)
        MPI_Sendrecv(out, size, MPI_CHAR, other, 0, in, size, MPI_CHAR, other, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE); /* small */
}

static void hybrid(void)
{
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < 2; i++)
            work(is_fixed ? 10 : rank == 0 ? 15 : 5);
#pragma omp master
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* hybrid */
    }
}

static void run_round(const char *name, int round)
{
    if (strcmp(name, "late_sender") == 0 || strcmp(name, "large_late_sender") == 0) {
        message(0, strstr(name, "large") ? LARGE : 4);
    } else if (strcmp(name, "late_receiver") == 0) {
        message(1, LARGE);
    } else if (strcmp(name, "halo") == 0) {
        halo(round);
    } else if (strcmp(name, "polling") == 0) {
        poll();
    } else if (strcmp(name, "eager") == 0) {
        eager_probe();
    } else if (strcmp(name, "small") == 0) {
        small_messages();
    } else if (strcmp(name, "hybrid") == 0) {
        hybrid();
    } else if (strcmp(name, "broadcast") == 0) {
        work_unevenly(0);
        MPI_Bcast(out, LARGE / 8, MPI_CHAR, 0, MPI_COMM_WORLD); /* broadcast */
    } else if (strcmp(name, "reduce") == 0) {
        work_unevenly(1);
        MPI_Reduce(out, in, 100, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); /* reduce */
    } else {
        work_unevenly(round % 2);
        MPI_Alltoall(out, LARGE / 4, MPI_CHAR, in, LARGE / 4, MPI_CHAR, MPI_COMM_WORLD); /* alltoall */
    }
}

int main(int argc, char **argv)
{
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    is_fixed = argc > 2;
    memset(out, 1, LARGE);
    memset(in, 1, LARGE);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = omp_get_wtime();
    for (int round = 0; round < ROUNDS; round++)
        run_round(argc > 1 ? argv[1] : "", round);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%f\n", omp_get_wtime() - start);
    return MPI_Finalize();
}
