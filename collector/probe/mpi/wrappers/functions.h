/* The MPI functions that are recorded, and where each has the arguments that matter. */
#ifndef COLLECTOR_PROBE_MPI_WRAPPERS_FUNCTIONS_H
#define COLLECTOR_PROBE_MPI_WRAPPERS_FUNCTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    USE_LOCAL,  /* it waits for nobody, as far as can be told */
    USE_OPAQUE, /* it may wait, and how much it moves is not seen */
    USE_SEND,
    USE_RECEIVE,
    USE_EXCHANGE,
    USE_COLLECTIVE,
    USE_FROM_ROOT,
    USE_TO_ROOT,
    USE_ONE_SIDED,
    USE_FENCE,
    USE_START,
    USE_COMPLETION,
    USE_INIT,
    USE_FINALIZE,
} MpiUse;

/* Positions count from 1, and 0 is none. They are the same in C and Fortran. */
typedef struct {
    uint8_t count, type;
    bool is_for_each, has_counts; /* the count is one for each rank; or an array with each one's */
} Buffer;

typedef struct {
    const char *name;
    MpiUse use;
    Buffer buffer, second;                   /* the latter: what an exchange receives, or what the root has */
    uint8_t peer, second_peer, comm, status; /* a message's tag follows its peer */
    uint8_t new_comm, indices;               /* the latter: of the requests that it has completed, if not all */
    uint8_t new_request;                     /* it only starts the operation */
    uint8_t requests, nr_requests;
    uint8_t flag; /* it is a test, and this is 0 if it has failed */
    bool is_persistent, completes_one;
} MpiFunction;

/* clang-format off */
#define DATA(count, type) .buffer = {count, type, false, false}
#define DATA_FOR_EACH(count, type) .buffer = {count, type, true, false}
#define DATA_BY_RANK(counts, type) .buffer = {counts, type, true, true}
#define AT_ROOT(count, type, has_counts) .second = {count, type, true, has_counts}
#define TARGET DATA(2, 3), .peer = 4
#define MESSAGE TARGET, .comm = 6
#define ARRAY .nr_requests = 1, .requests = 2

