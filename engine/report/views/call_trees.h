/* The calling contexts by name alone, so that one function's calls of another are one, whatever their lines. */
#ifndef ENGINE_REPORT_VIEWS_CALL_TREES_H
#define ENGINE_REPORT_VIEWS_CALL_TREES_H

#include "engine/profile/store.h"

typedef struct NamedCall {
    const char *name; /* NULL for the root */
    bool is_library, is_construct;
    double inclusive, exclusive, waiting;
    VECTOR(struct NamedCall *) children; /* the heaviest first */
} NamedCall;

/* From main down. The root has no children if the experiment has no stacks. */
NamedCall *top_down_tree(Arena *arena, const Store *store, Value experiment);
/*
 * Each function with its own work as exclusive, and below it its callers with their parts of that. Only the first level
 * has inclusive times, in which recursion counts once.
 */
NamedCall *bottom_up_tree(Arena *arena, const Store *store, Value experiment);
/* The same call in a baseline's tree, or NULL. */
const NamedCall *twin_of(const NamedCall *call, const NamedCall *caller, const NamedCall *old_caller);

#endif
