/* Speed-up and efficiency over the thread counts with which one command was recorded. */
#ifndef ENGINE_REPORT_VIEWS_SCALING_H
#define ENGINE_REPORT_VIEWS_SCALING_H

#include "engine/profile/store.h"

typedef struct {
    double threads, seconds;     /* the median of the repeats */
    double speed_up, efficiency; /* against the fewest threads */
} ScalingPoint;

typedef struct {
    Value region;
    VECTOR(ScalingPoint) points;
} ScalingCurve;

typedef VECTOR(ScalingCurve) ScalingCurves;

/* For the program and then its longest parallel regions. None if there is only one thread count. */
ScalingCurves scaling_curves(Arena *arena, const Store *store, Value experiment, size_t most);

#endif
