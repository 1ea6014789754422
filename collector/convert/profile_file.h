/* Turns what was recorded into the profile's file. */
#ifndef COLLECTOR_CONVERT_PROFILE_FILE_H
#define COLLECTOR_CONVERT_PROFILE_FILE_H

#include "collector/recording/recording.h"
#include "collector/recording/run.h"

bool write_profile(const Recording *recording, RunList runs);

#endif
