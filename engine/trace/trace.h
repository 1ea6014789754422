/*
 * A trace in memory, and the passes over it, which trace.c lists in order. Things refer to each other by index, and
 * times are nanoseconds.
 */
#ifndef ENGINE_TRACE_TRACE_H
#define ENGINE_TRACE_TRACE_H

#include "engine/import/call_tree.h"

#define NONE UINT32_MAX

typedef enum {
    USAGE_OTHER,
    USAGE_IGNORED,       /* the tool's own */
    USAGE_TEAM,          /* a member's part in a parallel region */
    USAGE_IMPLICIT_TASK, /* the same, unless it is within such a part or on a first thread */
    USAGE_BARRIER,
    USAGE_MUTEX, /* asking for a critical section, with its block within */
    USAGE_LOCK,  /* only asking */
    USAGE_BLOCK,
    USAGE_CREATION,
    USAGE_MPI_LOCAL, /* it waits for no partner that a trace could show */
    USAGE_MPI_BLOCKING,
    USAGE_MPI_TEST,
} Usage;

typedef struct {
    const Timer *timer;
    Usage usage;
} TraceRegion;

typedef struct {
    uint64_t id, nr_events; /* in the archive */
    uint32_t process, number;
    uint32_t first, end; /* its visits; the first spans them all */
    bool is_counted;     /* it is its process's first, or was in a team */
    bool has_unseen_receives;
} TraceThread;

typedef enum { VISIT_HAS_MESSAGE = 1, VISIT_HAS_COLLECTIVE = 2, VISIT_IS_UNMATCHED = 4 } VisitFlag;

/* Each comes before those within it. */
typedef struct {
    int64_t start, end, own; /* the last: without those within it */
    uint32_t region, parent, thread, cell;
    uint32_t nr_failures; /* of a test, which may stand for many */
    uint32_t flags;
} Visit;

typedef struct {
    uint32_t id;
    VECTOR(uint32_t) threads; /* by rank; none for MPI_COMM_SELF */
    uint32_t size;            /* which is less than their number if events give world ranks */
} Communicator;

/* One side of a message. */
typedef struct {
    int64_t start;
    uint32_t call, completion;
    uint32_t from, to; /* processes; NONE for a receive that never completed */
    uint32_t communicator, tag;
    uint64_t size;
} Endpoint;

typedef VECTOR(Endpoint) EndpointList;

typedef struct {
    uint32_t send, send_completion, post, receive, tag;
    uint32_t taker; /* see the model */
    uint64_t size;
} Message;

typedef enum { NEEDS_ALL, NEEDS_ROOT, ROOT_NEEDS_ALL, NEEDS_OTHER } Dependence;

/* One member's side of a collective operation or a barrier. */
typedef struct {
    int64_t start;
    uint32_t call, completion; /* the latter is NONE if its waiting is counted elsewhere */
    uint32_t instance;
    const Communicator *communicator;
    Dependence dependence;
    bool is_root;
    uint64_t size;
} Arrival;

typedef VECTOR(Arrival) ArrivalList;

typedef struct {
    uint32_t first, count; /* its arrivals, the earliest first */
    Dependence dependence;
    uint32_t root; /* a visit, or NONE */
} Meeting;

typedef VECTOR(Meeting) MeetingList;

typedef struct {
    uint32_t visit;
    uint32_t master;                  /* the visit of the thread that forked, or NONE */
    int64_t fork, join;               /* once teams are linked: when this member began and ended */
    const Communicator *communicator; /* or NULL */
} TeamPart;

typedef struct {
    uint32_t request, previous; /* a visit, and a turn */
    uint32_t process, lock;
    int64_t acquired, released;
} LockTurn;

typedef enum { FOR_SENDER, FOR_RECEIVER, FOR_GROUP, FOR_ROOT, AS_ROOT, BY_POLLING, FOR_THREAD, NR_REASONS } Reason;

typedef struct {
    uint32_t visit, awaited;
    int64_t from, until;
    Reason reason;
    uint32_t cause; /* the node in which the awaited thread was meanwhile */
} Wait;

