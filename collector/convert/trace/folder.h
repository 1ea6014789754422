/* The folder beside a profile that holds its trace. */
#ifndef COLLECTOR_CONVERT_TRACE_FOLDER_H
#define COLLECTOR_CONVERT_TRACE_FOLDER_H

#include "collector/convert/conversion.h"

/* From profile.xml to profile.trace. */
const char *trace_folder_for(Interner *interner, const char *profile);
/* Reports now if this build cannot trace, or if the folder holds anything but an archive that may be replaced. */
bool trace_folder_check(Interner *interner, const char *folder, Diagnostics *diagnostics);

/* archive.c: gives why it failed, or NULL. */
const char *write_archive(Conversion *conversion, const char *folder, const char *id);
/* What a process with this id has left half written. */
void trace_draft_remove(Interner *interner, const char *folder, int writer);

#endif
