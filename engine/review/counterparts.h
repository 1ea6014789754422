/* Which region of a baseline is which of the new version, although files and functions were renamed. */
#ifndef ENGINE_REVIEW_COUNTERPARTS_H
#define ENGINE_REVIEW_COUNTERPARTS_H

#include "engine/review/rules.h"

typedef struct {
    Value before, now; /* either may be undefined */
} RegionPair;

typedef struct {
    VECTOR(RegionPair *) pairs;
    Map by_region; /* by the region, and 1 for one of the baseline */
} Counterparts;

/* The caller frees the map. */
Counterparts find_counterparts(Arena *arena, Repeats before, Repeats now);

static inline RegionPair *pair_of(const Counterparts *counterparts, Value region, bool is_of_baseline)
{
    return is_defined(region) ? map_get(&counterparts->by_region, region.bits, is_of_baseline) : NULL;
}

/* The line at which that region's code stands in this source with no directive above it; or 0. */
int line_without_directive(const Store *store, Value region, const Source *source);

#endif
