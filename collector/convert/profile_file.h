/* Turns what was recorded into the profile's file. */
#ifndef COLLECTOR_CONVERT_PROFILE_FILE_H
#define COLLECTOR_CONVERT_PROFILE_FILE_H

#include "collector/launch/launch.h"
#include "collector/launch/shared_tables.h"

typedef struct {
    Launch launch;
    RecordedRun tables;
} Run;

typedef VECTOR(Run) RunList;

bool write_profile(const Recording *recording, RunList runs);

#endif
