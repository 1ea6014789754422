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
    CallPath *around;
    /* Where the row's time has gone to the loop that holds its work: the construct that keeps its count, or NULL. */
    CallPath *counted;
    bool is_absorbed;     /* a single whose end was not seen, and whose time is really the next loop's */
    double absorbed_wait; /* of the interval that such a single is in: what had been passed on to it */
} Placement;

void placer_start(Placer *placer, Interner *interner, const RecordedRun *run);
/* One for each row of the process. */
Placement *place_rows(Placer *placer, const RecordedProcess *process);
CallPath *place_serial_code(Placer *placer, const RecordedProcess *process, Site before, Site after);
const CodeLocation *code_at(Placer *placer, const RecordedProcess *process, Site site);
const CodeLocation *last_call_at(Placer *placer, const RecordedProcess *process, Site site);
/* A construct within itself is the same call path, so recursion makes no new ones. */
Placement place_within(Placer *placer, CallPath *parent, Construct *construct);
void placer_free(Placer *placer);

#endif
