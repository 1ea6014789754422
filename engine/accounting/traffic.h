/* Who has sent how much to whom. */
#ifndef ENGINE_ACCOUNTING_TRAFFIC_H
#define ENGINE_ACCOUNTING_TRAFFIC_H

#include "engine/accounting/sums.h"

typedef struct {
    int64_t sender, receiver; /* the latter is negative if it is not known */
    double nr_messages, bytes;
} Traffic;

typedef VECTOR(Traffic) TrafficList;

/* Sorts the list, and gives the experiment the sum for each pair. */
void store_traffic(Store *store, Value experiment, TrafficList all);

#endif
