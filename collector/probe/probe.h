/*
 * The library that is loaded into the program. Three front ends (gomp_*.c for libgomp, ompt.c and kmp.c for LLVM's and
 * Intel's runtimes, pomp2.c for OPARI2's instrumentation) turn the runtimes' calls into the events declared here. Each
 * thread writes only its own rows, and takes no lock, allocates nothing and makes no system call, except the first time
 * it meets a construct and to read its CPU time about once a millisecond.
 */
#ifndef COLLECTOR_PROBE_PROBE_H
#define COLLECTOR_PROBE_PROBE_H

#include <stddef.h>

#include "collector/trace_events.h"

#define EXPORTED __attribute__((visibility("default")))
#define RARE __attribute__((cold))
#define CALLER __builtin_return_address(0)
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
    PREFETCH_REACH = 4096,
    MOST_NESTED_TEAMS = 16,
    MOST_FRAMES = 4096,
    MOST_CAUSES = 6,
    MOST_HELD_LOCKS = 16,
    MOST_BRIEF_TASKS = 4,
    MOST_SCOPES = 512,
    NR_RECENT_SITES = 64,
};

typedef enum { FRONT_GOMP, FRONT_OMPT, FRONT_POMP2, FRONT_ANY } FrontEnd;

/* Time by which a thread was held up, and for which others may wait at the next barrier. */
typedef struct {
    const Row *row;
    int64_t amount;
} Cause;

/* Figures for a stretch or for serial code, whose row is known only when it has ended. */
typedef struct {
    uint32_t count;
    struct PendingTable *table;
} PendingFigures;

/* What one member reports of one stretch. The master reads it once the barrier has released the team. */
typedef struct {
    _Alignas(64) uint64_t ordinal;
    int64_t begin, arrival, finish; /* finish: the end of its last task in the barrier, else its arrival */
    int64_t nested, nested_in_barrier;
    int64_t own_no_cpu, own_probe, own_io; /* outside nested constructs */
    int64_t no_cpu, probe;                 /* with them */
    int64_t construct_work, construct_ctrl;
    int64_t after_single; /* from skipping a single to the next construct */
    uint32_t nr_tasks;
    int32_t cpu;
    uint8_t is_new_thread, nr_causes;
    PendingFigures pending;
    Cause causes[MOST_CAUSES];
} Report;

/* One is read while the other is written. A CPU prefetches within a page, and would take its neighbour's lines. */
typedef struct {
    _Alignas(PREFETCH_REACH) Report of_parity[2];
} ReportPair;

typedef struct {
    /* Members read this part, which changes as little as can be, and most of the time only its first cache line. */
    uint64_t path, first_ordinal;
    Site site;
    uint32_t outer_width;
    uint32_t capacity;
    FrontEnd front_end;
    const struct Runtime *runtime;
    ReportPair *reports;               /* by member */
    _Atomic uint64_t task_ordinal;     /* the latest stretch in which a task was created */
    _Atomic uint64_t eventful_ordinal; /* the latest whose reports hold more than times */
    uint64_t user_region, serial;      /* the latter only while tracing */
    _Atomic bool has_detached_tasks, was_crowded;
    const struct Member *master, *outer; /* the latter: the master's part in the enclosing team, or NULL */
    struct Window *_Atomic window;       /* page sampling's own */

    /* The master's own. */
    _Alignas(PREFETCH_REACH) RowKind kind;
    Site caller;
    uint64_t parent_path, scope;
    bool is_top_level;
    uint32_t size;
    uint64_t ordinal;
    int64_t forked, released;
    Row *row, *previous_row; /* the region's, and that of the barrier that released the present stretch */
    Instance previous;       /* complete only when the members have left that barrier */
    uint64_t previous_count; /* that it stands for; 0 if that stretch was only counted */
    int64_t previous_latency;
    bool previous_goes_on;
    Times fork_times;
    struct History *habit; /* if the region was forked by the shortcut */
} Team;

typedef enum {
    FRAME_MEMBER,
    FRAME_BARRIER,
    FRAME_CONSTRUCT,
    FRAME_MUTEX,
    FRAME_TASK,
    FRAME_CREATION,
    FRAME_TASK_WAIT,
    FRAME_MPI
} FrameKind;

