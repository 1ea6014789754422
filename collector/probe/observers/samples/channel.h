/* The probe's end of a thread's channel for stacks. */
#ifndef COLLECTOR_PROBE_OBSERVERS_SAMPLES_CHANNEL_H
#define COLLECTOR_PROBE_OBSERVERS_SAMPLES_CHANNEL_H

#include <sys/queue.h>

#include "collector/probe/host/perf_ring.h"
#include "collector/tables/stack_channel.h"

typedef struct ChannelEnd {
    StackChannel *shared; /* NULL unless it is open */
    PerfRing *ring;       /* only the launcher empties it; NULL with the timer */
    int pid;              /* a child from _Fork or clone runs no handler, and has neither mapping */
    LIST_ENTRY(ChannelEnd) links;
} ChannelEnd;

bool channel_open(ChannelEnd *end, bool with_perf);
void channel_close(ChannelEnd *end);
/* With up to so many bytes of the stack that the note's registers point to. Gives the size, or 0 without room. */
size_t channel_send(const ChannelEnd *end, StackNote note, size_t most_bytes);
void channels_after_fork(void);
void channels_count_unload(void);

#endif
