/* The launcher's end of one thread's channel. It unwinds each stack, and holds it until the thread says whose it is. */
#ifndef COLLECTOR_STACKS_CHANNEL_READER_H
#define COLLECTOR_STACKS_CHANNEL_READER_H

#include <linux/perf_event.h>

#include "collector/stacks/call_table.h"
#include "collector/tables/stack_channel.h"

typedef struct {
    AddressSpace space;
    CallTable table;
    int64_t lost_time;
    RegisterSampleList register_samples;
    uint64_t nr_offered; /* of those */
} StackedProcess;

typedef struct {
    OwnStack stack;
    StackUse use;
    int64_t time;
} HeldStack;

/* Equal stacks add up. */
typedef struct {
    Arena arena;
    Map by_stack;
    VECTOR(HeldStack *) all;
} HeldStacks;

typedef struct {
    StackedProcess *process;
    StackChannel *channel;
    int event; /* -1 with the timer */
    struct perf_event_mmap_page *ring;
    int64_t period;
    uint32_t nr_unloads;
    bool doubts_code; /* a library was unloaded, so an address may have been another one's */
    HeldStacks since_moment, of_serial_code;
    StackLink *forks[MOST_FORK_DEPTH + 1], *teams[MOST_FORK_DEPTH + 1]; /* by depth */
} ChannelReader;

/* It takes both descriptors over. False if they are not what the probe sends. */
bool channel_reader_open(ChannelReader *reader, int channel, int event);
/* True if the thread has had little to send beside its samples. */
bool channel_reader_drain(ChannelReader *reader);
void channel_reader_close(ChannelReader *reader);

#endif
