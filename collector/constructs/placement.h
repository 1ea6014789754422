/* Decides which construct, within which enclosing ones, each of the probe's rows is about. */
#ifndef COLLECTOR_CONSTRUCTS_PLACEMENT_H
#define COLLECTOR_CONSTRUCTS_PLACEMENT_H

#include "collector/constructs/constructs.h"
#include "collector/recording/run.h"

typedef struct CallPath {
    Construct *construct;
    struct CallPath *parent;
    size_t index;
} CallPath;

typedef struct {
    Constructs constructs;
    VECTOR(CallPath *) paths; /* the program's first, and each after its parent */
    Map by_parent;
    StringList included_functions, excluded_functions; /* patterns */
} Placer;

typedef struct {
    CallPath *path;
    bool is_recursive; /* it lies within itself, so its duration is counted already */
    bool is_folded;    /* a function that is left out, so that its own time is its caller's */
    CallPath *region;  /* of a closing interval: its parallel region, if that is another construct */
} Placement;

void placer_start(Placer *placer, Interner *interner, const RecordedRun *run);
/* One for each row of the process. */
Placement *place_rows(Placer *placer, const RecordedProcess *process);
CallPath *place_serial_code(Placer *placer, const RecordedProcess *process, Site before, Site after);
const CodeLocation *code_at(Placer *placer, const RecordedProcess *process, Site site);
void placer_free(Placer *placer);

#endif
