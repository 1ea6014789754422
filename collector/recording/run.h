/* What one run of the command has left. Its tables are read like a file that anyone may have damaged. */
#ifndef COLLECTOR_RECORDING_RUN_H
#define COLLECTOR_RECORDING_RUN_H

#include <sys/types.h>

#include "collector/recording/recording.h"
#include "collector/recording/stacks.h"
#include "collector/tables/trace_events.h"

typedef struct {
    Instance instance;
    double weight;
} RecordedInstance;

typedef struct {
    const Row *row; /* with its times */
    VECTOR(RecordedInstance) instances;
} RecordedRow;

typedef struct {
    Site id, site;
    const char *text;
} RecordedName;

typedef struct {
    VECTOR(Event) events;
    bool is_first;
} RecordedThread;

typedef struct {
    int pid;            /* -1 if another launcher has recorded it */
    int64_t start, end; /* the end is 0 unless the process ran its exit handlers */
    int64_t last_seen, serial_since, open_serial_time;
    int rank, nr_ranks; /* the latter is 0 without MPI */
    int64_t mpi_started;
    int64_t sample_period; /* the longest */
    uint64_t node;         /* a hash of its name; 0 for the launcher's own */
    Site last_region;
    uint32_t flags, nr_open_teams;
    bool is_damaged, has_teams;
    bool is_alive; /* when its tables were read */
    uint64_t cpus[CPU_MASK_WORDS];
    VECTOR(const ModuleRecord *) modules;          /* by number, from 1; NULL where there is none */
    VECTOR(RecordedRow) rows, thread_rows;         /* the latter: of plain threads */
    const int64_t *time_by_running, *time_by_busy; /* as in the tables; NULL without plain threads */
    uint32_t plain_width;                          /* 0 unless those are what the process's time is accounted by */
    VECTOR(FiguresRecord) figures;
    VECTOR(RecordedName) names; /* by id */
    VECTOR(ValueRecord) values;
    RecordedStacks stacks;
    Site unbegun_region, unended_region;
    int64_t paused_time, paused_since;
    int64_t peak_memory, cpu_time;
    VECTOR(RecordedThread) threads; /* those with events, the oldest last */
    int64_t trace_end;              /* 0 unless the trace is cut short */
    VECTOR(VariableRecord) variables;
    MemoryMethod memory_method;
    char why_unprotected[NAME_SIZE];
    char obstacles[NR_OBSTACLES][NAME_SIZE];
    const char *settings;
} RecordedProcess;

typedef struct {
    const char *cpu_model; /* or NULL */
    int nr_cpus;           /* that the launcher was allowed */
    double cpu_quota;      /* in CPUs; 0 for none */
    double cpu_speed;      /* steps of a fixed calculation per nanosecond, which follows the clock rate; or 0 */
    double unevenness;     /* as in the model; or 0 */
    double team_slowdown;  /* likewise */
    int page_size;
    int nr_numa_nodes; /* 0 unless it was looked up */
} Machine;

typedef struct {
    VECTOR(RecordedProcess) processes; /* in order of rank if each has its own, else of start */
    bool has_only_bystander;           /* none used OpenMP or a scope, so the busiest stands for the command */
    bool has_only_plain_threads;
    bool has_events;  /* they were read too */
    uint32_t nr_lost; /* that found no room */
    Machine machine;
    uint32_t nr_launchers; /* 0 unless each rank has its own */
} RecordedRun;

typedef struct {
    pid_t pid;
    const char *executable; /* as found on the PATH */
    const char *tables_path;
    int64_t start, end; /* while it runs, the end is the time of the last snapshot */
    bool has_ended;
    int status, signal; /* as a shell gives it; and the signal that ended it, or 0 */
    bool was_told_to_stop, was_out_of_time;
    bool got_interrupt;       /* the launcher did, whatever the command made of it */
    int64_t asked_to_end;     /* when, or 0; only of one with a time limit */
    bool has_left_process;    /* that still runs; only sought if nothing else was recorded */
    bool asks_for_one_thread; /* by OMP_NUM_THREADS */
    int64_t peak_memory, cpu_time;
    int64_t next_snapshot;
} Launch;

typedef struct {
    Launch launch;
    RecordedRun tables;
    const Recording *recording; /* if it has one of its own */
} Run;

typedef VECTOR(Run) RunList;

/* Leaves out the bystanders, and orders the rest. */
void finish_reading(RecordedRun *run); /* in members.c */
/* The number of its plain threads that usually have work at once, as far as there are CPUs. */
uint32_t usual_nr_busy(const RecordedProcess *process);
/* False if the process never got as far as to record. */
bool read_segment(const char *segment, size_t size, bool with_events, Arena *arena, RecordedProcess *process);
/* Adds a segment's process to the run, or its stacks to the one before. Gives the new process, or NULL. */
RecordedProcess *read_block(RecordedRun *run, const char *bytes, size_t size, Arena *arena);
const ModuleRecord *module_of(const RecordedProcess *process, Site site); /* or NULL */
const RecordedName *name_with(const RecordedProcess *process, Site id);   /* or NULL */
uint32_t flags_of_any(const RecordedRun *run);
const char *obstacle_of_any(const RecordedRun *run, Obstacle obstacle); /* or NULL */
bool has_only_serial_code(const RecordedRun *run);                      /* or nothing at all */

#endif
