/* Turns what was recorded into the profile's file. */
#ifndef COLLECTOR_RECORD_PROFILE_FILE_H
#define COLLECTOR_RECORD_PROFILE_FILE_H

#include "collector/record/launch.h"
#include "collector/record/shared_tables.h"

typedef struct {
    Launch launch;
    RecordedRun tables;
} Run;

typedef VECTOR(Run) RunList;

bool write_profile(const Recording *recording, RunList runs);

#endif
