/* What the user asks to have recorded. */
#ifndef COLLECTOR_RECORDING_RECORDING_H
#define COLLECTOR_RECORDING_RECORDING_H

#include "collector/recording/network.h"
#include "collector/recording/prediction.h"

enum { MOST_THREAD_COUNTS = 64 };

typedef struct {
    int nr_nodes;
    int64_t cache_size; /* of one node's last level; 0 if unknown */
    double remote_access_time;
    const char *source; /* of that time: measured, default or given */
} Topology;

/* A --param. A run has one of its values. */
typedef struct {
    const char *name;
    StringList values;
} SweptParameter;

/* How one of several runs differs. A zeroed one changes nothing. */
typedef struct {
    const char *words; /* of a further run: what was asked for */
    const char *turn;  /* of a comparison */
    int nr_threads, nr_cpus;
    StringList environment; /* as NAME=VALUE */
    bool is_withdrawn;      /* no property asks for it any more */
    bool is_silent;         /* its output is dropped */
    const int *streams;     /* files for its standard output and error instead, or NULL */
    double time_limit;      /* in seconds, after which it is ended */
} Variation;

typedef struct Recording {
    char **command;   /* ends with NULL */
    const char *line; /* that the command hands to a shell, or NULL */
    const char *probe, *mpi_library;
    bool preloads_mpi; /* into the command itself, whatever that is */
    const char *profile;
    const char *trace_folder; /* or NULL */
    const char *source_root;
    int nr_repeats;
    int thread_counts[MOST_THREAD_COUNTS], nr_thread_counts; /* with none, the environment decides */
    int predicted_counts[MOST_THREAD_COUNTS], nr_predicted_counts;
    VECTOR(SweptParameter) parameters;
    PredictionRules prediction;
    double snapshot_seconds; /* 0 for no snapshots */
    Variation variation;
    ProbeSettings settings;
    bool has_stacks, is_deep, is_dated;
    Network network;
    StringList included_functions, excluded_functions;   /* patterns */
    const Topology *topology;                            /* NULL unless memory is watched */
    bool warns_of_gaps;                                  /* for when no report follows to tell of them */
    const Spec *spec;                                    /* for the model, and for its diagnostics and strings */
    void (*flush_diagnostics)(Diagnostics *diagnostics); /* called after a snapshot, while the program still runs */
    void (*show_progress)(int run, int nr_runs, const struct Recording *next); /* before each of several runs */
} Recording;

/* How the command ended. */
typedef struct {
    int status;           /* as a shell would give it; -1 if it never ran */
    bool was_interrupted; /* SIGINT came, and the command did not handle it or had ended already */
} CommandEnd;

typedef enum { RECORDING_FAILED, RECORDING_WRITTEN, RECORDING_HANDED_OVER /* to rank 0's launcher */ } Outcome;

#endif
