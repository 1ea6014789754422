/* The bytes between ranks as a square that fits a picture: with many ranks, neighbours share a row and a column. */
#ifndef ENGINE_REPORT_VIEWS_TRAFFIC_MATRIX_H
#define ENGINE_REPORT_VIEWS_TRAFFIC_MATRIX_H

#include "engine/profile/store.h"

typedef struct {
    size_t size; /* 0 without messages */
    size_t nr_ranks, ranks_in_cell;
    double *bytes, *nr_messages; /* a row for each sender */
} TrafficMatrix;

TrafficMatrix traffic_matrix(Arena *arena, const Store *store, Value experiment, size_t largest_size);

#endif
