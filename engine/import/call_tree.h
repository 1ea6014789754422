/* What every other tool's profile is read into: timers, in a tree or flat, with figures for each thread. */
#ifndef ENGINE_IMPORT_CALL_TREE_H
#define ENGINE_IMPORT_CALL_TREE_H

#include "engine/accounting/sums.h"

_Static_assert(BUCKET_work == 0, "a timer that names no bucket is work");

/* Timers with the same kind, identity, file and line are one region. Strings are interned. */
typedef struct {
    const char *kind;     /* the model's; NULL for a part of the construct around it */
    const char *name;     /* NULL for a construct that goes by its place */
    const char *identity; /* the name with its decoration, which tells overloads apart */
    const char *file, *function;
    int line;
    Bucket bucket;     /* of its exclusive time */
    bool is_uncounted; /* another of the region's timers has its executions */
    bool is_held;      /* the block of a critical section, or the like */
    bool is_beside;    /* not within the region's other timers */
    bool is_thread;    /* it spans a thread's life, so on a worker its own time is no work */
    bool is_duplicate; /* the time of all below it is elsewhere in the tree too */
    bool is_throttled, has_uncertain_end;
    const char *fingerprint; /* where the file has a recording's; else NULL */
} Timer;

typedef struct {
    uint32_t location;
    double visits, inclusive, exclusive; /* seconds */
} Cell;

typedef struct {
    const char *name;
    double value;
} Count;

typedef VECTOR(Count) CountList;

typedef struct TreeNode {
    const Timer *timer;
    const struct TreeNode *parent; /* which comes earlier in the list; NULL for a root, and for all that is flat */
    size_t index;
    VECTOR(Cell) cells;
    CountList counts; /* exclusive, over all threads */
    double bytes;     /* of MPI messages */
} TreeNode;

typedef VECTOR(TreeNode *) TreeNodeList;

typedef struct {
    uint32_t process, thread;
    double seconds; /* for which it ran */
} Location;

typedef struct {
    const char *name;
    double count, sum, minimum, maximum;
} UserEvent;

/* Set the first three; the rest starts as zero. */
typedef struct {
    Interner *interner;
    Diagnostics *diagnostics;
    const char *path;
    Arena arena;
    const char *tool, *command;
    VECTOR(Location) locations;
    TreeNodeList nodes;
    bool is_flat, has_bytes;
    bool is_measured[NR_BUCKETS]; /* besides those that a timer has */
    VECTOR(UserEvent) events;
    StringList remarks, gaps;
    Value *summaries; /* once it is stored: by node, that of its region */
    bool has_failed;
} CallTree;

/* Only the first is reported. Gives false. */
bool import_error(CallTree *tree, const char *file, size_t line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* For figures that cannot be true. The first few are named, and make the profile partial. */
void import_doubt(CallTree *tree, const char *file, const char *format, ...) __attribute__((format(printf, 3, 4)));
Timer *add_timer(CallTree *tree, Timer timer);
TreeNode *add_node(CallTree *tree, TreeNodeList *list, const Timer *timer, const TreeNode *parent);
void add_count(CallTree *tree, CountList *counts, const char *name, double value);
/* A function, or by its name an MPI call or a lock routine. The name may have a C or C++ signature. */
Timer function_timer(CallTree *tree, const char *name, const char *file, int line);
/* The duration and the buckets that the tool measured. */
MetricSet measured_metrics(const CallTree *tree);
bool timer_is(const Timer *timer, const char *kind);
void call_tree_free(CallTree *tree);

/* In experiment.c */
bool store_call_tree(Store *store, CallTree *tree);

#endif