/* A construct that a thread is in. Its own time is what its nested frames leave. */
typedef struct {
    FrameKind kind;
    Row *row;
    uint64_t path;
    int64_t start;
    int64_t nested;  /* in the frames directly above, with the probe's cost for them */
    int64_t foreign; /* in tasks that merely ran meanwhile, at any depth */
    int64_t no_cpu, io;
    int64_t entry_wait, entry_ctrl;
    int64_t idle_since; /* of a wait: when its last task ended */
    Row *last_task;
    Row *estimated_row; /* the last task whose creation here was only counted, and all such estimates */
    int64_t estimated;
    union {
        uint64_t nr_calls; /* for chunks */
        uint64_t lock;     /* of a mutex */
    };
    bool is_executor; /* of a single or a master */
    bool is_untied;
    bool may_wait;      /* a creation with dependences */
    bool is_later_part; /* of an untied task */
    const void *task, *resumes;
} Frame;

/* A task construct whose creations are so brief that timing each would change how the runtime schedules them. */
typedef struct {
    const void *entry;
    Row *row;
    uint32_t countdown;
    int64_t ctrl; /* the mean of the timed ones */
} BriefTask;

/* A thread's part in a team. */
typedef struct Member {
    Team *team;
    uint32_t index, team_size, width;
    FrontEnd front_end;
    uint64_t ordinal;
    Report *report;
    Frame *base;
    uint64_t last_construct; /* its path, if it began in this stretch */
    BarrierRole role;        /* of the barrier that it is in, as is the site */
    Site barrier_site;
    const void *barrier_caller;
    uint64_t barrier_scope;
    BriefTask brief_tasks[MOST_BRIEF_TASKS]; /* of this stretch */
} Member;

typedef struct {
    int64_t at, cpu_time;
    long voluntary, involuntary;
} CpuReading;

typedef struct {
    const void *id;
    Row *row;
    int64_t since;
    uint32_t depth;
} HeldLock;

typedef struct {
    uint64_t hash;
    void *record;
} IndexEntry;

/* A call on a thread's stack: the stack pointer within it, and where it returns to. */
typedef struct {
    const void *const *stack;
    const void *caller;
    const void *entry; /* the call of the hook */
} StackCall;

#define CALLERS_STACK ((const void *const *)__builtin_dwarf_cfa())

/* A user's region or an instrumented function that a thread is in. Unlike a frame, it goes on through barriers. */
typedef struct Scope {
    Site id;
    RowKind kind;
    Row *row;             /* NULL if it is not recorded */
    struct Scope *active; /* itself, else the innermost recorded one, or NULL */
    const Frame *frame;   /* in which it began */
    uint32_t level;       /* of teams */
    StackCall call;       /* of a function */
    bool is_recursive, begins_task;
    int64_t start, nested, foreign; /* as in a frame */
    Times turns;                    /* of a user's region in serial code: its buckets */
} Scope;

typedef struct Thread {
    Member *member; /* NULL outside teams, and in those that are not recorded */
    Frame *top;
    uint32_t nr_members, nr_unrecorded_teams;
    ProcessRecord *process;
    struct Module *last_module;
    CpuReading cpu;
    int64_t known_delay; /* its time without a CPU so far */
    bool works_long;     /* a reading fell due since its last wait */
    int64_t serial_probe, serial_io;
    Instance unscoped; /* the serial code since the last region that was in no scope */
    size_t nr_scopes, nr_names;
    uint64_t random, nr_teams_joined, nr_stretches;
    bool is_new, ended_last_region, knows_cpu;
    bool counts_regions; /* its last one was only counted, so the last fork's cost serves for the next */
    int64_t fork_cost;
    Row *last_gap; /* NULL if the last serial code was more than that */

    IndexEntry *index; /* of its rows and tallies */
    size_t nr_indexed, index_capacity;
    char *free_bytes;
    size_t nr_free_bytes;
    Row *overflow_row; /* stands in when the tables are full, so that enclosing constructs still add up */
    ThreadRecord *record;
    PendingFigures serial_pending;
    struct Tracer *tracer; /* exact mode's own */
    EventChunk *chunk;

    int64_t asked_for_mutex, last_failed_test, last_failed_poll, nr_failed_polls, last_traced_failure;
    const void *tested_lock;
    HeldLock held[MOST_HELD_LOCKS];
    uint32_t nr_held;

    /* From a wrapper to the OMPT event that follows within it. */
    const void *caller, *outlined, *task_entry;
    int64_t creation_start;
    const BriefTask *untimed_creation; /* under way */
    bool is_in_lock_routine, is_at_reported_critical;
    bool has_forked; /* so that a front end below this one does not report the team again */

    struct Thread *next_free;
    Row *recent_rows[NR_RECENT_SITES]; /* by site, as are the next */
    struct History *habits[NR_RECENT_SITES];
    Team *teams[MOST_NESTED_TEAMS];
    Member members[MOST_NESTED_TEAMS];
    Scope scopes[MOST_SCOPES];
    Frame frames[MOST_FRAMES];
} Thread;

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Moves as much of the wanted time as there is out of a pool. */
static inline int64_t take(int64_t *pool, int64_t wanted)
{
    const int64_t taken = most(0, least(*pool, wanted));
    *pool -= taken;
    return taken;
}

