/* mpi_hazards CASE [COUNT] */
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;

static void exchange(int tag)
{
    int value = 0;
    for (int i = 0; i < 200; i++)
        MPI_Sendrecv(&tag, 1, MPI_INT, (rank + 1) % size, tag, &value, 1, MPI_INT, (rank + size - 1) % size, tag,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (value != tag)
        abort();
}

static void *exchange_beside(void *unused)
{
    exchange(9);
    return unused;
}

static void from_many_threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, exchange_beside, NULL);
#pragma omp parallel num_threads(2)
    exchange(omp_get_thread_num());
    pthread_join(thread, NULL);
}

static void test_in_vain(long count)
{
    MPI_Request request;
    int value = 0, has_come = 0;
    MPI_Irecv(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
    for (long i = 0; i < count; i++)
        MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

#if MPI_VERSION >= 4
static int use_a_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}

static void start_exchanges(void)
{
    MPI_Request request;
    for (int i = 0, value = 0; i < 5; i++) {
        for (const double end = MPI_Wtime() + 0.03 * rank; MPI_Wtime() < end;) {
        }
        MPI_Isendrecv(&rank, 1, MPI_INT, 1 - rank, 3, &value, 1, MPI_INT, 1 - rank, 3, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void use_newer_forms(void)
{
    double mine[4] = {rank, 1, 2, 3}, sums[4] = {0};
    MPI_Request request;
    MPI_Allreduce_c(mine, sums, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast_init(sums, 2, MPI_DOUBLE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    if (rank == 0)
        MPI_Psend_init(sums, 2, 2, MPI_DOUBLE, 1, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(mine, 2, 2, MPI_DOUBLE, 0, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0)
        MPI_Pready_range(0, 1, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    if (rank == 1)
        printf("%g %g\n", mine[0], mine[3]);
}
#endif

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    int level = 0;
#if MPI_VERSION >= 4
    if (strcmp(name, "session") == 0)
        return use_a_session();
#endif
    MPI_Init_thread(&argc, &argv, strcmp(name, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 10; i++)
        MPI_Allreduce(MPI_IN_PLACE, &level, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (strcmp(name, "threads") == 0)
        from_many_threads();
#if MPI_VERSION >= 4
    if (strcmp(name, "exchanges") == 0)
        start_exchanges();
    if (strcmp(name, "newer") == 0)
        use_newer_forms();
#endif
    if (strcmp(name, "tests") == 0)
        test_in_vain(strtol(argv[2], NULL, 10));
    if (argc > 2 && rank == strtol(argv[2], NULL, 10)) {
        for (const double end = MPI_Wtime() + 0.1; MPI_Wtime() < end;) {
        }
        if (strcmp(name, "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 7);
        if (strcmp(name, "kill") == 0)
            raise(SIGKILL);
        if (strcmp(name, "leave") == 0)
            return 0;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
