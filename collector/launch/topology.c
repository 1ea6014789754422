#include "collector/launch/topology.h"

#include <hwloc.h>
#include <math.h>
#include <pthread.h>

/* Between two sockets of a server, from about 85 ns locally to 145. */
static const double USUAL_REMOTE_ACCESS_TIME = 60e-9;

typedef struct {
    hwloc_topology_t machine;
    size_t nr_lines; /* a power of two */
    double extra_seconds;
} LatencyTrial;

/* Each load depends on the one before, in an order that no prefetcher follows. NAN if the node gives no memory. */
static double latency_to(const LatencyTrial *trial, hwloc_obj_t node)
{
    enum { STEPS = 50000, TRIES = 4, STRIDE = CACHE_LINE_SIZE / sizeof(size_t) };
    const size_t size = trial->nr_lines * CACHE_LINE_SIZE;
    volatile size_t *lines = hwloc_alloc_membind(trial->machine, size, node->nodeset, HWLOC_MEMBIND_BIND,
                                                 HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT);
    if (!lines)
        return NAN;
    for (size_t i = 0; i < trial->nr_lines; i++)
        lines[i * STRIDE] = (i * 1664525 + 1013904223) % trial->nr_lines;
    double shortest = INFINITY;
    size_t next = 0;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        const int64_t start = read_clock(CLOCK_MONOTONIC);
        for (int step = 0; step < STEPS; step++)
            next = lines[next * STRIDE];
        shortest = fmin(shortest, (double)(read_clock(CLOCK_MONOTONIC) - start) / 1e9 / STEPS);
    }
    hwloc_free(trial->machine, (void *)lines, size);
    return shortest;
}

/* On a thread of its own, since the command inherits the launcher's binding. */
static void *measure(void *argument)
{
    enum { MOST_TRIED = 3 };
    LatencyTrial *trial = argument;
    const int count = hwloc_get_nbobjs_by_type(trial->machine, HWLOC_OBJ_NUMANODE);
    hwloc_obj_t home = hwloc_get_obj_by_type(trial->machine, HWLOC_OBJ_NUMANODE, 0);
    if (hwloc_set_cpubind(trial->machine, home->cpuset, HWLOC_CPUBIND_THREAD) != 0)
        return NULL;
    const int nr_tried = count - 1 < MOST_TRIED ? count - 1 : MOST_TRIED;
    double remote = 0;
    for (int i = 1; i <= nr_tried; i++)
        remote += latency_to(
            trial, hwloc_get_obj_by_type(trial->machine, HWLOC_OBJ_NUMANODE, (unsigned)(i * (count - 1) / nr_tried)));
    trial->extra_seconds = remote / nr_tried - latency_to(trial, home);
    return NULL;
}

static double measured_remote_access_time(hwloc_topology_t machine, int64_t cache_size)
{
    enum { SMALLEST_TRIAL = 32 << 20, LARGEST_TRIAL = 512 << 20 };
    size_t size = SMALLEST_TRIAL;
    while (size < LARGEST_TRIAL && (int64_t)size < 4 * cache_size)
        size *= 2;
    LatencyTrial trial = {machine, size / CACHE_LINE_SIZE, NAN};
    pthread_t thread;
    if (pthread_create(&thread, NULL, measure, &trial) == 0)
        pthread_join(thread, NULL);
    return trial.extra_seconds;
}

static int64_t last_cache_of(hwloc_topology_t machine, hwloc_obj_t node)
{
    int64_t size = 0;
    for (hwloc_obj_type_t level = HWLOC_OBJ_L5CACHE; level >= HWLOC_OBJ_L1CACHE && !size; level--)
        for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(machine, level, cache));)
            size += hwloc_bitmap_intersects(cache->cpuset, node->cpuset) ? (int64_t)cache->attr->cache.size : 0;
    return size;
}

/* A node of memory alone has the CPUs of the node beside it, which comes first. */
static void note_nodes(hwloc_topology_t machine, Topology *topology, ProbeSettings *settings)
{
    topology->nr_nodes = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE);
    for (int i = topology->nr_nodes; i-- > 0;) {
        hwloc_obj_t node = hwloc_get_obj_by_type(machine, HWLOC_OBJ_NUMANODE, (unsigned)i);
        for (unsigned cpu = 0; cpu < 64 * CPU_MASK_WORDS; cpu++)
            if (hwloc_bitmap_isset(node->cpuset, cpu))
                settings->node_of_cpu[cpu] = (uint16_t)node->os_index;
        topology->cache_size = last_cache_of(machine, node);
    }
}

Topology topology_find(ProbeSettings *settings, double remote_access_time)
{
    Topology topology = {1, 0, remote_access_time, "given"};
    double measured = NAN;
    hwloc_topology_t machine = NULL;
    if (hwloc_topology_init(&machine) == 0 && hwloc_topology_load(machine) == 0) {
        note_nodes(machine, &topology, settings);
        if (topology.nr_nodes > 1 && remote_access_time <= 0)
            measured = measured_remote_access_time(machine, topology.cache_size);
    }
    if (machine)
        hwloc_topology_destroy(machine);
    if (remote_access_time <= 0) {
        topology.remote_access_time = isnan(measured) ? USUAL_REMOTE_ACCESS_TIME : fmax(measured, 0);
        topology.source = isnan(measured) ? "default" : "measured";
    }
    return topology;
}
