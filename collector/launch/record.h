/* Runs a command under the probe and writes its profile. */
#ifndef COLLECTOR_LAUNCH_RECORD_H
#define COLLECTOR_LAUNCH_RECORD_H

#include "collector/launch/topology.h"
#include "collector/recording/network.h"

enum { MOST_THREAD_COUNTS = 64 };

typedef struct {
    char **command; /* ends with NULL */
    const char *probe, *mpi_library;
    bool preloads_mpi; /* into the command itself, whatever that is */
    const char *profile;
    const char *trace_folder; /* or NULL */
    const char *source_root;
    int nr_repeats;
    int thread_counts[MOST_THREAD_COUNTS], nr_thread_counts; /* with none, the environment decides */
    double snapshot_seconds;                                 /* 0 for no snapshots */
    ProbeSettings settings;
    Network network;
    StringList included_functions, excluded_functions;   /* patterns */
    const Topology *topology;                            /* NULL unless memory is watched */
    bool warns_of_gaps;                                  /* for when no report follows to tell of them */
    const Spec *spec;                                    /* for the model, and for its diagnostics and strings */
    void (*flush_diagnostics)(Diagnostics *diagnostics); /* called after a snapshot, while the program still runs */
    void (*show_progress)(int run, int nr_runs, int nr_threads); /* before each of several runs */
} Recording;

typedef enum { RECORDING_FAILED, RECORDING_WRITTEN, RECORDING_HANDED_OVER /* to rank 0's launcher */ } Outcome;

/* Sets the status, as a shell would give it, if the command ran. A run that fails or is interrupted is the last. */

Outcome record(const Recording *recording, int *status);

#endif
