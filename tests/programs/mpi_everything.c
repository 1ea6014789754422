/* Calls of every kind, on two ranks. A comment has the bytes that both ranks together report for its line. */
#include <mpi.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define NO_STATUS MPI_STATUS_IGNORE

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows neither persistent requests nor tests

static int rank, other, out[100], in[100];
static const int counts[] = {2, 3}, places[] = {0, 10};
static MPI_Request request, pair[2];

static void messages(void)
{
    MPI_Status status;
    MPI_Message message;
    int flag = 0;
    if (rank == 0) {
        MPI_Send(out, 3, MPI_INT, 1, 1, WORLD);  /* 12 */
        MPI_Ssend(out, 4, MPI_INT, 1, 2, WORLD); /* 16 */
        MPI_Send(out, 5, MPI_INT, 1, 3, WORLD);  /* 20 */
    } else {
        MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status); /* 12 */
        printf("tag %d\n", status.MPI_TAG);
        MPI_Probe(0, 2, WORLD, NO_STATUS);                  /* 0 */
        MPI_Recv(in, 100, MPI_INT, 0, 2, WORLD, NO_STATUS); /* 16 */
        MPI_Mprobe(0, 3, WORLD, &message, NO_STATUS);       /* 0 */
        MPI_Mrecv(in, 5, MPI_INT, &message, NO_STATUS);     /* 20 */
    }
    MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);                                   /* 0 */
    MPI_Sendrecv(out, 2, MPI_INT, other, 0, in, 50, MPI_INT, other, 0, WORLD, NO_STATUS); /* 32 */
    MPI_Sendrecv_replace(in, 3, MPI_INT, other, 0, other, 0, WORLD, NO_STATUS);           /* 48 */
    MPI_Irecv(in, 50, MPI_INT, other, 0, WORLD, &pair[0]);                                /* 0 */
    MPI_Isend(out, 6, MPI_INT, other, 0, WORLD, &pair[1]);                                /* 48 */
    MPI_Waitany(2, pair, &flag, NO_STATUS);                                               /* 0 */
    for (flag = 0; !flag;)
        MPI_Testall(2, pair, &flag, MPI_STATUSES_IGNORE);      /* 0 */
    MPI_Recv_init(in, 7, MPI_INT, other, 0, WORLD, &pair[0]);  /* 0 */
    MPI_Send_init(out, 7, MPI_INT, other, 0, WORLD, &pair[1]); /* 0 */
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, pair);                     /* 168 */
        MPI_Waitall(2, pair, MPI_STATUSES_IGNORE); /* 0 */
    }
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);
}

/* What MPI ignores is given a type that is none. */
static void collectives(void)
{
    MPI_Datatype at_root = rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, elsewhere = rank == 0 ? MPI_DATATYPE_NULL : MPI_INT;
    void *sent = rank == 0 ? MPI_IN_PLACE : out, *received = rank == 0 ? MPI_IN_PLACE : in;
    const int *root_counts = rank == 0 ? counts : NULL, twos[] = {2, 2};
    MPI_Bcast(out, 3, MPI_INT, 0, WORLD);                                              /* 24 */
    MPI_Reduce(out, in, 4, MPI_INT, MPI_SUM, 1, WORLD);                                /* 32 */
    MPI_Gather(sent, 2, elsewhere, in, 2, at_root, 0, WORLD);                          /* 24 */
    MPI_Gatherv(sent, 3, elsewhere, in, root_counts, places, at_root, 0, WORLD);       /* 32 */
    MPI_Scatter(out, 3, at_root, received, 3, elsewhere, 0, WORLD);                    /* 36 */
    MPI_Scatterv(out, root_counts, places, at_root, received, 3, elsewhere, 0, WORLD); /* 32 */
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);          /* 32 */
    MPI_Allgatherv(out, counts[rank], MPI_INT, in, counts, places, MPI_INT, WORLD);    /* 40 */
    MPI_Alltoall(out, 3, MPI_INT, in, 3, MPI_INT, WORLD);                              /* 48 */
    MPI_Alltoallv(out, twos, places, MPI_INT, in, twos, places, MPI_INT, WORLD);       /* 32 */
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);                      /* 40 */
    MPI_Reduce_scatter_block(out, in, 4, MPI_INT, MPI_SUM, WORLD);                     /* 64 */
    MPI_Scan(out, in, 5, MPI_INT, MPI_SUM, WORLD);                                     /* 40 */
    MPI_Iallreduce(out, in, 6, MPI_INT, MPI_SUM, WORLD, &request);                     /* 48 */
    MPI_Wait(&request, NO_STATUS);                                                     /* 0 */
    MPI_Ibcast(out, 1, MPI_INT, 1, WORLD, &request);                                   /* 8 */
    MPI_Wait(&request, NO_STATUS);                                                     /* 0 */
    printf("sum %d\n", in[0] + in[5]);
}

static void communicators(void)
{
    MPI_Comm alone, between, ring;
    MPI_Comm_split(WORLD, rank, 0, &alone);                        /* 0 */
    MPI_Intercomm_create(alone, 0, WORLD, other, 9, &between);     /* 0 */
    MPI_Bcast(out, 3, MPI_INT, rank == 0 ? MPI_ROOT : 0, between); /* 0 */
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);   /* 0 */
    MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, ring);  /* 16 */
    MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
    printf("refused %d\n", MPI_Send(out, 1, MPI_DATATYPE_NULL, other, 0, ring) != MPI_SUCCESS);
    MPI_Comm_free(&ring); /* 0 */
}

static void windows_and_files(void)
{
    MPI_Win window;
    MPI_File file;
    int *memory = NULL;
    MPI_Win_allocate(400, 4, MPI_INFO_NULL, WORLD, &memory, &window); /* 0 */
    MPI_Win_fence(0, window);                                         /* 0 */
    MPI_Put(out, 4, MPI_INT, other, 0, 4, MPI_INT, window);           /* 32 */
    MPI_Win_fence(0, window);                                         /* 0 */
    MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window);                  /* 0 */
    MPI_Rget_accumulate(out, 2, MPI_INT, in, 2, MPI_INT, other, 0, 2, MPI_INT, MPI_SUM, window, &request);
    MPI_Wait(&request, NO_STATUS);                                                             /* 0 */
    MPI_Win_unlock(other, window);                                                             /* 0 */
    MPI_Win_free(&window);                                                                     /* 0 */
    MPI_File_open(WORLD, "values.bin", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file); /* 0 */
    MPI_File_write_at_all(file, 40L * rank, out, 10, MPI_INT, NO_STATUS);                      /* 80 */
    MPI_File_read(file, in, 5, MPI_INT, NO_STATUS);                                            /* 40 */
    MPI_File_close(&file);                                                                     /* 0 */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv); /* 0 */
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    for (int i = 0; i < 100; i++)
        out[i] = i + rank;
    messages();
    collectives();
    communicators();
    windows_and_files();
    MPI_Finalize(); /* 0 */
    return 0;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
