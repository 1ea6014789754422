/* From a set of sampled lines to the functions that they are in. */
#ifndef ENGINE_ATTRIBUTION_HOTSPOTS_H
#define ENGINE_ATTRIBUTION_HOTSPOTS_H

#include "engine/attribution/callers.h"

typedef struct {
    const char *function;
    double seconds;
    Value code;    /* its heaviest CodeTime */
    Caller caller; /* of a library's function, if one call brings most of it */
} Hotspot;

typedef VECTOR(Hotspot) HotspotList;

/* Adds the CodeTime objects up by function and module, largest first. */
HotspotList functions_among(Arena *arena, const Store *store, ValueList code);
/* The same for a set, and only the few that matter. Anything but a set has none. */
HotspotList hotspots_among(Arena *arena, const Store *store, Value set);

#endif
