/* What a thread writes for --trace, in chunks within the tables. The launcher turns it into an OTF2 archive. */
#ifndef COLLECTOR_TABLES_TRACE_EVENTS_H
#define COLLECTOR_TABLES_TRACE_EVENTS_H

#include "collector/tables/layout.h"

/* Each comment says what the subject and the detail are, and which of the other members count. */
typedef enum {
    EVENT_ENTER,    /* a row's path; EntryMark */
    EVENT_LEAVE,    /* a row's path */
    EVENT_SPAN,     /* a row's path; its end; number: the failed tests that it stands for */
    EVENT_ACQUIRE,  /* a lock; whether a block begins */
    EVENT_RELEASE,  /* a lock; whether a block ends */
    EVENT_FORK,     /* a team's serial number; its region's path */
    EVENT_BEGIN,    /* the team; number: the member's */
    EVENT_ARRIVE,   /* at a barrier; number: the interval's, within the region */
    EVENT_RESUME,   /* number: the next interval's */
    EVENT_INTERVAL, /* the team; the path of the interval's row; number: as above */
    EVENT_JOIN,     /* the team */

    /* These lie within an MPI call. Their subject is a request, or 0 for what is over when the call is. */
    EVENT_COMMUNICATOR, /* what all members know it by; peer: this one's rank in it; tag: its size */
    EVENT_SEND,         /* bytes; peer, tag, communicator */
    EVENT_RECEIVE,      /* the same */
    EVENT_COLLECTIVE,   /* bytes; peer: the root, or -1; communicator */
    EVENT_START,        /* of a persistent request */
    EVENT_COMPLETE,     /* bytes; peer and tag, if a status tells them, else -1 */
} EventKind;

typedef enum { ENTRY_PLAIN, ENTRY_EXECUTOR, ENTRY_CREATION } EntryMark;

typedef struct {
    uint8_t kind;
    uint8_t is_persistent; /* the request is only prepared */
    uint32_t number;       /* in MPI: the communicator's, which is 0 for MPI_COMM_WORLD */
    int64_t time;
    uint64_t subject, detail;
    int32_t peer, tag;
} Event;

enum { EVENTS_PER_CHUNK = 1638 }; /* to fill 64 KiB */

typedef struct {
    uint32_t next, count;
    Event events[EVENTS_PER_CHUNK];
} EventChunk;

#endif
