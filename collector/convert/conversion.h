/* What the parts that write one experiment into the store share. */
#ifndef COLLECTOR_CONVERT_CONVERSION_H
#define COLLECTOR_CONVERT_CONVERSION_H

#include "collector/convert/rows.h"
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
} Conversion;

/* The figures of one subject, added over some tallies. */
typedef struct {
    const RecordedProcess *process;
    Subject subject;
    const Figures *first;
    double values[MOST_VALUES];
} FiguresSum;

typedef VECTOR(FiguresSum *) FiguresSumList;

/* scribe.c */
Value add_object(const Conversion *conversion, const char *model_class);
Value count_value(double count);
const char *stored_path(const Conversion *conversion, const char *path);
void add_to(Store *store, Value object, const char *attribute, double amount); /* a count */
/* The list's object whose key attribute is that interned name. It is added if there is none. */
Value object_named(Conversion *conversion, Map *known, ValueList *list, const char *class, const char *key,
                   const char *name);
void add_remark(Conversion *conversion, const char *sentence);
const CallPath *call_path_of(const Conversion *conversion, const RecordedProcess *process, uint64_t path); /* or NULL */
Value sums_of(const Conversion *conversion, size_t construct);
/* By the construct's index. */
FiguresSumList *sum_by_construct(Conversion *conversion, FiguresKind kind);

/* Each of these adds one kind of figures to the experiment, once that has its summaries. */
void put_counters(Conversion *conversion);
void put_memory(Conversion *conversion);
void put_samples(Conversion *conversion);
void put_files(Conversion *conversion);
void put_annotations(Conversion *conversion);
void put_trace(Conversion *conversion); /* writes the archive too */

#endif
