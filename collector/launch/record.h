/* Runs a command under the probe and writes its profile. */
#ifndef COLLECTOR_LAUNCH_RECORD_H
#define COLLECTOR_LAUNCH_RECORD_H

#include "collector/launch/deep_search.h"

/* Sets the end if the command ran. A run that fails or is interrupted is the last. The search may be NULL. */
Outcome record(const Recording *recording, const DeepSearch *search, CommandEnd *end);
/* False, with an error, if this launcher is one of several ranks. */
bool is_whole_job(const Recording *recording, const char *asker);

#endif
