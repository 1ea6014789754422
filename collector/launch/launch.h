/* Starts the command with the probe loaded, and waits for it while passing signals on. */
#ifndef COLLECTOR_LAUNCH_LAUNCH_H
#define COLLECTOR_LAUNCH_LAUNCH_H

#include <signal.h>

#include "collector/recording/recording.h"
#include "collector/recording/run.h"
#include "collector/stacks/stack_collector.h"

/* The launcher takes signals in its own time. The command starts with them as they were. */
typedef struct {
    sigset_t mask;
    struct sigaction child_action;
} HeldSignals;

HeldSignals hold_signals(void);
bool is_stop_pending(void);
bool release_signals(const HeldSignals *signals); /* gives whether SIGINT has come since the command ended */

/* LD_PRELOAD has no way to quote its separators, so a path with one gets an alias. */
const char *preloadable_path(Interner *interner, const char *path);
bool launch_start(Launch *launch, const Recording *recording, const HeldSignals *signals, int tables_file);
bool launch_unrecorded(Launch *launch, const Recording *recording, const HeldSignals *signals);
/* True when the command has ended, false when a snapshot is due. The stacks may be NULL. */
bool launch_wait(Launch *launch, const Recording *recording, StackCollector *stacks);
CommandEnd end_of(const Launch *launch);
/*
 * Processes that a command has started are known by a variable of their environment, whose value has this end. Gives
 * whether there are any. A signal of 0 only asks that.
 */
bool signal_descendants(const char *name, const char *end, int signal);

#endif
