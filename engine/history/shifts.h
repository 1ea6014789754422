/* Where a series of times has changed for good: at once, or little by little. */
#ifndef ENGINE_HISTORY_SHIFTS_H
#define ENGINE_HISTORY_SHIFTS_H

#include "base/vector.h"

typedef enum { SHIFT_STEP, SHIFT_CREEP, SHIFT_RECENT } ShiftKind;

typedef struct {
    ShiftKind kind;
    size_t first, last; /* the first changed time, and the last over which the change goes on */
    double before, after;
    const char *culprit; /* for the caller to fill in */
} Shift;

typedef VECTOR(Shift) ShiftList;

/* The times are above 0, and the limits are shares. */
ShiftList find_shifts(Arena *arena, const double *times, size_t count, double least_step, double least_creep);
/* The last one or two times, if they differ by that share from those before and no other shift holds them. */
void add_recent_shift(Arena *arena, ShiftList *shifts, const double *times, size_t count, double share);

#endif
