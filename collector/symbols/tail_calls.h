/* A function that ends by jumping to a runtime leaves its own caller's return address, or its entry if that was the
 * runtime. */
#ifndef COLLECTOR_SYMBOLS_TAIL_CALLS_H
#define COLLECTOR_SYMBOLS_TAIL_CALLS_H

#include "collector/symbols/compile_units.h"

/* The address after that jump, or 0 if the given one is a plain call's. */
uint64_t find_tail_call(DebugInfo *info, uint64_t address, bool is_entry);

#endif
