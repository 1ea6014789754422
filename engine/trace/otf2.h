/* What the readers of an archive's definitions and of its events share. */
#ifndef ENGINE_TRACE_OTF2_H
#define ENGINE_TRACE_OTF2_H

#include <otf2/otf2.h>

#include "engine/trace/trace.h"

#define UNUSED __attribute__((unused))

typedef struct {
    Events *events;
    const char *anchor;
    OTF2_Reader *reader;
    const char *library_error; /* the first since this was cleared */
    uint64_t ticks_per_second, first_tick;
    const Map *strings;
    Map regions;       /* by id: a pointer to the index */
    Map communicators; /* by id */
} Archive;

/* As it stands in the archive. Strings are interned, and never NULL. */
typedef struct {
    const char *name, *canonical_name, *description, *file;
    int line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
} RegionDefinition;

typedef enum { WRITER_SCOREP, WRITER_EZTRACE, WRITER_ASLCHECK } TraceWriter;

/* Reports a failure with the library's own words. Gives whether there was none. */
bool check_otf2(Archive *archive, bool has_succeeded, const char *what);
TraceRegion interpret_region(CallTree *tree, const RegionDefinition *definition,
                             TraceWriter writer); /* otf2_regions.c */
bool read_otf2_events(Archive *archive);          /* otf2_events.c */

#endif
