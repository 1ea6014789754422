/* The folder beside a profile that holds its trace. */
#ifndef COLLECTOR_CONVERT_TRACE_FOLDER_H
#define COLLECTOR_CONVERT_TRACE_FOLDER_H

#include "base/diagnostics.h"
#include "base/intern.h"

/* From profile.xml to profile.trace. */
const char *trace_folder_for(Interner *interner, const char *profile);
/* Reports now if this build cannot trace, or if the folder holds anything but an archive that may be replaced. */
bool trace_folder_check(Interner *interner, const char *folder, Diagnostics *diagnostics);

#endif