/* What one thread did at one node of the call tree. */
typedef struct {
    uint32_t node, thread;
    int64_t nr_visits, inclusive, exclusive, ctrl, passed_on, induced, critical;
    int64_t stalled;      /* in the runtime for so long that it most likely had no CPU, which no trace shows */
    int64_t closing_wait; /* at the end of a team that has no barrier there */
    int64_t waits[NR_REASONS], unexplained, doubtful; /* the last: failed tests while data may be under way */
    int64_t nr_failures, nr_messages, bytes;
} TraceCell;

/* A barrier with the interval before it, over its team; or one visit. */
typedef struct {
    uint32_t node;
    int64_t start, duration, buckets[NR_BUCKETS], passed_on;
    int64_t ordinal; /* among its region's, once it is kept */
} TraceInstance;

typedef struct {
    uint32_t thread;
    int64_t start, end;
} PathSegment;

typedef struct {
    CallTree *tree;
    const char *id;              /* of one of aslcheck's own */
    bool has_own_clocks;         /* each process counts from its own start */
    bool is_cut;                 /* it ends before the run does */
    VECTOR(TraceRegion) regions; /* that of the threads' first visits comes first */
    VECTOR(TraceThread) threads; /* by process and number */
    uint32_t nr_processes;
    VECTOR(Visit) visits;
    EndpointList sends, receives;
    VECTOR(Message) messages;
    ArrivalList arrivals, barrier_arrivals;
    MeetingList collectives, barriers;
    VECTOR(TeamPart) parts; /* in order of their visits, until account_barriers */
    VECTOR(LockTurn) turns;
    VECTOR(Wait) waits;
    VECTOR(TraceCell) cells;
    VECTOR(TraceInstance) intervals;
    VECTOR(PathSegment) critical_path;
} Events;

static inline Usage usage_of(const Events *events, uint32_t visit)
{
    return events->regions.items[events->visits.items[visit].region].usage;
}

static inline uint32_t process_of(const Events *events, uint32_t visit)
{
    return events->threads.items[events->visits.items[visit].thread].process;
}

static inline TraceCell *cell_of(const Events *events, uint32_t visit)
{
    return &events->cells.items[events->visits.items[visit].cell];
}

/* The first visit after all that are within this one. */
static inline uint32_t after_subtree(const Events *events, uint32_t visit)
{
    uint32_t next = visit + 1;
    while (next < events->visits.count && events->visits.items[next].parent != NONE &&
           events->visits.items[next].parent >= visit)
        next++;
    return next;
}

bool read_otf2(Events *events, const char *anchor); /* otf2_definitions.c */
void match_messages(Events *events);                /* matching.c */
void match_collectives(Events *events);
int compare_arrivals(const void *a, const void *b); /* by instance, then by time */
void align_clocks(Events *events);                  /* clocks.c */
void link_teams(Events *events);                    /* teams.c */
/* What a plain thread does stands beside that thread's own visit, whose time is left out. */
uint32_t parent_beyond_role(const Events *events, const Visit *visit);
void assign_cells(Events *events);      /* cells.c */
void account_barriers(Events *events);  /* barriers.c */
void find_mpi_waits(Events *events);    /* mpi_waits.c */
void find_thread_waits(Events *events); /* thread_waits.c */
/* Cut to the visit's end, and dropped if nothing is left. */
void add_wait(Events *events, uint32_t visit, uint32_t awaited, int64_t from, int64_t until, Reason reason);
void find_causes(Events *events); /* causes.c */
enum { MOST_LOOKS = 9 };
/* The awaited thread's nodes at evenly spread times of the wait. Gives how many. */
size_t look_into(const Events *events, const Wait *wait, uint32_t nodes[MOST_LOOKS]);
void find_critical_path(Events *events);
void fill_call_tree(Events *events); /* cells.c */

/* These take each node's summary from the call tree. */
/* Gives the MPI sites whose partners are known. A recorded profile keeps its own figures for all others. */
ValueList store_waits(const Events *events, Store *store, Value experiment, bool is_recorded);    /* figures.c */
void store_sampled_instances(const Events *events, Store *store);                                 /* instances.c */
void store_narrow_teams(const Events *events, Store *store);                                      /* narrow_teams.c */
void store_events(const Events *events, Store *store, Value experiment, ValueList matched_sites); /* objects.c */

#endif
