/* Starts the command with the probe loaded, and waits for it while passing signals on. */
#ifndef COLLECTOR_RECORD_LAUNCH_H
#define COLLECTOR_RECORD_LAUNCH_H

#include <signal.h>

#include "collector/record/record.h"

typedef struct {
    pid_t pid;
    const char *executable; /* as found on the PATH */
    int64_t start, end;     /* while it runs, the end is the time of the last snapshot */
    bool has_ended;
    int status, signal; /* as a shell gives it; and the signal that ended it, or 0 */

    sigset_t original_mask;
    struct sigaction original_child_action;
    int probe_file; /* if the loader cannot take the probe's own path; else -1 */
    int64_t next_snapshot;
} Launch;

bool launch_start(Launch *launch, const Recording *recording, int tables_file);
/* Returns when the command has ended, or when a snapshot is due. */
void launch_wait(Launch *launch, const Recording *recording);
void launch_finish(const Launch *launch);

#endif