/* A collective operation, its non-blocking twin, and its persistent one, which has an info before its request. */
#define COLLECTIVE(X, Name, name, use, at, ...) \
    X(Name, name, use, .comm = (at), __VA_ARGS__) X(I##name, i##name, use, .comm = (at), .new_request = (at) + 1, __VA_ARGS__) \
    X##_EXTENDED(Name##_init, name##_init, use, .comm = (at), .new_request = (at) + 2, .is_persistent = true, __VA_ARGS__)
#define NOTHING .status = 0
#define FILE_ACCESS(X, name, at) X(File_##name, file_##name, USE_LOCAL, DATA(at, (at) + 1))
#define FILE_START(X, name, at) X(File_##name, file_##name, USE_LOCAL, DATA(at, (at) + 1), .new_request = (at) + 2)
#define FILE_DIRECTION(X, verb) \
    FILE_ACCESS(X, verb, 3) FILE_ACCESS(X, verb##_all, 3) FILE_ACCESS(X, verb##_at, 4) FILE_ACCESS(X, verb##_at_all, 4) \
    FILE_ACCESS(X, verb##_shared, 3) FILE_ACCESS(X, verb##_ordered, 3) FILE_ACCESS(X, verb##_all_begin, 3) \
    FILE_ACCESS(X, verb##_at_all_begin, 4) FILE_ACCESS(X, verb##_ordered_begin, 3) \
    FILE_START(X, i##verb, 3) FILE_START(X, i##verb##_all, 3) FILE_START(X, i##verb##_at, 4) \
    FILE_START(X, i##verb##_at_all, 4) FILE_START(X, i##verb##_shared, 3) \
    FILE_OTHER(X, verb##_all_end) FILE_OTHER(X, verb##_at_all_end) FILE_OTHER(X, verb##_ordered_end)
#define FILE_OTHER(X, name) X(File_##name, file_##name, USE_LOCAL, NOTHING)
#define WINDOW(X, name, use) X(Win_##name, win_##name, use, NOTHING)
#define NEW_GROUP(X, Name, name, at) X(Name, name, USE_COLLECTIVE, .comm = 1, .new_comm = (at))
#define SEND(X, Name, name, use) \
    X(Name, name, use, MESSAGE) X(I##name, i##name, use, MESSAGE, .new_request = 7) \
    X(Name##_init, name##_init, use, MESSAGE, .new_request = 7, .is_persistent = true)

/* X(C's name, Fortran's, the use, the other members of Function), and X_EXTENDED likewise for those that Open MPI 4 calls MPIX_ */
#define MPI_FUNCTIONS(X) \
    X(Init, init, USE_INIT, NOTHING) X(Init_thread, init_thread, USE_INIT, NOTHING) \
    X(Finalize, finalize, USE_FINALIZE, NOTHING) \
    \
    SEND(X, Send, send, USE_SEND) SEND(X, Ssend, ssend, USE_SEND) SEND(X, Rsend, rsend, USE_SEND) \
    SEND(X, Bsend, bsend, USE_LOCAL) X(Buffer_detach, buffer_detach, USE_OPAQUE, NOTHING) \
    X(Recv, recv, USE_RECEIVE, MESSAGE, .status = 7) X(Irecv, irecv, USE_RECEIVE, MESSAGE, .new_request = 7) \
    X(Recv_init, recv_init, USE_RECEIVE, MESSAGE, .new_request = 7, .is_persistent = true) \
    X(Sendrecv, sendrecv, USE_EXCHANGE, TARGET, .comm = 11, .second = {7, 8, false, false}, .second_peer = 9, .status = 12) \
    X(Sendrecv_replace, sendrecv_replace, USE_EXCHANGE, TARGET, .comm = 8, .second = {2, 3, false, false}, .second_peer = 6, .status = 9) \
    X(Isendrecv, isendrecv, USE_EXCHANGE, TARGET, .comm = 11, .second = {7, 8, false, false}, .second_peer = 9, .new_request = 12) \
    X(Isendrecv_replace, isendrecv_replace, USE_EXCHANGE, TARGET, .comm = 8, .second = {2, 3, false, false}, .second_peer = 6, .new_request = 9) \
    X(Probe, probe, USE_RECEIVE, .peer = 1) X(Mprobe, mprobe, USE_RECEIVE, .peer = 1, .comm = 3, .status = 5) \
    X(Iprobe, iprobe, USE_LOCAL, .flag = 4) X(Improbe, improbe, USE_LOCAL, .flag = 4, .peer = 1, .comm = 3, .status = 6) \
    X(Mrecv, mrecv, USE_LOCAL, DATA(2, 3)) X(Imrecv, imrecv, USE_LOCAL, DATA(2, 3), .new_request = 5) \
    \
    X(Start, start, USE_START, .requests = 1) X(Startall, startall, USE_START, ARRAY) \
    X(Wait, wait, USE_COMPLETION, .requests = 1, .status = 2) X(Waitall, waitall, USE_COMPLETION, ARRAY, .status = 3) \
    X(Waitany, waitany, USE_COMPLETION, ARRAY, .completes_one = true, .indices = 3, .status = 4) \
    X(Waitsome, waitsome, USE_COMPLETION, ARRAY, .completes_one = true, .indices = 4, .status = 5) \
    X(Test, test, USE_LOCAL, .flag = 2, .requests = 1, .status = 3) X(Testall, testall, USE_LOCAL, .flag = 3, ARRAY, .status = 4) \
    X(Testany, testany, USE_LOCAL, .flag = 4, ARRAY, .indices = 3, .status = 5) \
    X(Testsome, testsome, USE_LOCAL, .flag = 3, ARRAY, .indices = 4, .status = 5) \
    X(Request_get_status, request_get_status, USE_LOCAL, .flag = 2) \
    \
    COLLECTIVE(X, Barrier, barrier, USE_COLLECTIVE, 1, NOTHING) \
    COLLECTIVE(X, Allreduce, allreduce, USE_COLLECTIVE, 6, DATA(3, 4)) \
    COLLECTIVE(X, Scan, scan, USE_COLLECTIVE, 6, DATA(3, 4)) COLLECTIVE(X, Exscan, exscan, USE_COLLECTIVE, 6, DATA(3, 4)) \
    COLLECTIVE(X, Reduce_scatter, reduce_scatter, USE_COLLECTIVE, 6, DATA_BY_RANK(3, 4)) \
    COLLECTIVE(X, Reduce_scatter_block, reduce_scatter_block, USE_COLLECTIVE, 6, DATA_FOR_EACH(3, 4)) \
    COLLECTIVE(X, Allgather, allgather, USE_COLLECTIVE, 7, DATA_FOR_EACH(5, 6)) \
    COLLECTIVE(X, Allgatherv, allgatherv, USE_COLLECTIVE, 8, DATA_BY_RANK(5, 7)) \
    COLLECTIVE(X, Alltoall, alltoall, USE_COLLECTIVE, 7, DATA_FOR_EACH(5, 6)) \
    COLLECTIVE(X, Alltoallv, alltoallv, USE_COLLECTIVE, 9, DATA_BY_RANK(6, 8)) \
    COLLECTIVE(X, Alltoallw, alltoallw, USE_OPAQUE, 9, NOTHING) \
    COLLECTIVE(X, Neighbor_allgather, neighbor_allgather, USE_COLLECTIVE, 7, DATA(2, 3)) \
    COLLECTIVE(X, Neighbor_allgatherv, neighbor_allgatherv, USE_COLLECTIVE, 8, DATA(2, 3)) \
    COLLECTIVE(X, Neighbor_alltoall, neighbor_alltoall, USE_COLLECTIVE, 7, DATA(2, 3)) \
    COLLECTIVE(X, Neighbor_alltoallv, neighbor_alltoallv, USE_OPAQUE, 9, NOTHING) \
    COLLECTIVE(X, Neighbor_alltoallw, neighbor_alltoallw, USE_OPAQUE, 9, NOTHING) \
    COLLECTIVE(X, Bcast, bcast, USE_FROM_ROOT, 5, DATA(2, 3), .second = {2, 3, false, false}, .peer = 4) \
    COLLECTIVE(X, Scatter, scatter, USE_FROM_ROOT, 8, DATA(5, 6), AT_ROOT(2, 3, false), .peer = 7) \
    COLLECTIVE(X, Scatterv, scatterv, USE_FROM_ROOT, 9, DATA(6, 7), AT_ROOT(2, 4, true), .peer = 8) \
    COLLECTIVE(X, Reduce, reduce, USE_TO_ROOT, 7, DATA(3, 4), .second = {3, 4, false, false}, .peer = 6) \
    COLLECTIVE(X, Gather, gather, USE_TO_ROOT, 8, DATA(2, 3), AT_ROOT(5, 6, false), .peer = 7) \
    COLLECTIVE(X, Gatherv, gatherv, USE_TO_ROOT, 9, DATA(2, 3), AT_ROOT(5, 7, true), .peer = 8) \
    \
    NEW_GROUP(X, Comm_dup, comm_dup, 2) NEW_GROUP(X, Comm_dup_with_info, comm_dup_with_info, 3) \
    X(Comm_idup, comm_idup, USE_COLLECTIVE, .comm = 1, .new_comm = 2, .new_request = 3) NEW_GROUP(X, Comm_split, comm_split, 4) \
    NEW_GROUP(X, Comm_split_type, comm_split_type, 5) NEW_GROUP(X, Comm_create, comm_create, 3) \
    NEW_GROUP(X, Comm_create_group, comm_create_group, 4) NEW_GROUP(X, Cart_create, cart_create, 6) NEW_GROUP(X, Cart_sub, cart_sub, 3) \
    NEW_GROUP(X, Graph_create, graph_create, 6) NEW_GROUP(X, Dist_graph_create, dist_graph_create, 9) \
    NEW_GROUP(X, Dist_graph_create_adjacent, dist_graph_create_adjacent, 10) NEW_GROUP(X, Intercomm_create, intercomm_create, 6) \
    NEW_GROUP(X, Intercomm_merge, intercomm_merge, 3) X(Comm_free, comm_free, USE_LOCAL, .new_comm = 1) \
    \
    X(Put, put, USE_ONE_SIDED, TARGET) X(Get, get, USE_ONE_SIDED, TARGET) X(Accumulate, accumulate, USE_ONE_SIDED, TARGET) \
    X(Get_accumulate, get_accumulate, USE_ONE_SIDED, DATA(5, 6), .peer = 7) \
    X(Rput, rput, USE_ONE_SIDED, TARGET, .new_request = 9) X(Rget, rget, USE_ONE_SIDED, TARGET, .new_request = 9) \
    X(Raccumulate, raccumulate, USE_ONE_SIDED, TARGET, .new_request = 10) \
    X(Rget_accumulate, rget_accumulate, USE_ONE_SIDED, DATA(5, 6), .peer = 7, .new_request = 13) \
    X(Fetch_and_op, fetch_and_op, USE_LOCAL, NOTHING) X(Compare_and_swap, compare_and_swap, USE_LOCAL, NOTHING) \
    WINDOW(X, create, USE_COLLECTIVE) WINDOW(X, allocate, USE_COLLECTIVE) WINDOW(X, allocate_shared, USE_COLLECTIVE) \
    WINDOW(X, create_dynamic, USE_COLLECTIVE) WINDOW(X, free, USE_COLLECTIVE) WINDOW(X, fence, USE_FENCE) \
    WINDOW(X, post, USE_LOCAL) WINDOW(X, start, USE_OPAQUE) WINDOW(X, complete, USE_OPAQUE) WINDOW(X, wait, USE_OPAQUE) \
    WINDOW(X, lock, USE_OPAQUE) WINDOW(X, lock_all, USE_OPAQUE) WINDOW(X, unlock, USE_OPAQUE) WINDOW(X, unlock_all, USE_OPAQUE) \
    WINDOW(X, flush, USE_OPAQUE) WINDOW(X, flush_all, USE_OPAQUE) WINDOW(X, flush_local, USE_OPAQUE) \
    WINDOW(X, flush_local_all, USE_OPAQUE) X(Win_test, win_test, USE_LOCAL, .flag = 2) \
    \
    FILE_DIRECTION(X, read) FILE_DIRECTION(X, write) FILE_OTHER(X, open) FILE_OTHER(X, close) FILE_OTHER(X, sync) \
    FILE_OTHER(X, set_view) FILE_OTHER(X, set_size) FILE_OTHER(X, preallocate) FILE_OTHER(X, seek) FILE_OTHER(X, seek_shared)
/* clang-format on */

#endif