/* Even storing the same value would take the cache line away from its readers. */
#define UPDATE(place, value)                        \
    do {                                            \
        const __typeof__(place) updated_ = (value); \
        if ((place) != updated_)                    \
            (place) = updated_;                     \
    } while (0)

/* For timing a few instructions, which the processor would otherwise move past the reading. */
static inline int64_t clock_in_order(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    const int64_t now = clock_now();
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    return now;
}

/* process.c */
extern int64_t clock_cost;       /* of one reading; every measured interval contains one */
extern int64_t bookkeeping_cost; /* of entering and leaving a frame, besides that */
extern int64_t ordered_clock_cost;
RARE ProcessRecord *process_attach(void); /* NULL if this process cannot be recorded */
ProcessRecord *process_if_attached(void);
bool process_has_room_for_bystander(void);
void process_after_fork(void);
const Settings *process_settings(void); /* all zero in a process that is not being recorded */
CpuReading process_first_reading(void);

RARE void *process_allocate(ProcessRecord *process, size_t size); /* zeroed; NULL when the tables are full */
uint32_t process_offset(const ProcessRecord *process, const void *record);
void process_link(ProcessRecord *process, _Atomic uint32_t *first, uint32_t *next, const void *record);
RARE void *allocate_private(size_t size); /* zeroed, never freed, and not from the program's heap; or NULL */
RARE void spin_lock(atomic_flag *lock);

static inline void process_flag(ProcessRecord *process, ProcessFlag flag)
{
    if (process && !(atomic_load_explicit(&process->flags, memory_order_relaxed) & flag))
        atomic_fetch_or(&process->flags, flag);
}

/* thread.c */
extern PER_THREAD Thread *this_thread;
extern PER_THREAD bool is_first_thread;
RARE Thread *thread_attach_anew(void);
void thread_note_affinity(Thread *thread);
void threads_forget(void);

/* NULL if this thread cannot be recorded. */
static inline Thread *thread_attach(void)
{
    return this_thread ? this_thread : thread_attach_anew();
}

/* The thread, if it is in a team that this front end records. */
static inline Thread *thread_in_team(FrontEnd front_end)
{
    Thread *thread = this_thread;
    return thread && thread->member && (front_end == FRONT_ANY || thread->member->front_end == front_end) ? thread
                                                                                                          : NULL;
}

static inline bool is_in_barrier(const Thread *thread)
{
    return thread->top > thread->member->base && thread->member->base[1].kind == FRAME_BARRIER;
}

/* The runtime's own event, in a team that POMP2 records, must be one that POMP2 has announced. */
static inline void check_reported(bool is_barrier)
{
    const Thread *thread = thread_in_team(FRONT_POMP2);
    if (thread && (is_barrier ? thread->top->kind == FRAME_MEMBER && !thread->member->last_construct
                              : !thread->is_at_reported_critical))
        process_flag(thread->process, PROCESS_PARTLY_POMP2);
}

/* From 0 to below 1. */
static inline double thread_random(Thread *thread)
{
    thread->random = thread->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(thread->random >> 11) * 0x1p-53;
}

/* cpu_time.c */
typedef struct {
    int64_t no_cpu, blocked;
    int64_t cost; /* of finding that out */
} OffCpu;

RARE CpuReading cpu_read(void);
/* Since the last reading; all zero if that was only just now. */
OffCpu cpu_check(Thread *thread, int64_t now);
/* After a wait, in which sleeping meant nothing. Gives its own cost. */
int64_t cpu_restart(Thread *thread, int64_t wait_start, int64_t now);

/* index.c. Records are zeroed, lie in the tables, and are NULL when those are full. */
RARE void *index_add(Thread *thread, uint64_t hash, size_t size);

