/* Runs a command under the probe and writes its profile. */
#ifndef COLLECTOR_LAUNCH_RECORD_H
#define COLLECTOR_LAUNCH_RECORD_H

#include "collector/recording/recording.h"

/* Sets the end if the command ran. A run that fails or is interrupted is the last. */
Outcome record(const Recording *recording, CommandEnd *end);

#endif
