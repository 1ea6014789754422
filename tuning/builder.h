/* Builds the copies, and makes sure that an edit is what runs and that the user's own build is left alone. */
#ifndef TUNING_BUILDER_H
#define TUNING_BUILDER_H

#include "tuning/runner.h"
#include "tuning/tuning.h"

/* Set the first two; the rest starts as zero. */
typedef struct {
    Runner *runner;
    const char *line;                 /* or NULL */
    const char *obstacle;             /* why no edit can be tried, or NULL */
    StringList modules;               /* that the original has run */
    VECTOR(const EditedFile *) files; /* that some trial edits */
    EditList built;                   /* what the edited copy holds */
    uint64_t unedited;                /* a digest of its modules without edits */
    double seconds;                   /* of the last build */
} TrialBuilder;

/* Copies the root and builds the original, if there is a line to run. False after an error. */
bool build_original(TrialBuilder *builder);
/* Builds the other copy, with the files that the trials will edit made new. It may set the obstacle. */
void prepare_edits(TrialBuilder *builder, const Tuning *tuning);
/* Why these edits cannot be run, or NULL. */
const char *build_edits(TrialBuilder *builder, EditList edits);
/* Adds the last lines that something has printed to the error that was just reported. */
void quote_last_lines(Diagnostics *diagnostics, const RunResult *result);

#endif
