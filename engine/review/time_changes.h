/* The regions and functions whose time has changed. More work is a regression too, and has no finding. */
#ifndef ENGINE_REVIEW_TIME_CHANGES_H
#define ENGINE_REVIEW_TIME_CHANGES_H

#include "engine/review/counterparts.h"

typedef struct {
    const char *name;
    double before, now; /* of a region: its own wall time; of a function: its samples, added over threads */
    Value place;        /* a region or sampled code; of the baseline if it is gone */
    bool is_gone;
    const char *serial_file; /* where a loop stands that has lost its directive, or NULL */
    int serial_line;
} TimeChange;

typedef VECTOR(TimeChange) TimeChangeList;

/* Of the new version. It gives NULL for a file that is not at hand. */
typedef struct {
    const Source *(*read)(void *context, const char *file);
    void *context;
} SourceReader;

typedef struct {
    Arena *arena;
    Repeats before, now;
    const Counterparts *counterparts;
    double least; /* in seconds */
    const ReviewRules *rules;
    SourceReader sources;
} ChangeSearch;

/* Both have the largest rise first, and the largest fall last. */
TimeChangeList find_region_changes(const ChangeSearch *search);
TimeChangeList find_function_changes(const ChangeSearch *search);

#endif
