/*
 * The tables that the probe fills and the launcher reads: all that the two share. They lie in one sparse memory file,
 * a header and then a segment for each process, so a crash or SIGKILL of the program loses nothing that was written.
 * Times are nanoseconds of clock_now, and references are offsets within the segment.
 */
#ifndef COLLECTOR_TABLES_LAYOUT_H
#define COLLECTOR_TABLES_LAYOUT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "collector/tables/clock.h"
#include "engine/accounting/times.h"

#define TABLES_VARIABLE "ASLCHECK_TABLES" /* the clock's scale, and at once the path of the file */
/* Raise its last byte when the layout changes. The times that the model has gained since its first 18 count too. */
#define TABLES_MAGIC (UINT64_C(0x61736c636800000d) + 256 * (NR_MEASURED_METRICS - 18))

enum {
    TABLES_HEADER_SIZE = 64 * 1024, /* a multiple of any page size */
    MOST_MODULES = 1024,
    CPU_MASK_WORDS = 64,
    MOST_BUILD_ID_BYTES = 32,
    MOST_COUNTERS = 32,
    MOST_CORE_KINDS = 3,
    MOST_CALLERS = 8,
    MOST_COUNTED_THREADS = 256,
    MOST_MODELLED_THREADS = 4096,
    NAME_SIZE = 128,
    PATH_SIZE = 1024,
    CACHE_LINE_SIZE = 64,
};

typedef enum { SAMPLING_OFF, SAMPLING_PERF, SAMPLING_TIMER } Sampling;

/* The shortest, in a thread's CPU time. It keeps step with no round number of the program's. */
enum { SAMPLE_PERIOD = 1997 * 1000 };

/* The runtime's costs on a modelled machine. prediction.asl explains them. */
typedef struct {
    int64_t fork, barrier, arrival, handover, task, thread_start;
} ModelledCosts;

/* What the launcher asks of every process. */
typedef struct {
    int32_t launcher; /* its process id; 0 if there is none */
    uint16_t sampling;
    uint16_t is_timer_unasked; /* it stands in for perf, and so must do no harm */
    uint32_t trace_limit;      /* in MiB for each process; 0 for no trace */
    char stack_socket[16];     /* the abstract name under which the launcher takes stacks; or empty */
    int64_t delay, duration;   /* of the recording in each process, from its start; or 0 */
    uint32_t nr_counters;
    uint16_t multiplexes_counters, counts_without_papi;
    uint32_t core_kinds[MOST_CORE_KINDS]; /* of a hybrid processor: perf's type for each; the rest are 0 */
    char counters[MOST_COUNTERS][NAME_SIZE];
    char mpi_library[PATH_SIZE];                 /* for an MPI launcher to preload into its ranks */
    uint16_t flushes_denormals, samples_densely; /* the latter: also among brief intervals */
    uint32_t nr_modelled_nodes;                  /* 0 for the machine's own */
    uint16_t node_of_cpu[64 * CPU_MASK_WORDS];
    uint32_t predicts; /* times are to be those of a machine with a CPU for each thread */
    ModelledCosts costs;
} ProbeSettings;

typedef struct {
    uint64_t magic;
    uint64_t segment_size;
    uint32_t nr_segments;
    _Atomic uint32_t nr_claims; /* beyond nr_segments, processes that found no room */
    ProbeSettings settings;
} TablesHeader;

/* A code address that is the same in every run: the module's number from 1, and the address within it. */
typedef uint64_t Site;

enum { SITE_MODULE_SHIFT = 48 };
#define SITE_IS_ENTRY (UINT64_C(1) << 47) /* the start of an outlined function, as opposed to a return address */
#define SITE_IS_NAMED (UINT64_C(1) << 46) /* no address, but the id of a NameRecord */

typedef struct {
    uint32_t next;
    Site id, site; /* the latter: of the call that first used it */
    char text[];   /* for a construct, LINE:FILE */
} NameRecord;

/* The id under which a site has the place that its compiler has passed to the runtime. */
static inline Site id_of_told_place(Site site)
{
    return SITE_IS_NAMED | site * UINT64_C(0x9e3779b97f4a7c15) >> 18;
}

typedef struct {
    uint8_t build_id[MOST_BUILD_ID_BYTES];
    uint32_t build_id_size;
    uint16_t is_runtime, is_executable;
    int64_t modified; /* the file's time in nanoseconds, for a module without a build id */
    char path[];
} ModuleRecord;

