/* A software event of the kernel's, sampled for the calling thread into a ring. It needs no signal or descriptor. */
#ifndef COLLECTOR_PROBE_HOST_PERF_RING_H
#define COLLECTOR_PROBE_HOST_PERF_RING_H

#include <linux/perf_event.h>

#include "collector/probe/host/basics.h"

typedef struct perf_event_mmap_page PerfRing;

/* NULL if the kernel refuses. The ring is smaller than wanted if the limit on locked memory demands it. */
PerfRing *perf_ring_open(uint64_t event, uint64_t period, uint64_t fields, size_t wanted_bytes);
/* Its two steps, for who needs the descriptor. They give -1 and NULL if the kernel refuses. */
int perf_event_open_own(struct perf_event_attr attributes);
PerfRing *perf_ring_map(int event, size_t size);
/* A ring of the same form, for a signal handler to add samples of one field to. NULL without memory. */
PerfRing *perf_ring_make(size_t size);
void perf_ring_add(PerfRing *ring, uint64_t field);
void perf_ring_close(PerfRing *ring); /* or NULL */
/* Takes the fields of the next sample, a word each. False if there is none. */
bool perf_ring_next(PerfRing *ring, uint64_t *fields, size_t count);

#endif