static inline IndexEntry *index_entry(IndexEntry *entries, size_t capacity, uint64_t hash)
{
    size_t i = hash;
    while (entries[i & (capacity - 1)].record && entries[i & (capacity - 1)].hash != hash)
        i++;
    return &entries[i & (capacity - 1)];
}

static inline void *index_find(const Thread *thread, uint64_t hash)
{
    return thread->index ? index_entry(thread->index, thread->index_capacity, hash)->record : NULL;
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

/* observers.c: measurements beside time. Each hears when a thread passes from one row's time to another's. */
typedef enum {
    MOMENT_WORKED, /* since the last moment, for the construct that it is still in */
    MOMENT_WAITED,
    MOMENT_STRETCH_BEGINS, /* after waiting */
} Moment;

typedef void Observer(Thread *thread, Moment moment);

/* A thread passes a moment by while this word keeps its value, and so pays next to nothing for samples and I/O. */
typedef struct {
    const volatile uint64_t *word; /* NULL to have the next moment heard */
    uint64_t value;
} News;

extern PER_THREAD News news;
extern PER_THREAD int64_t unbilled_cost; /* the probe's, between moments; the next one charges it */
void observer_add(Observer *observer);   /* in a constructor; it hears every moment */
extern size_t nr_observers;
RARE int64_t observers_notify(Thread *thread, Moment moment);

static inline bool has_news(void)
{
    return !news.word || *news.word != news.value;
}

/* About once a millisecond, and for all threads at once: a team then waits for one reading, not for one of each. */
static inline bool is_reading_due(const Thread *thread, int64_t now)
{
    enum { INTERVAL_BITS = 20 };
    return now >> INTERVAL_BITS > thread->cpu.at >> INTERVAL_BITS;
}

/* Whether a moment has nothing to read or observe, as nearly all have. */
static inline bool is_quiet(const Thread *thread, int64_t now)
{
    return !is_reading_due(thread, now) && now > thread->cpu.at && !thread->works_long && !has_news();
}

/* Gives the time that it took, for the caller to charge. */
static inline int64_t observe(Thread *thread, Moment moment)
{
    return has_news() ? observers_notify(thread, moment) : 0;
}

/* sampler.c */
void sampler_start(void); /* on this thread */
/* Gives what changes when there are new samples. */
News sampler_collect(Thread *thread, Moment moment);
void sampler_stop(void);
void sampler_after_fork(void);

/* io.c. A probe that is linked into the program has none. */
void io_start(void);
void io_collect(Thread *thread, Moment moment);
void io_finish(Thread *thread);
void io_after_fork(void);

/* mpi_loading.c. A probe that is linked into the program has none. */
void mpi_pass_wrappers_on(void);
bool mpi_went_unseen(void);

/* tracing.c */
extern bool is_tracing;
RARE void trace_add(Thread *thread, const Event *event);
/* A test of a lock or a request. Those that follow each other at once make one event. */
RARE void trace_failure(Thread *thread, const Row *row, int64_t start, int64_t end, bool follows_at_once);

static inline void trace(Thread *thread, EventKind kind, int64_t time, uint64_t subject, uint64_t detail,
                         uint64_t number)
{
    if (is_tracing)
        trace_add(thread, &(Event){(uint8_t)kind, 0, (uint32_t)number, time, subject, detail, 0, 0});
}

/* names.c */
uint64_t hash_of_text(const char *text, size_t length);
/* Puts the text into the tables, unless it is there. Gives its id, or 0 if there is no room. */
Site name_publish(Thread *thread, uint64_t hash, const char *text, size_t length, const void *caller);

/* serial.c. These take and give the time, which moves on if a reading is due. */
extern _Atomic bool is_paused;
int64_t serial_turn_end(Thread *thread, int64_t now); /* charges the time so far to the present scope, or to none */
void serial_end(Thread *thread, Site next_region, int64_t now);
void serial_pause(Thread *thread);
void serial_resume(Thread *thread);

/* A mere gap after a region that was only counted is added up, but is no candidate for the kept instances. */
static inline bool is_mere_gap(const Thread *thread, int64_t now)
{
    enum { LONGEST_GAP = 2 * MICROSECOND };
    const int64_t length = now - atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed);
    return thread->counts_regions && length > 0 && length < LONGEST_GAP && !thread->nr_scopes && !is_paused &&
           !thread->unscoped.times.of[METRIC_DURATION];
}

