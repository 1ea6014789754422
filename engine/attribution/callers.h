/* From a set of stacks to the calls in the user's code through which their time came. */
#ifndef ENGINE_ATTRIBUTION_CALLERS_H
#define ENGINE_ATTRIBUTION_CALLERS_H

#include "engine/profile/store.h"

typedef struct Caller Caller;
typedef VECTOR(Caller) CallerList;

struct Caller {
    const char *function;
    Value call; /* a CallNode, which has the file and the line */
    double seconds;
    CallerList through; /* of the largest caller: further out, where its stacks first part */
};

/* Whether the node is that function or lies below it. The name is interned. */
bool is_under_function(const Store *store, Value node, const char *function);
/*
 * The few that matter, largest first, each with its share of these seconds. Anything but a set has none. With a
 * function, only the stacks under it count.
 */
CallerList callers_among(Arena *arena, const Store *store, Value stacks, double seconds, const char *function);
/* The summary's stacks of work, or for want of them those of the parallel region around it. */
Value work_stacks_near(const Store *store, Value summary, Value experiment);
/* The user's call through which most of a library function's work in the region came. Its function may be NULL. */
Caller caller_of_library(const Store *store, const char *function, double seconds, Value region, Value experiment);

#endif
