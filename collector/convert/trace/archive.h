/* Writes the threads' events as an OTF2 archive, in the shape that Score-P gives its own. */
#ifndef COLLECTOR_CONVERT_TRACE_ARCHIVE_H
#define COLLECTOR_CONVERT_TRACE_ARCHIVE_H

#include "collector/convert/conversion.h"

/* Gives why it failed, or NULL. */
const char *write_archive(Conversion *conversion, const char *folder, const char *id);

#endif