typedef enum {
    ROW_SERIAL,
    ROW_PARALLEL,
    ROW_TEAMS,
    ROW_INTERVAL, /* from one barrier of a team to the next */
    ROW_LOOP,
    ROW_SECTIONS,
    ROW_SINGLE,
    ROW_MASTER,
    ROW_CRITICAL,
    ROW_LOCK,
    ROW_ATOMIC,
    ROW_ORDERED,
    ROW_TASK,
    ROW_TASKLOOP,
    ROW_TASKWAIT,
    ROW_TASKGROUP,
    ROW_WAIT, /* a member sleeps, or waits in the C library for anything but a lock */
    ROW_MPI,
    ROW_USER, /* these two are scopes */
    ROW_FUNCTION,
    /* A role of plain threads. The site is their routine, other the call that starts them, and scope what that passes.
     */
    ROW_THREAD,      /* its role is a PeriodKind, and only the usual one has times and figures */
    ROW_THREAD_WAIT, /* its role is a WaitKind, and its parent the usual row of its thread */
    NR_ROW_KINDS
} RowKind;

/* A running thread's samples go to one of three rows, by how many others ran meanwhile. */
typedef enum { PERIOD_USUAL, PERIOD_LATE, PERIOD_SOLO, NR_PERIOD_KINDS } PeriodKind;

typedef enum { WAIT_LOCK, WAIT_BARRIER, WAIT_JOIN, WAIT_QUEUE, WAIT_OUTSIDE } WaitKind;

typedef enum {
    BARRIER_CLOSING,  /* ends the parallel region */
    BARRIER_IMPLICIT, /* ends a worksharing construct */
    BARRIER_EXPLICIT,
    BARRIER_INTERNAL, /* serves a reduction or copyprivate, and is no execution of its own */
    BARRIER_UNKNOWN,  /* gcc makes the same call for an explicit one and for the end of a static loop or a single */
} BarrierRole;

/* The role of a scope or an MPI call. In a team, a scope's time stays in the buckets of the constructs around it. */
typedef enum { ROLE_IN_TEAM, ROLE_IN_SERIAL_CODE, ROLE_BESIDE /* on a thread that the run does not count */ } Role;

typedef enum {
    SCHEDULE_UNKNOWN,
    SCHEDULE_STATIC,
    SCHEDULE_DYNAMIC,
    SCHEDULE_GUIDED,
    SCHEDULE_AUTO,
    NR_SCHEDULES
} Schedule;

typedef struct {
    int64_t start;
    int64_t enclosing; /* of a closing interval: the whole region's duration */
    Times times;
    int64_t ordinal; /* among its row's, from 1 */
} Instance;

/* The instances with the most waiting and the longest ones are kept for certain; the rest are sampled evenly. */
typedef enum { KEPT_FOR_WAITING, KEPT_FOR_LENGTH, KEPT_BY_CHANCE, NR_KEEPS } Keep;

typedef struct {
    uint16_t capacity[NR_KEEPS], count[NR_KEEPS];
    int64_t least[KEPT_BY_CHANCE]; /* what an instance must exceed to enter a full group */
    uint64_t nr_ordinary;          /* offered to the even sample */
} Reservoir;

/* What tells one row from another. */
typedef struct {
    uint64_t path;        /* a hash of this site and kind and of those that enclose it */
    uint64_t parent_path; /* 0 at the top level */
    Site site;
    uint64_t other; /* serial: the region before it; parallel: the call that opens it; interval: its last construct's
                       path; MPI: the function's name; a construct: 1 if a model has given it these times */
    uint32_t team_size;
    uint32_t width;  /* the threads of all teams that run side by side */
    uint32_t thread; /* whose times these are; a team's row has those of all its threads, from 0 */
    uint16_t kind, role;
    uint64_t scope; /* the path of the scope between the parent and this, or 0 */
} RowKey;

/* One thread writes a row. It is followed by nr_times Times, and then by the sampler's instances, group by group. */
typedef struct {
    RowKey key;
    uint32_t next;
    uint32_t nr_times;
    uint64_t nr_executions, nr_iterations, nr_chunks, nr_tasks;
    int64_t chunk_size;
    uint16_t schedule, is_throttled;
    uint32_t countdown; /* to the next chunk that is timed */
    uint64_t nr_timed;  /* chunks, or hand-overs from one task to the next */
    int64_t timed;
    uint64_t nr_creations, nr_untimed; /* the latter: creations of a task, or executions of a region */
    int64_t creation_ctrl;             /* of the timed ones */
    Reservoir reservoir;
    Times times[];
} Row;

