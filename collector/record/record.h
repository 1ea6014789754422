/* Runs a command under the probe and writes its profile. */
#ifndef COLLECTOR_RECORD_RECORD_H
#define COLLECTOR_RECORD_RECORD_H

#include "asl/spec.h"

typedef struct {
    char **command; /* ends with NULL */
    const char *probe;
    const char *profile;
    const char *source_root;
    double snapshot_seconds;                             /* 0 for no snapshots */
    bool warns_of_gaps;                                  /* for when no report follows to tell of them */
    const Spec *spec;                                    /* for the model, and for its diagnostics and strings */
    void (*flush_diagnostics)(Diagnostics *diagnostics); /* called after a snapshot, while the program still runs */
} Recording;

/* Returns whether the profile was written. Sets the status, as a shell would give it, if the command ran. */
bool record(const Recording *recording, int *status);

#endif
