/* The observers, in the order in which they hear of a moment. Each has a folder in observers/. */
#include "collector/probe/core/observers.h"

#define OBSERVERS(X)    \
    X(sample_observer)  \
    X(io_observer)      \
    X(counter_observer) \
    X(memory_observer)  \
    X(trace_observer)

/* Weak, since not every build of the probe has them all. */
#define X(name) extern const Observer name __attribute__((weak, visibility("hidden")));
OBSERVERS(X)
#undef X

#define X(name) &name,
const Observer *const observer_list[] = {OBSERVERS(X)};
const size_t observer_list_length = sizeof observer_list / sizeof *observer_list;