/*
 * What is counted beside a row's times. From FIGURES_SAMPLES on, a kind's further subjects become subject 0 once the
 * tables are a quarter full.
 */
typedef enum {
    FIGURES_COUNTER,    /* subject: its index in the settings; value: events */
    FIGURES_WINDOWS,    /* subject: a series of intervals, of which some are sampled; values: WindowValue */
    FIGURES_ACCESSES,   /* subject: a variable, and the series if sampled; values: AccessValue */
    FIGURES_SHARING,    /* subject: two variables in one word, and two sites; value: transfers; example: two offsets */
    FIGURES_MPI,        /* subject: MpiSubject; values: MpiValue */
    FIGURES_TRAFFIC,    /* of no row; subject: the receiver's rank plus 1, or 0; values: messages and bytes */
    FIGURES_THREAD,     /* values: ThreadValue; example: a thread's name */
    FIGURES_WAITS,      /* values: WaitsValue */
    FIGURES_KERNEL,     /* values: KernelValue */
    FIGURES_SAMPLES,    /* subject: a site, or 0 for all others; value: nanoseconds */
    FIGURES_HOLDING,    /* the same, while the row's lock was held */
    FIGURES_LATENESS,   /* the same; values: by the last thread to reach the row's barrier, and by the mean other */
    FIGURES_FILES,      /* subject: a name, or 0 for all others, and whether it is a regular file; values: FileValue */
    FIGURES_ORPHANED,   /* subject: a loop's site in serial code, and whether that is a barrier's; value: nanoseconds */
    FIGURES_LOCKS,      /* subject: the site of a library lock's variable, or 0; value: nanoseconds of waiting */
    FIGURES_CHAIN,      /* value: by how much the row's tasks have lengthened the longest chain of their interval */
    FIGURES_UNMODELLED, /* of no row; value: the CPU time of the threads that are in no team */
} FiguresKind;

typedef enum { KERNEL_TIME, KERNEL_FAULTS, KERNEL_ASLEEP, NR_KERNEL_VALUES } KernelValue;

typedef enum { WINDOW_INTERVALS, WINDOW_COVERED } WindowValue;

/* X(ID, the model's attribute). Sampling fills those before TRUE_TRANSFERS. */
#define ACCESS_VALUES(X)                           \
    X(SAMPLES, nr_samples)                         \
    X(ALL, nr_accesses)                            \
    X(REMOTE, nr_remote_accesses)                  \
    X(TRANSFERS, nr_transfers)                     \
    X(REMOTE_TRANSFERS, nr_remote_transfers)       \
    X(SERIALLY_PLACED, nr_serially_placed)         \
    X(PLACED_BY_TEAM, nr_placed_by_team)           \
    X(COMMON, nr_used_in_common)                   \
    X(TRUE_TRANSFERS, nr_true_sharing_transfers)   \
    X(FALSE_TRANSFERS, nr_false_sharing_transfers) \
    X(FALSELY_SHARED, nr_falsely_shared_accesses)

typedef enum {
#define X(id, name) ACCESS_##id,
    ACCESS_VALUES(X)
#undef X
        NR_ACCESS_VALUES
} AccessValue;

/* X(ID, the model's attribute). Each count is followed by its time. */
/* clang-format off */
#define FILE_VALUES(X) \
    X(READS, nr_reads) X(READ_TIME, read_time) X(WRITES, nr_writes) X(WRITE_TIME, write_time) \
    X(OPENS, nr_opens) X(OPEN_TIME, open_time) X(SEEKS, nr_seeks) X(SEEK_TIME, seek_time) \
    X(SYNCS, nr_syncs) X(SYNC_TIME, sync_time) X(SMALL_CALLS, nr_small_calls) X(SMALL_TIME, small_call_time) \
    X(BYTES_READ, bytes_read) X(BYTES_WRITTEN, bytes_written)
/* clang-format on */

typedef enum {
#define X(id, name) FILE_##id,
    FILE_VALUES(X)
#undef X
        NR_FILE_VALUES
} FileValue;

/* Whom an MPI call may have to wait for. */
typedef enum {
    AWAITS_NOBODY,
    AWAITS_SENDER,
    AWAITS_RECEIVER,
    AWAITS_PARTNERS, /* both */
    AWAITS_GROUP,
    AWAITS_ROOT,
    AWAITS_AS_ROOT,
    AWAITS_UNSEEN,  /* it may wait, but what it costs by itself is not known */
    AWAITS_END,     /* MPI_Finalize */
    AWAITS_IN_VAIN, /* a test that failed */
    NR_AWAITED
} Awaited;

