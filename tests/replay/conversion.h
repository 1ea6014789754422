/* The launcher's way from tables to a profile, for tables that come from a file. */
#ifndef TESTS_REPLAY_CONVERSION_H
#define TESTS_REPLAY_CONVERSION_H

#include "collector/convert/profile_file.h"
#include "engine/api/analysis.h"

/* Writes profile.xml, and profile.trace if there are events. The run needs only its tables and its launch's times. */
bool convert_tables(aslcheck_analysis *analysis, Run run);

#endif
