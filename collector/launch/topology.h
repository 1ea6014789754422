/* The NUMA nodes, through hwloc. */
#ifndef COLLECTOR_LAUNCH_TOPOLOGY_H
#define COLLECTOR_LAUNCH_TOPOLOGY_H

#include "collector/recording/recording.h"

/* Fills in the settings' nodes of CPUs. A time above 0 is taken as given. */
Topology topology_find(ProbeSettings *settings, double remote_access_time);

#endif
