/*
 * The channel through which one thread's stacks reach the launcher, which unwinds them while the program runs. The
 * thread passes it over a socket, with the perf event that samples its stack. It is apart from the tables, since those
 * may be written to a file, and a stack's bytes are the user's data.
 */
#ifndef COLLECTOR_TABLES_STACK_CHANNEL_H
#define COLLECTOR_TABLES_STACK_CHANNEL_H

#include "collector/tables/layout.h"

enum {
    SAMPLED_STACK_SIZE = 32 * 1024, /* the kernel reserves this for each sample, whatever it copies */
    NOTED_STACK_SIZE = 64 * 1024,
    STACK_RING_SIZE = 256 * 1024, /* with the thread's other rings, within what any user may lock for each CPU */
    CHANNEL_RING_SIZE = 512 * 1024,
    STACK_PERIOD_FACTOR = 2, /* perf samples stacks so many times more rarely than addresses */
    MOST_FORK_DEPTH = 16,
};

typedef enum {
    NOTE_PADDING,   /* up to the ring's end */
    NOTE_SAMPLE,    /* from the timer */
    NOTE_REGISTERS, /* of the same, in place of a stack's bytes */
    NOTE_IO,
    NOTE_ALLOCATION, /* its time counts bytes that the kernel has yet to map */
    NOTE_FORK,       /* the call that opened the team at that depth */
    NOTE_MOMENT,     /* the samples and the I/O since the last one are that row's; with path 0, nobody's */
    NOTE_SERIAL,     /* the row of the serial code that has just ended */
    NOTE_LOSS,       /* waiting or overhead in that row; without registers, at the innermost team's end */
} NoteKind;

/* In a moment: the serial code whose row a later note will give. */
#define PATH_OF_OPEN_SERIAL_CODE UINT64_MAX

/* The stack's bytes follow it, from the stack pointer up. */
typedef struct {
    uint32_t size; /* with those, and rounded up to whole notes */
    uint16_t kind, depth;
    uint64_t stack_size;
    uint64_t path, task_path;
    int64_t time;
    uint64_t ring_head; /* of a moment: how far the kernel had filled the ring of samples */
    uint64_t unused[6];
    Registers registers;
} StackNote;

_Static_assert(CHANNEL_RING_SIZE % sizeof(StackNote) == 0, "a note never straddles the ring's end");

typedef struct {
    int64_t process_start; /* with the process id, this tells which segment of the tables is the thread's */
    int32_t pid, thread_id;
    _Atomic int64_t period; /* at which the launcher is to have perf sample */
    _Atomic uint32_t nr_unloads, has_ended;
    _Atomic uint64_t head;
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t tail;
    _Alignas(CACHE_LINE_SIZE) char ring[CHANNEL_RING_SIZE];
} StackChannel;

#endif
