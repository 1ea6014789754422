/* Writes the profile of one run that has ended, so that a trace too large for memory costs only the trace. */
#ifndef COLLECTOR_LAUNCH_ONE_RUN_H
#define COLLECTOR_LAUNCH_ONE_RUN_H

#include "collector/recording/recording.h"
#include "collector/recording/run.h"

typedef RecordedRun TablesReader(const void *source, Launch *launch, bool with_events, Arena *arena);

/* With its trace, if the recording asks for one. Gives whether the profile was written. */
bool write_one_run(const Recording *recording, Launch launch, TablesReader *read, const void *source);

#endif