static inline void gap_end(Thread *thread, Row *row, int64_t now)
{
    int64_t length = now - atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed);
    atomic_store_explicit(&thread->process->serial_since, now, memory_order_relaxed);
    row->nr_executions++;
    row->sampler.nr_ordinary++;
    row->times[0].of[METRIC_DURATION] += length;
    row->times[0].of[METRIC_PROBE] += take(&length, thread->serial_probe + clock_cost + bookkeeping_cost);
    row->times[0].of[METRIC_WORK] += length;
    thread->serial_probe = 0;
    thread->last_gap = row;
}

/* scopes.c */
void scope_enter(Thread *thread, RowKind kind, Site id, StackCall call);
/* False if it is not open. Those of its kind within it end too, and the others go on outside it. */
bool scope_leave(Thread *thread, RowKind kind, Site id, Scope *ended);
/* Ends the functions that a longjmp or an exception has left, as seen from this call. Its caller may be NULL. */
void scopes_unwind(Thread *thread, StackCall call);
void scopes_leave(Thread *thread, uint32_t level); /* those that began in so many teams or more */
void scopes_after_fork(void);
uint64_t present_user_region(const Thread *thread); /* its path, or 0 */

static inline Scope *active_scope(const Thread *thread)
{
    return thread->nr_scopes ? thread->scopes[thread->nr_scopes - 1].active : NULL;
}

/* The path of the innermost scope, if no construct has begun within it; else 0. */
static inline uint64_t present_scope(const Thread *thread)
{
    const Scope *scope = active_scope(thread);
    return scope && scope->level == thread->nr_members && (!scope->level || scope->frame >= thread->top)
               ? scope->row->key.path
               : 0;
}

/* tallies.c */
/* To add to, for the construct that the thread is in. NULL in a barrier, or when there is no room. */
Figures *figures_for(Thread *thread, Subject subject);
Figures *figures_for_stretch(Thread *thread, Subject subject); /* likewise, whatever construct it is in */
Figures *figures_for_path(Thread *thread, uint64_t path, uint32_t index, Subject subject);
typedef enum { ARRIVED_TOGETHER, ARRIVED_EARLY, ARRIVED_LAST } Arrival;

void figures_settle(Thread *thread, PendingFigures *pending, const Row *row, uint32_t index, Arrival arrival);

/* rows.c */
RARE Row *row_create(Thread *thread, const RowKey *key, uint64_t hash);

/* The parent is a path plus that of any scope. */
static inline uint64_t path_below(uint64_t parent, Site site, RowKind kind)
{
    return mix(mix(mix(kind + 1, parent), site), kind) | 1;
}

/* NULL when the tables are full. */
static inline Row *row_find(Thread *thread, const RowKey *key)
{
    const uint64_t team =
        (uint64_t)key->team_size << 40 ^ (uint64_t)key->width << 20 ^ key->thread ^ (uint64_t)key->role << 60;
    const uint64_t hash = mix(mix(mix(key->path, 0), key->other), team);
    Row *row = index_find(thread, hash);
    return row ? row : row_create(thread, key, hash);
}

static inline size_t recent_slot(Site site)
{
    return (site ^ site >> 6) % NR_RECENT_SITES;
}

/* The row that row_for gave last for a site like this, if it is this construct's; else NULL. */
static inline Row *recent_row(const Thread *thread, RowKind kind, Site site, uint64_t parent_path, uint64_t scope)
{
    const Member *member = thread->member;
    Row *row = thread->recent_rows[recent_slot(site)];
    const bool is_same = row && row->key.site == site && row->key.parent_path == parent_path &&
                         row->key.scope == scope && row->key.kind == kind && row->key.team_size == member->team_size &&
                         row->key.width == member->width && row->key.thread == member->index;
    return is_same ? row : NULL;
}

/* The calling member's row for a construct. Never NULL. */
Row *row_for(Thread *thread, RowKind kind, Site site, uint64_t parent_path);
void row_keep_instance(Thread *thread, Row *row, const Instance *instance);
void row_keep_one_of(Thread *thread, Row *row, const Instance *instance, uint64_t count); /* that are like it */

/* frames.c */
Frame *frame_push(Thread *thread, FrameKind kind, Row *row, int64_t now); /* NULL if the stack is full */

