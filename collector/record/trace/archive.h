/* Writes the threads' events as an OTF2 archive, in the shape that Score-P gives its own. */
#ifndef COLLECTOR_RECORD_TRACE_ARCHIVE_H
#define COLLECTOR_RECORD_TRACE_ARCHIVE_H

#include "collector/record/scribe.h"

/* Gives why it failed, or NULL. */
const char *write_archive(Scribe *scribe, const char *folder, const char *id);

#endif
