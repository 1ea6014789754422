/* Finds a region's source file on this machine. */
#ifndef ENGINE_REPORT_PLACES_H
#define ENGINE_REPORT_PLACES_H

#include "engine/profile/store.h"

/* Set the first three; the rest starts as zero. */
typedef struct {
    const Store *store;
    const char *root;   /* absolute */
    StringList folders; /* where else a relative name may begin */
    Arena arena;
    Map sources;
} Places;

typedef struct {
    const char *file; /* relative to the root if it lies below it; NULL if unknown */
    int line;         /* or 0 */
    const char *function, *module;
} Place;

Place place_of(Places *places, Value region);
/*
 * For services that need a file and a line. A place without a file gets that of the experiment's longest region, and
 * without any debug information a name that stands for the program.
 */
Place anchor_of_place(Places *places, Place place, Value experiment);
/* The region's line, if the file is at hand and that line is as it was recorded. Else it has no source. */
Span place_source_line(Places *places, Value region);
/* As it is now; or NULL. */
const Source *places_read(Places *places, const char *file);
void places_free(Places *places);

#endif