/* A site's calls are counted by kind and length, so that the launcher can tell which have waited. */
typedef union {
    uint64_t words[3];
    struct {
        uint8_t awaited;
        uint8_t size_class, count_class; /* the bits that its bytes and its number of requests take */
        uint8_t length_class;            /* in half octaves */
        uint32_t group_size : 31, is_scattered : 1;
    };
} MpiSubject;

typedef enum {
    CALLS_COUNT,
    CALLS_TIME,
    CALLS_MESSAGES,
    CALLS_BYTES,
    CALLS_BYTES_COMPLETED,
    CALLS_UNDER_WAY,
    CALLS_BYTES_UNDER_WAY,
    NR_MPI_VALUES
} MpiValue;

/* The probe's census.h explains the shares. */
typedef enum {
    THREAD_ALLOTTED, /* the CPU time that its running was good for */
    THREAD_OVERLAP,
    THREAD_STAGE_SHARE,
    THREAD_STAGE_BUSY,
    THREAD_ALONE_SHARE,
    THREAD_ALONE_BUSY,
    THREAD_CPU_TIME,
    THREAD_UNSEEN_WAIT, /* asleep in a call without a wrapper */
    THREAD_PASSED_ON,   /* the part of the two shares that locks have caused */
    THREAD_IO,
    THREAD_PROBE,
    THREAD_STARTING,    /* in the calls that start these threads */
    THREAD_FIRST_START, /* these two count from the process's start, and do not add up */
    THREAD_LAST_END,
} ThreadValue;

typedef enum {
    WAITS_TIME,
    WAITS_SCARCE,
    WAITS_HELD_UP,
    WAITS_WAKING,  /* the part of that which a wait costs by itself */
    WAITS_SILENCE, /* in which no thread ran, since this one was still waking */
    WAITS_JOIN_SHARE,
    WAITS_JOIN_BUSY,
    WAITS_PASSED_ON, /* the part of the join's share, or of the time held up, that locks have caused */
    WAITS_CYCLE,     /* from barrier to barrier */
} WaitsValue;

enum { MOST_VALUES = NR_FILE_VALUES }; /* of the kind that has most */
_Static_assert((int)THREAD_LAST_END < MOST_VALUES, "a thread has too many values");

typedef struct {
    uint64_t kind, words[3];
} Subject;

/* Values add up, and the first example stays. */
typedef struct {
    Subject subject;
    uint64_t example[2];
    int64_t values[MOST_VALUES];
} Figures;

typedef struct {
    uint64_t path; /* of the row; 0 for threads that are not the run's */
    uint32_t thread, next;
    Figures figures;
} FiguresRecord;

/* What one thread has given to aslcheck_value under one name. */
typedef struct {
    uint32_t next;
    uint64_t path; /* of the user's region, or 0 */
    Site name;
    int64_t count, last_time;
    double sum, minimum, maximum, last;
} ValueRecord;

typedef enum { VARIABLE_OTHER, VARIABLE_STACK, VARIABLE_GLOBAL, VARIABLE_HEAP } VariableKind;
typedef enum { TOUCHED_SERIALLY, TOUCHED_BY_TEAM, NR_TOUCHERS } Toucher;

typedef struct {
    uint32_t next, number, kind;
    uint64_t size;             /* of a heap variable: of its largest block */
    Site origin[MOST_CALLERS]; /* a global's address, or the calls that allocate a block, innermost first */
    struct {
        uint64_t bytes;
        Site callers[MOST_CALLERS]; /* of the code that touched most of them first */
    } first_touches[NR_TOUCHERS];
} VariableRecord;

typedef enum { MEMORY_UNWATCHED, MEMORY_NOTHING_WORKS, MEMORY_FIRST_TOUCH, MEMORY_SAMPLED, MEMORY_EXACT } MemoryMethod;

typedef struct {
    uint32_t next;
    uint32_t first_chunk, is_first; /* of its events; and whether it is the process's first thread */
    int64_t last_seen;
    uint64_t cpus[CPU_MASK_WORDS];
} ThreadRecord;

