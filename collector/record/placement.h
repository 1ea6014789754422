/* Decides which construct, within which enclosing ones, each of the probe's rows is about. */
#ifndef COLLECTOR_RECORD_PLACEMENT_H
#define COLLECTOR_RECORD_PLACEMENT_H

#include "collector/record/constructs.h"
#include "collector/record/shared_tables.h"

/* A call path. */
typedef struct Context {
    Construct *construct;
    struct Context *parent;
    size_t index;
} Context;

typedef struct {
    Constructs constructs;
    VECTOR(Context *) contexts; /* the program's first, and each after its parent */
    Map by_parent;
    StringList included_functions, excluded_functions; /* patterns */
} Placer;

typedef struct {
    Context *context;
    bool is_recursive; /* it lies within itself, so its duration is counted already */
    bool is_folded;    /* a function that is left out, so that its own time is its caller's */
    Context *region;   /* of a closing stretch: its parallel region, if that is another construct */
} Placement;

void placer_start(Placer *placer, Interner *interner, const RecordedRun *run);
/* One for each row of the process. */
Placement *place_rows(Placer *placer, const RecordedProcess *process);
Context *place_serial_code(Placer *placer, const RecordedProcess *process, Site before, Site after);
const CodeLocation *code_at(Placer *placer, const RecordedProcess *process, Site site);
void placer_free(Placer *placer);

#endif
