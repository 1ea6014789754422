/* What the parts that write one experiment into the store share. */
#ifndef COLLECTOR_CONVERT_CONVERSION_H
#define COLLECTOR_CONVERT_CONVERSION_H

#include "collector/constructs/placement.h"
#include "collector/convert/mpi_waiting.h"
#include "collector/convert/timeline.h"
#include "engine/accounting/accounts.h"

/* A construct may have rows of all three sorts, which cover the same time and the same executions. */
typedef enum { SORT_REGION = 1, SORT_INTERVAL = 2, SORT_FRAME = 4 } RowSort;

/* What only a recording knows of a construct, beside its account. */
typedef struct {
    unsigned sorts;
    uint64_t nr_iterations, nr_chunks, nr_tasks;
    bool is_sampled, is_throttled;
    Schedule schedule;
    int64_t chunk_size;
    uint32_t least_team, largest_team;
    double team_seconds, thread_seconds; /* their quotient is the mean team size */
    double lost_wall, lost;              /* and theirs the width */
} ConstructFacts;

typedef struct {
    Store *store;
    Interner *interner;
    Arena *arena;
    const Recording *recording;
    const RecordedRun *run;
    Timeline timeline;
    Placer placer;
    size_t nr_constructs;
    Account *accounts; /* by the construct's index, as are the next */
    ConstructFacts *facts;
    PathAccount **paths; /* by the call path's index */
    ThreadAccounts threads;
    struct PlainThreads *plain; /* by process; thread_rows.c has it */
    Map late_paths;             /* of plain threads, like the next */
    Map paths_of_rows;          /* by a process's index and a row's path */
    Map library_calls;          /* library_calls.c has it */
    CallList *mpi_calls;        /* by the construct's index, in order of process */
    Value experiment;
    StringList remarks;
    bool watches_io, uses_mpi;
} Conversion;

/* The figures of one subject, added over some records. */
typedef struct {
    const RecordedProcess *process;
    Subject subject;
    const Figures *first;
    double values[MOST_VALUES];
} FiguresSum;

typedef VECTOR(FiguresSum *) FiguresSumList;

/* conversion.c */
const char *stored_path(const Conversion *conversion, const char *path);
void put_line_digest(const Conversion *conversion, Value object, const SourceFile *file, SourcePlace place);
void add_to(Store *store, Value object, AttributeId attribute, double amount); /* a count */
/* The list's object whose key attribute is that interned name. It is added if there is none. */
Value object_named(Conversion *conversion, Map *known, ValueList *list, ClassId class, AttributeId key,
                   const char *name);
void add_remark(Conversion *conversion, const char *sentence);
const CallPath *call_path_of(const Conversion *conversion, const RecordedProcess *process, uint64_t path); /* or NULL */
Value sums_of(const Conversion *conversion, size_t construct);
Value thread_sums_of(const Conversion *conversion, const RecordedProcess *process, const CallPath *path,
                     uint32_t thread); /* or undefined */
/* By the construct's index. */
FiguresSumList *sum_by_construct(Conversion *conversion, FiguresKind kind);

/* thread_rows.c: plain threads. The first two are parts of account_rows, before and after the accounts are opened. */
void place_thread_rows(Conversion *conversion);
double account_thread_rows(Conversion *conversion, uint32_t process); /* gives the thread time that it has placed */
void put_thread_roles(Conversion *conversion);

/* The steps, which experiment.c takes in this order. The first two fill the accounts, and the others the store. */
void account_rows(Conversion *conversion);
void account_mpi_waits(Conversion *conversion);
void put_gaps(Conversion *conversion, const Launch *launch);
void put_origin(Conversion *conversion, const Launch *launch);
void put_mpi_calls(Conversion *conversion);
void put_stacks(Conversion *conversion);
void put_samples(Conversion *conversion);
void put_kernel_use(Conversion *conversion);
void put_files(Conversion *conversion);
void put_annotations(Conversion *conversion);
void put_counters(Conversion *conversion);
void put_memory(Conversion *conversion);
void put_trace(Conversion *conversion); /* writes the archive too */

#endif
