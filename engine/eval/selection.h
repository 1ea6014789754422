/* What a ranking is about: which experiments, within which region, for which properties. */
#ifndef ENGINE_EVAL_SELECTION_H
#define ENGINE_EVAL_SELECTION_H

#include "engine/profile/store.h"

typedef struct {
    double threshold;
    const char *experiment; /* a number or a name; NULL for the widest configuration */
    const char *basis;      /* NULL for the program */
    StringList only, skip;  /* patterns of property names */
} RankOptions;

typedef struct {
    ValueList experiments; /* the repeats of the ranked configuration */
    Value typical;         /* the one of them with the median wall time */
    Value all_experiments;
    Value basis; /* undefined for each experiment's program */
    Map inside_basis;
} Selection;

/* Also sets the related experiments, and each region's nr_executions, which depends on the ranked one. Reports what it
 * cannot find. */
bool selection_make(Selection *selection, Store *store, const RankOptions *options, Diagnostics *diagnostics);
void selection_free(Selection *selection);
Value selection_basis(const Selection *selection, const Store *store, Value experiment);
bool selection_covers(const Selection *selection, Value region);
bool selection_is_complete(const Selection *selection, const Store *store);
/* With the same command and parameters and, as far as both profiles say, the same settings. The thread counts may
 * differ. */
bool are_launched_alike(const Store *store, Value a, Value b);
bool are_repeats(const Store *store, Value a, Value b);
Value of_median_wall_time(const Store *store, ValueList experiments);

/* A region by its name, id, FILE:LINE or function. Undefined, with an error, unless exactly one fits. */
Value find_region(const Store *store, const char *name, Span place, Diagnostics *diagnostics);
ValueList regions_named(const Store *store, ValueList regions, const char *name); /* all that fit best */
bool region_is_at(const Store *store, Value region, const char *place);           /* FILE:LINE */
bool matches_any(StringList patterns, const char *name);
/* Reports a pattern that no property matches, which is most likely a slip. */
bool check_option_patterns(const Spec *spec, StringList patterns, const char *option, Diagnostics *diagnostics);
bool check_patterns(const Spec *spec, const RankOptions *options, Diagnostics *diagnostics);

#endif
