/* The observers, in the order in which they hear of a moment. All but the last have a folder in observers/. */
#include "collector/probe/core/observers.h"

#define OBSERVERS(X)    \
    X(sample_observer)  \
    X(io_observer)      \
    X(counter_observer) \
    X(memory_observer)  \
    X(trace_observer)   \
    X(prediction_observer)

/* These stand in where a build of the probe lacks one. A mere weak reference could bind to a static program's name. */
#define X(name) const Observer name __attribute__((weak, visibility("hidden")));
OBSERVERS(X)
#undef X

#define X(name) &name,
const Observer *const observer_list[] = {OBSERVERS(X)};
const size_t observer_list_length = sizeof observer_list / sizeof *observer_list;
