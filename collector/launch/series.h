/* Runs of one command, one after another, that go into one profile. */
#ifndef COLLECTOR_LAUNCH_SERIES_H
#define COLLECTOR_LAUNCH_SERIES_H

#include "collector/launch/launch.h"

typedef struct {
    const Recording *recording;
    const HeldSignals *signals;
    off_t input_start; /* negative unless the standard input is a file */
    Arena arena;
    RunList runs;
} RunSeries;

/* Each team size of --threads and --predict at each point of a sweep, and a copy of the recording for each. */
int count_configurations(const Recording *recording);
Recording configuration(const Recording *recording, int number);

RunSeries series_begin(const Recording *recording, const HeldSignals *signals);
/* Adds a run by a copy of that recording. False if it could not start. */
bool series_run(RunSeries *series, const Recording *recording);
/* For a series of one, whose trace is not kept in memory. Gives whether its profile was written. */
bool series_run_and_write(RunSeries *series);
bool series_was_stopped(const RunSeries *series); /* by a signal, since the last run began */

#endif
