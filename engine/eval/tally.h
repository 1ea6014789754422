/* Adds up one property's severities, with those that are too small to be kept as findings. */
#ifndef ENGINE_EVAL_TALLY_H
#define ENGINE_EVAL_TALLY_H

#include <math.h>
#include <stddef.h>

typedef struct {
    double severity;
    size_t count;
} Tally;

/* Sums of multiples of one small unit are exact, so that their order, which the threshold changes, does not matter. */
static inline void tally_add(Tally *tally, double severity)
{
    if (severity > 0) {
        tally->severity += rint(severity * 0x1p40) / 0x1p40;
        tally->count++;
    }
}

#endif
