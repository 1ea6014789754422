/* Two ranks with equal work, whose calls are slow for other reasons than waiting: mpi_lookalikes CASE */
#include <mpi.h>
#include <string.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define PERSISTENT(name) MPI_##name##_init
#else
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#endif

enum { SIDE = 2048, LARGE = 1 << 20, NR_FIELDS = 4, ROUNDS = 40 };

static int rank, other, round_number;
static double out[SIDE * SIDE], in[SIDE * SIDE];

static void work(double seconds)
{
    for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) {
    }
}

static void columns(void)
{
    MPI_Datatype column;
    MPI_Type_vector(SIDE, 1, SIDE, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    for (int i = 0; i < 50; i++)
        MPI_Sendrecv(out + i, 1, column, other, 0, in + i, 1, column, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&column);
}

static void post(int field, MPI_Request *requests)
{
    MPI_Irecv(in + field * LARGE, LARGE, MPI_DOUBLE, other, field, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out + field * LARGE, LARGE, MPI_DOUBLE, other, field, MPI_COMM_WORLD, &requests[1]);
}

static void fields(void)
{
    MPI_Request requests[2 * NR_FIELDS];
    for (int field = 0; field < NR_FIELDS; field++)
        post(field, requests + 2 * field);
    for (int i = 0; i < 2 * NR_FIELDS; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static void header(void)
{
    MPI_Request requests[2];
    int size = 0;
    post(0, requests);
    MPI_Sendrecv(&rank, 1, MPI_INT, other, 9, &size, 1, MPI_INT, other, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void tested(void)
{
    MPI_Request requests[2];
    post(0, requests);
    for (int is_done = 0; !is_done;)
        MPI_Testall(2, requests, &is_done, MPI_STATUSES_IGNORE);
}

static void overlap(void)
{
    volatile double sum = 0;
    for (int i = 0, has_come = 0; i < 10000; i++) {
        for (int step = 0; step < 150; step++)
            sum = sum * 0.5 + step;
        MPI_Iprobe(other, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    }
}

static void typed(void)
{
    const int count = round_number % 2 ? LARGE : 1, counts[] = {count, count}, starts[] = {0, 8 * count};
    const MPI_Datatype types[] = {MPI_DOUBLE, MPI_DOUBLE};
    MPI_Alltoallw(out, counts, starts, types, in, counts, starts, types, MPI_COMM_WORLD);
}

/* These two do wait: too briefly to be sure, and for a small message in a large buffer. */
static void brief(void)
{
    for (int i = 0, sum = 0; i < 1000; i++) {
        work(rank ? 6e-6 : 0);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
}

static void roomy(void)
{
    MPI_Request request;
    if (round_number == 0)
        fields();
    work(rank ? 3e-3 : 0);
    if (rank) {
        MPI_Send(out, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
    } else {
        MPI_Irecv(in, LARGE, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* The receive is posted in time, but its rank is then away from MPI. */
static void absent(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Ssend(out, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(in, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &request);
    work(5e-3);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    static MPI_Request request;
    if (round_number == 0)
        PERSISTENT(Allreduce)(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    work(rank ? 5e-3 : 0);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it knows no MPI_Start
}

/* Nobody waits. The tests take a part of the time, and the rest is work. */
static void eager(void)
{
    for (int i = 0, has_come = 0; i < 5000; i++) {
        work(1e-6);
        MPI_Iprobe(other, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"columns", columns}, {"fields", fields},         {"header", header}, {"tested", tested},
                 {"overlap", overlap}, {"typed", typed},           {"brief", brief},   {"roomy", roomy},
                 {"absent", absent},   {"persistent", persistent}, {"eager", eager}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    memset(out, 1, sizeof out);
    memset(in, 1, sizeof in);
    MPI_Barrier(MPI_COMM_WORLD);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (round_number = 0; argc > 1 && strcmp(argv[1], cases[i].name) == 0 && round_number < ROUNDS; round_number++)
            cases[i].run();
    return MPI_Finalize();
}
