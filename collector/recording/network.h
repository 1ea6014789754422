/* The constants of properties/network.asl, which explains them. */
#ifndef COLLECTOR_RECORDING_NETWORK_H
#define COLLECTOR_RECORDING_NETWORK_H

#include "asl/spec.h"

#define NETWORK_FILE "network.asl"

/* In nanoseconds, and bytes in a nanosecond. */
typedef struct {
    double latency, bandwidth;
} Speed;

typedef struct {
    Speed quick[2], usual[2], slowest[2]; /* by whether the run spans nodes */
    double fastest_bandwidth, packing_slowdown, length_spread, usual_finalize_time;
} Network;

/* False after it has reported an error. */
bool network_load(Network *network, Spec *spec);

#endif