/* What frame_push comes to at a quiet moment, if there is room and no task is handed over. */
static inline Frame *frame_open(Thread *thread, FrameKind kind, Row *row, uint64_t path, int64_t now)
{
    Frame *frame = ++thread->top;
    *frame = (Frame){.kind = kind, .row = row, .path = path, .start = now, .idle_since = now};
    return frame;
}

/* Ends this frame and any above it. Does nothing with NULL. */
void frame_leave(Thread *thread, Frame *frame, int64_t now);
Frame *frame_find(Thread *thread, FrameKind kind); /* the innermost of the present member, or NULL */
RARE int64_t frame_take_readings(Thread *thread, int64_t now);

/* Charges the time without a CPU so far to the top frame. Gives the time after that. */
static inline int64_t frame_check_cpu(Thread *thread, int64_t now)
{
    return is_quiet(thread, now) ? now : frame_take_readings(thread, now);
}
/* Takes back estimates that exceed the time that the top frame really had. */
void frame_bound_estimates(Thread *thread, int64_t now);
void frame_add_probe(Thread *thread, int64_t cost);
void report_cause(Thread *thread, const Row *row, int64_t amount);

/* team.c, mostly behind shortcuts.c. A team that cannot be recorded is NULL, and is passed on like any other. */
Team *team_fork(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller, uint32_t most_members);
void team_fork_unrecorded(Thread *thread); /* until team_join with NULL, all is the enclosing construct's work */
void team_begin(Thread *thread, Team *team, uint32_t index, uint32_t size);
void team_join(Thread *thread, Team *team);
/* False if the thread is in the barrier already, so that this one is of a target region that it runs there. */
bool barrier_arrive(Thread *thread, BarrierRole role, Site site);
void barrier_leave(Thread *thread);
void barrier_abandon(Thread *thread); /* it was cancelled, or this thread does not wait in it after all */

/* settle.c, on the master */
/* Executions that were only counted, and that a settled stretch stands for besides itself. */
typedef struct {
    int64_t time;
    uint64_t count;
} Pool;

/* Gives the stretch's row. */
Row *settle_stretch(Thread *thread, const Member *master, uint32_t width, Pool pool, int64_t now);

/* The first of the team's next region. It lies past a member that a cancellation let run ahead. */
static inline uint64_t ordinal_after(const Member *master)
{
    return master->ordinal + 3;
}

/* worksharing.c, partly behind shortcuts.c */
typedef struct {
    Row *row;      /* NULL outside a recorded loop */
    int64_t start; /* 0 unless this call is timed */
} ChunkCall;

void construct_begin(Thread *thread, RowKind kind, Site site, uint64_t nr_iterations, bool is_executor);
void static_loop_begin(Thread *thread, Site site, uint64_t nr_iterations);
void static_loop_begin_in_full(Thread *thread, Site site, uint64_t nr_iterations);
void construct_end(Thread *thread);
void construct_end_in_full(Thread *thread);
void loop_describe(Thread *thread, Schedule schedule, int64_t chunk_size);
void loop_describe_runtime_schedule(Thread *thread, const void *caller);
ChunkCall chunk_begin(Thread *thread, bool may_wait);
void chunk_end(ChunkCall call, bool got_chunk);

/* tasks.c */
Frame *task_creation_begin(Thread *thread, RowKind kind, Site site, int64_t start);
/* True if this creation is only counted, in place of task_creation_begin. */
bool task_creation_skips(Thread *thread, const void *entry);
void task_creation_end(Thread *thread, Frame *frame, const void *entry); /* after either */
/* In place of task_begin, for a task that runs within a creation that is only counted. */
Frame *task_begin_at_once(Thread *thread);
void task_note_detached(Thread *thread);
Frame *task_begin(Thread *thread, RowKind kind, Site site);
Frame *task_wait_begin(Thread *thread, RowKind kind, Site site);

/* mutexes.c */
void mutex_ask(Thread *thread);
/* A critical, ordered or atomic block. The lock tells critical sections of different names apart. */
void mutex_enter(Thread *thread, RowKind kind, Site site, uintptr_t lock);
void mutex_leave(Thread *thread);
void dependence_met(Thread *thread, Site site); /* after mutex_ask, for ordered depend(sink) */
void turn_passed(Thread *thread); /* after mutex_ask, at the end of an ordered loop's iteration or chunk */
void lock_acquired(Thread *thread, Site site, const void *id);
void lock_test_failed(Thread *thread, Site site, const void *id);
void lock_released(Thread *thread, const void *id);

#endif
