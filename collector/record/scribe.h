/* What the parts that write one experiment into the store share. */
#ifndef COLLECTOR_RECORD_SCRIBE_H
#define COLLECTOR_RECORD_SCRIBE_H

#include "collector/record/ledger.h"
#include "engine/profile/store.h"

typedef struct {
    Store *store;
    Interner *interner;
    Arena *arena;
    const Recording *recording;
    const RecordedRun *run;
    Timeline timeline;
    Placer placer;
    Ledger ledger;
    Value experiment;
    Value *regions, *summaries, *paths, *sums_of_paths; /* by index */
    ValueList *path_sums;                               /* by the construct's index */
    ValueList remarks;
    bool watches_io, uses_mpi;
} Scribe;

/* The figures of one subject, added over some tallies. */
typedef struct {
    const RecordedProcess *process;
    Subject subject;
    const Figures *first;
    double values[NR_TALLY_VALUES];
} Total;

typedef VECTOR(Total *) TotalList;

/* scribe.c */
Value add_object(const Scribe *scribe, const char *model_class);
Value count_value(double count);
const char *stored_path(const Scribe *scribe, const char *path);
void add_to(Store *store, Value object, const char *attribute, double amount); /* a count */
/* The list's object whose key attribute is that interned name. It is added if there is none. */
Value object_named(Scribe *scribe, Map *known, ValueList *list, const char *class, const char *key, const char *name);
void add_remark(Scribe *scribe, const char *sentence);
const Context *context_of(const Scribe *scribe, const RecordedProcess *process, uint64_t path); /* or NULL */
Value sums_of(const Scribe *scribe, size_t construct);
/* By the construct's index. */
TotalList *totals_by_construct(Scribe *scribe, TallyKind kind);

/* Each of these adds one kind of figures to the experiment, once that has its summaries. */
void put_counters(Scribe *scribe);
void put_memory(Scribe *scribe);
void put_samples(Scribe *scribe);
void put_files(Scribe *scribe);
void put_annotations(Scribe *scribe);
void put_trace(Scribe *scribe); /* writes the archive too */

#endif
