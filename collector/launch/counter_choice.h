/* Finds out which of the wanted events this machine can count together. */
#ifndef COLLECTOR_LAUNCH_COUNTER_CHOICE_H
#define COLLECTOR_LAUNCH_COUNTER_CHOICE_H

#include "base/diagnostics.h"
#include "base/intern.h"
#include "collector/tables/layout.h"

/* Takes names with commas between, or "auto". Warns of each event that it leaves out. False after an error. */
bool choose_counters(ProbeSettings *settings, const char *wanted, Interner *interner, Diagnostics *diagnostics);

#endif
