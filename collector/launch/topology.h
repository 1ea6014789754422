/* The NUMA nodes, through hwloc. */
#ifndef COLLECTOR_LAUNCH_TOPOLOGY_H
#define COLLECTOR_LAUNCH_TOPOLOGY_H

#include "collector/tables/layout.h"

typedef struct {
    int nr_nodes;
    int64_t cache_size; /* of one node's last level; 0 if unknown */
    double remote_access_time;
    const char *source; /* of that time: measured, default or given */
} Topology;

/* Fills in the settings' nodes of CPUs. A time above 0 is taken as given. */
Topology topology_find(ProbeSettings *settings, double remote_access_time);

#endif