typedef enum {
    PROCESS_TABLES_FULL = 1 << 0,
    PROCESS_TOO_DEEP = 1 << 1, /* constructs nested past the probe's stacks */
    PROCESS_OFFLOADS = 1 << 2,
    PROCESS_CALLED_KMP = 1 << 3,
    PROCESS_STARTED_OMPT = 1 << 4,
    PROCESS_TASKS_UNSEEN = 1 << 5, /* more task constructs than the probe can wrap */
    PROCESS_COUNTERS_FAILED = 1 << 6,
    PROCESS_IS_BYSTANDER = 1 << 7, /* it has used neither OpenMP nor a scope */
    PROCESS_IS_SAMPLED = 1 << 8,
    PROCESS_LOST_SAMPLES = 1 << 9,
    PROCESS_PAUSED_IN_TEAM = 1 << 10,
    PROCESS_LOST_SCOPES = 1 << 11, /* on a second thread outside teams */
    PROCESS_WATCHES_IO = 1 << 12,
    PROCESS_MISSED_EXITS = 1 << 13, /* of instrumented functions */
    PROCESS_PARTLY_POMP2 = 1 << 14,
    PROCESS_FINALISED_MPI = 1 << 15,
    PROCESS_HAS_OTHER_MPI = 1 << 16,  /* than those whose binary interface the wrappers know */
    PROCESS_HAS_UNSEEN_MPI = 1 << 17, /* the wrappers were not loaded */
    PROCESS_SKIPPED_MPI_INIT = 1 << 18,
    PROCESS_LEFT_PROBE = 1 << 20,        /* from a signal handler that had interrupted it */
    PROCESS_IMPORTS_TEAMS = 1 << 21,     /* it has code that opens a parallel region through a shared runtime */
    PROCESS_LACKS_DESCRIPTORS = 1 << 22, /* for counters, as is the next */
    PROCESS_LACKS_STACK = 1 << 23,
    PROCESS_CLAIMED_TIMER_SIGNAL = 1 << 24,
    PROCESS_LACKS_TRACE_SPACE = 1 << 25, /* under a limit on address space */
    PROCESS_LACKS_CHANNEL = 1 << 26,     /* for a thread's stacks */
    PROCESS_HAS_PLAIN_THREADS = 1 << 27,
    PROCESS_MET_DENORMALS = 1 << 28,
    PROCESS_HAS_UNMODELLED_TEAMS = 1 << 29, /* two at a time */
    PROCESS_HAS_UNMODELLED_WAITS = 1 << 30,
} ProcessFlag;

/* Names that tell why something was not recorded. */
typedef enum {
    OBSTACLE_GOMP_ENTRY,   /* one that the probe does not know */
    OBSTACLE_MPI_FUNCTION, /* likewise */
    OBSTACLE_BYPASS,       /* a module whose calls reach the runtime past the probe */
    OBSTACLE_SIGNAL_WAIT,  /* a function that could notice the timer's signal */
    NR_OBSTACLES
} Obstacle;

/* At the start of each segment. */
typedef struct {
    _Atomic uint32_t is_ready;
    int32_t pid;
    int64_t start;
    _Atomic int64_t end; /* 0 unless the process ran its exit handlers */
    uint64_t capacity;
    _Atomic uint64_t used;
    _Atomic uint32_t flags;
    _Atomic uint32_t first_row, first_thread, first_figures, first_variable, first_name, first_value;
    _Atomic Site unbegun_region, unended_region; /* the names of one each */
    int64_t paused_time, paused_since;
    int64_t peak_memory, cpu_time; /* at its end */
    int32_t rank, nr_ranks;        /* the latter is 0 without MPI */
    int64_t mpi_started;
    _Atomic uint64_t trace_size;
    _Atomic int64_t trace_end; /* when there was no more room, or 0 */
    _Atomic uint32_t memory_method;
    char why_unprotected[NAME_SIZE];         /* the library or call that rules page sampling out */
    char obstacles[NR_OBSTACLES][NAME_SIZE]; /* one name each, or empty */
    char settings[PATH_SIZE];                /* the runtimes' variables, as NAME=VALUE, a line each */
    _Atomic uint32_t modules[MOST_MODULES];
    _Atomic uint32_t longest_sample_period; /* 0 while that is SAMPLE_PERIOD */
    /* By the number of plain threads that ran, and that ran or were held up as far as there are CPUs. */
    _Alignas(64) int64_t time_by_running[MOST_COUNTED_THREADS + 1];
    int64_t time_by_busy[MOST_COUNTED_THREADS + 1];

    /* Written at every fork and join, so apart from the rest. */
    _Alignas(64) _Atomic uint32_t nr_open_teams; /* at the top level */
    _Atomic int64_t serial_since;
    int64_t open_serial_time; /* before that, and in no row yet */
    _Atomic Site last_region;
} ProcessRecord;

#endif
