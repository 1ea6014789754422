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
    uint8_t partitions; /* by which the count is multiplied */
    uint8_t flag;       /* it is a test, and this is 0 if it has failed */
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
#define FILE_DIRECTION(X, L, verb) \
    FILE_ACCESS(L, verb, 3) FILE_ACCESS(L, verb##_all, 3) FILE_ACCESS(L, verb##_at, 4) FILE_ACCESS(L, verb##_at_all, 4) \
    FILE_ACCESS(L, verb##_shared, 3) FILE_ACCESS(L, verb##_ordered, 3) FILE_ACCESS(L, verb##_all_begin, 3) \
    FILE_ACCESS(L, verb##_at_all_begin, 4) FILE_ACCESS(L, verb##_ordered_begin, 3) \
    FILE_START(L, i##verb, 3) FILE_START(L, i##verb##_all, 3) FILE_START(L, i##verb##_at, 4) \
    FILE_START(L, i##verb##_at_all, 4) FILE_START(L, i##verb##_shared, 3) \
    FILE_OTHER(X, verb##_all_end) FILE_OTHER(X, verb##_at_all_end) FILE_OTHER(X, verb##_ordered_end)
#define FILE_OTHER(X, name) X(File_##name, file_##name, USE_LOCAL, NOTHING)
#define OPAQUE(X, Name, name) X(Name, name, USE_OPAQUE, NOTHING)
#define WINDOW(X, name, use) X(Win_##name, win_##name, use, NOTHING)
#define NEW_GROUP(X, Name, name, at) X(Name, name, USE_COLLECTIVE, .comm = 1, .new_comm = (at))
#define SEND(X, Name, name, use) \
    X(Name, name, use, MESSAGE) X(I##name, i##name, use, MESSAGE, .new_request = 7) \
    X(Name##_init, name##_init, use, MESSAGE, .new_request = 7, .is_persistent = true)

#define PARTITIONED(X, Name, name, use) \
    X(Name, name, use, DATA(3, 4), .partitions = 2, .peer = 5, .comm = 7, .new_request = 9, .is_persistent = true)

/*
 * X(C's name, Fortran's, the use, the other members of MpiFunction). L is for those that MPI 4 also has with large counts,
 * and X_EXTENDED and L_EXTENDED are for those that some libraries call MPIX_.
 */
#define MPI_FUNCTIONS(X, L) \
    X(Init, init, USE_INIT, NOTHING) X(Init_thread, init_thread, USE_INIT, NOTHING) \
    X(Finalize, finalize, USE_FINALIZE, NOTHING) \
    \
    SEND(L, Send, send, USE_SEND) SEND(L, Ssend, ssend, USE_SEND) SEND(L, Rsend, rsend, USE_SEND) \
    SEND(L, Bsend, bsend, USE_LOCAL) L(Buffer_detach, buffer_detach, USE_OPAQUE, NOTHING) \
    L(Recv, recv, USE_RECEIVE, MESSAGE, .status = 7) L(Irecv, irecv, USE_RECEIVE, MESSAGE, .new_request = 7) \
    L(Recv_init, recv_init, USE_RECEIVE, MESSAGE, .new_request = 7, .is_persistent = true) \
    L(Sendrecv, sendrecv, USE_EXCHANGE, TARGET, .comm = 11, .second = {7, 8, false, false}, .second_peer = 9, .status = 12) \
    L(Sendrecv_replace, sendrecv_replace, USE_EXCHANGE, TARGET, .comm = 8, .second = {2, 3, false, false}, .second_peer = 6, .status = 9) \
    L(Isendrecv, isendrecv, USE_EXCHANGE, TARGET, .comm = 11, .second = {7, 8, false, false}, .second_peer = 9, .new_request = 12) \
    L(Isendrecv_replace, isendrecv_replace, USE_EXCHANGE, TARGET, .comm = 8, .second = {2, 3, false, false}, .second_peer = 6, .new_request = 9) \
    X(Probe, probe, USE_RECEIVE, .peer = 1) X(Mprobe, mprobe, USE_RECEIVE, .peer = 1, .comm = 3, .status = 5) \
    X(Iprobe, iprobe, USE_LOCAL, .flag = 4) X(Improbe, improbe, USE_LOCAL, .flag = 4, .peer = 1, .comm = 3, .status = 6) \
    L(Mrecv, mrecv, USE_LOCAL, DATA(2, 3)) L(Imrecv, imrecv, USE_LOCAL, DATA(2, 3), .new_request = 5) \
    \
    PARTITIONED(X, Psend_init, psend_init, USE_SEND) PARTITIONED(X, Precv_init, precv_init, USE_RECEIVE) \
    X(Pready, pready, USE_LOCAL, NOTHING) X(Pready_range, pready_range, USE_LOCAL, NOTHING) \
    X(Pready_list, pready_list, USE_LOCAL, NOTHING) X(Parrived, parrived, USE_LOCAL, .flag = 3) \
    OPAQUE(L, Comm_detach_buffer, comm_detach_buffer) OPAQUE(L, Session_detach_buffer, session_detach_buffer) \
    OPAQUE(X, Buffer_flush, buffer_flush) OPAQUE(X, Comm_flush_buffer, comm_flush_buffer) \
    OPAQUE(X, Session_flush_buffer, session_flush_buffer) X(Buffer_iflush, buffer_iflush, USE_OPAQUE, .new_request = 1) \
    X(Comm_iflush_buffer, comm_iflush_buffer, USE_OPAQUE, .new_request = 2) \
    X(Session_iflush_buffer, session_iflush_buffer, USE_OPAQUE, .new_request = 2) \
    \
    X(Start, start, USE_START, .requests = 1) X(Startall, startall, USE_START, ARRAY) \
    X(Wait, wait, USE_COMPLETION, .requests = 1, .status = 2) X(Waitall, waitall, USE_COMPLETION, ARRAY, .status = 3) \
    X(Waitany, waitany, USE_COMPLETION, ARRAY, .completes_one = true, .indices = 3, .status = 4) \
    X(Waitsome, waitsome, USE_COMPLETION, ARRAY, .completes_one = true, .indices = 4, .status = 5) \
    X(Test, test, USE_LOCAL, .flag = 2, .requests = 1, .status = 3) X(Testall, testall, USE_LOCAL, .flag = 3, ARRAY, .status = 4) \
    X(Testany, testany, USE_LOCAL, .flag = 4, ARRAY, .indices = 3, .status = 5) \
    X(Testsome, testsome, USE_LOCAL, .flag = 3, ARRAY, .indices = 4, .status = 5) \
    X(Request_get_status, request_get_status, USE_LOCAL, .flag = 2) \
    X(Request_get_status_all, request_get_status_all, USE_LOCAL, .flag = 3) \
    X(Request_get_status_any, request_get_status_any, USE_LOCAL, .flag = 4) \
    X(Request_get_status_some, request_get_status_some, USE_LOCAL, .flag = 3) \
    \
    COLLECTIVE(X, Barrier, barrier, USE_COLLECTIVE, 1, NOTHING) \
    COLLECTIVE(L, Allreduce, allreduce, USE_COLLECTIVE, 6, DATA(3, 4)) \
    COLLECTIVE(L, Scan, scan, USE_COLLECTIVE, 6, DATA(3, 4)) COLLECTIVE(L, Exscan, exscan, USE_COLLECTIVE, 6, DATA(3, 4)) \
    COLLECTIVE(L, Reduce_scatter, reduce_scatter, USE_COLLECTIVE, 6, DATA_BY_RANK(3, 4)) \
    COLLECTIVE(L, Reduce_scatter_block, reduce_scatter_block, USE_COLLECTIVE, 6, DATA_FOR_EACH(3, 4)) \
    COLLECTIVE(L, Allgather, allgather, USE_COLLECTIVE, 7, DATA_FOR_EACH(5, 6)) \
    COLLECTIVE(L, Allgatherv, allgatherv, USE_COLLECTIVE, 8, DATA_BY_RANK(5, 7)) \
    COLLECTIVE(L, Alltoall, alltoall, USE_COLLECTIVE, 7, DATA_FOR_EACH(5, 6)) \
    COLLECTIVE(L, Alltoallv, alltoallv, USE_COLLECTIVE, 9, DATA_BY_RANK(6, 8)) \
    COLLECTIVE(L, Alltoallw, alltoallw, USE_OPAQUE, 9, NOTHING) \
    COLLECTIVE(L, Neighbor_allgather, neighbor_allgather, USE_COLLECTIVE, 7, DATA(2, 3)) \
    COLLECTIVE(L, Neighbor_allgatherv, neighbor_allgatherv, USE_COLLECTIVE, 8, DATA(2, 3)) \
    COLLECTIVE(L, Neighbor_alltoall, neighbor_alltoall, USE_COLLECTIVE, 7, DATA(2, 3)) \
    COLLECTIVE(L, Neighbor_alltoallv, neighbor_alltoallv, USE_OPAQUE, 9, NOTHING) \
    COLLECTIVE(L, Neighbor_alltoallw, neighbor_alltoallw, USE_OPAQUE, 9, NOTHING) \
    COLLECTIVE(L, Bcast, bcast, USE_FROM_ROOT, 5, DATA(2, 3), .second = {2, 3, false, false}, .peer = 4) \
    COLLECTIVE(L, Scatter, scatter, USE_FROM_ROOT, 8, DATA(5, 6), AT_ROOT(2, 3, false), .peer = 7) \
    COLLECTIVE(L, Scatterv, scatterv, USE_FROM_ROOT, 9, DATA(6, 7), AT_ROOT(2, 4, true), .peer = 8) \
    COLLECTIVE(L, Reduce, reduce, USE_TO_ROOT, 7, DATA(3, 4), .second = {3, 4, false, false}, .peer = 6) \
    COLLECTIVE(L, Gather, gather, USE_TO_ROOT, 8, DATA(2, 3), AT_ROOT(5, 6, false), .peer = 7) \
    COLLECTIVE(L, Gatherv, gatherv, USE_TO_ROOT, 9, DATA(2, 3), AT_ROOT(5, 7, true), .peer = 8) \
    \
    NEW_GROUP(X, Comm_dup, comm_dup, 2) NEW_GROUP(X, Comm_dup_with_info, comm_dup_with_info, 3) \
    X(Comm_idup, comm_idup, USE_COLLECTIVE, .comm = 1, .new_comm = 2, .new_request = 3) NEW_GROUP(X, Comm_split, comm_split, 4) \
    NEW_GROUP(X, Comm_split_type, comm_split_type, 5) NEW_GROUP(X, Comm_create, comm_create, 3) \
    NEW_GROUP(X, Comm_create_group, comm_create_group, 4) NEW_GROUP(X, Cart_create, cart_create, 6) NEW_GROUP(X, Cart_sub, cart_sub, 3) \
    NEW_GROUP(X, Graph_create, graph_create, 6) NEW_GROUP(X, Dist_graph_create, dist_graph_create, 9) \
    NEW_GROUP(X, Dist_graph_create_adjacent, dist_graph_create_adjacent, 10) NEW_GROUP(X, Intercomm_create, intercomm_create, 6) \
    NEW_GROUP(X, Intercomm_merge, intercomm_merge, 3) X(Comm_free, comm_free, USE_LOCAL, .new_comm = 1) \
    X(Comm_idup_with_info, comm_idup_with_info, USE_COLLECTIVE, .comm = 1, .new_comm = 3, .new_request = 4) \
    OPAQUE(X, Comm_create_from_group, comm_create_from_group) OPAQUE(X, Intercomm_create_from_groups, intercomm_create_from_groups) \
    OPAQUE(X, Comm_spawn, comm_spawn) OPAQUE(X, Comm_spawn_multiple, comm_spawn_multiple) OPAQUE(X, Comm_accept, comm_accept) \
    OPAQUE(X, Comm_connect, comm_connect) OPAQUE(X, Comm_join, comm_join) X(Comm_disconnect, comm_disconnect, USE_OPAQUE, .new_comm = 1) \
    OPAQUE(X, Open_port, open_port) OPAQUE(X, Close_port, close_port) OPAQUE(X, Publish_name, publish_name) \
    OPAQUE(X, Unpublish_name, unpublish_name) OPAQUE(X, Lookup_name, lookup_name) OPAQUE(X, Comm_set_info, comm_set_info) \
    OPAQUE(X_EXTENDED, Comm_agree, comm_agree) OPAQUE(X_EXTENDED, Comm_shrink, comm_shrink) \
    X_EXTENDED(Comm_iagree, comm_iagree, USE_OPAQUE, .new_request = 3) X_EXTENDED(Comm_ishrink, comm_ishrink, USE_OPAQUE, .new_request = 3) \
    \
    L(Put, put, USE_ONE_SIDED, TARGET) L(Get, get, USE_ONE_SIDED, TARGET) L(Accumulate, accumulate, USE_ONE_SIDED, TARGET) \
    L(Get_accumulate, get_accumulate, USE_ONE_SIDED, DATA(5, 6), .peer = 7) \
    L(Rput, rput, USE_ONE_SIDED, TARGET, .new_request = 9) L(Rget, rget, USE_ONE_SIDED, TARGET, .new_request = 9) \
    L(Raccumulate, raccumulate, USE_ONE_SIDED, TARGET, .new_request = 10) \
    L(Rget_accumulate, rget_accumulate, USE_ONE_SIDED, DATA(5, 6), .peer = 7, .new_request = 13) \
    X(Fetch_and_op, fetch_and_op, USE_LOCAL, NOTHING) X(Compare_and_swap, compare_and_swap, USE_LOCAL, NOTHING) \
    WINDOW(L, create, USE_COLLECTIVE) WINDOW(L, allocate, USE_COLLECTIVE) WINDOW(L, allocate_shared, USE_COLLECTIVE) \
    WINDOW(X, create_dynamic, USE_COLLECTIVE) WINDOW(X, free, USE_COLLECTIVE) WINDOW(X, fence, USE_FENCE) \
    WINDOW(X, post, USE_LOCAL) WINDOW(X, start, USE_OPAQUE) WINDOW(X, complete, USE_OPAQUE) WINDOW(X, wait, USE_OPAQUE) \
    WINDOW(X, lock, USE_OPAQUE) WINDOW(X, lock_all, USE_OPAQUE) WINDOW(X, unlock, USE_OPAQUE) WINDOW(X, unlock_all, USE_OPAQUE) \
    WINDOW(X, flush, USE_OPAQUE) WINDOW(X, flush_all, USE_OPAQUE) WINDOW(X, flush_local, USE_OPAQUE) \
    WINDOW(X, flush_local_all, USE_OPAQUE) WINDOW(X, set_info, USE_OPAQUE) X(Win_test, win_test, USE_LOCAL, .flag = 2) \
    \
    FILE_DIRECTION(X, L, read) FILE_DIRECTION(X, L, write) FILE_OTHER(X, open) FILE_OTHER(X, close) FILE_OTHER(X, sync) \
    FILE_OTHER(X, set_view) FILE_OTHER(X, set_size) FILE_OTHER(X, preallocate) FILE_OTHER(X, seek) FILE_OTHER(X, seek_shared) \
    FILE_OTHER(X, delete) FILE_OTHER(X, set_atomicity) FILE_OTHER(X, set_info)
/* clang-format on */

#endif
