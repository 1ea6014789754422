/* Texts in the tables, known by their hash. */
#ifndef COLLECTOR_PROBE_CORE_NAMES_H
#define COLLECTOR_PROBE_CORE_NAMES_H

#include "collector/probe/core/thread.h"

/* Puts the text into the tables, unless it is there. Gives its id, or 0 if there is no room. */
Site name_publish(Thread *thread, uint64_t hash, const char *text, size_t length, const void *caller);

#endif
