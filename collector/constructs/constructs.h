/* Finds the construct in the source behind a site. All clones of a construct are one. */
#ifndef COLLECTOR_CONSTRUCTS_CONSTRUCTS_H
#define COLLECTOR_CONSTRUCTS_CONSTRUCTS_H

#include "collector/constructs/directives.h"
#include "collector/symbols/symbols.h"

typedef struct {
    const Source *source; /* NULL if the file is not at hand, or is not the one that was compiled */
    DirectiveList directives;
    int64_t modified;
    bool knows_thread_names;
    Map thread_names;         /* for loop_facts.c */
    VECTOR(int) thread_lines; /* that have one of them */
} SourceFile;

typedef VECTOR(const Directive *) DirectiveRefs;

typedef struct Construct {
    const char *kind;
    SourcePlace place; /* without a file if there is no debug information */
    const CodeLocation *code;
    SourceFile *source_file;
    const Directive *directive;
    const char *mpi_function;
    const char *variable; /* of a lock, or NULL */
    bool is_library_lock;
    bool has_uncertain_end;
    bool is_placed_by_evidence;             /* of serial code, which else borrows a neighbour's place */
    double orphaned_time;                   /* of serial code: in the loop whose directive is its place */
    const struct Construct *before, *after; /* of serial code: the regions around it, or NULL */
    const char *name, *fingerprint;         /* set by constructs_name */
    size_t index;
} Construct;

/* Set the interner, in both places; the rest starts as zero. */
typedef struct {
    Interner *interner;
    Symbols symbols;
    Arena arena;
    VECTOR(Construct *) all;
    Map by_key, source_files;
} Constructs;

extern const char *const schedule_names[NR_SCHEDULES];

/* A file that changed after it was compiled shows by an outlined function that is at no directive. Call it first. */
void constructs_check_source(Constructs *constructs, const CodeLocation *entry);
/* The region is the parallel one around the construct, or NULL. A loop's schedule may be unknown. */
Construct *construct_at(Constructs *constructs, RowKind kind, const CodeLocation *code, const Construct *region,
                        Schedule schedule);
/* One that has no directive. Without a name it goes by its place, and then it needs code. */
Construct *construct_at_place(Constructs *constructs, const char *kind, const CodeLocation *code, SourcePlace place,
                              const char *name);
/* The loop of its own that a sample lies in, or NULL. */
Construct *construct_around_sample(Constructs *constructs, const CodeLocation *code);
SourceFile *source_file_at(Constructs *constructs, const char *path);
/* The construct that ends in this barrier, as far as the source tells; else the barrier itself. */
Construct *construct_of_barrier(Constructs *constructs, BarrierRole role, const CodeLocation *code,
                                const Construct *region);
/* The directives in a parallel region's own text that end in a barrier of its team. The region must have one. */
void list_barrier_directives(const Construct *region, DirectiveRefs *list);
/* That of a directive in the same file and function as a known construct. */
Construct *construct_beside(Constructs *constructs, const Construct *known, const Directive *directive);
Construct *construct_of_serial_code(Constructs *constructs, const Construct *before, const Construct *after);
/* A user's region, or with NULL for the name the function that the code begins. */
Construct *construct_of_scope(Constructs *constructs, const char *name, const CodeLocation *code);
Construct *construct_of_mpi_call(Constructs *constructs, const char *function, const CodeLocation *code);
bool is_scope(const Construct *construct);
Construct *construct_of_program(Constructs *constructs);
void constructs_free(Constructs *constructs);

/* In construct_names.c, once all are known: twins are told apart by their order in the source. */
void constructs_name(Constructs *constructs);

#endif
