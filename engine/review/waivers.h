/* Findings that a team knows of and accepts, up to a ceiling. docs/review.md describes the file. */
#ifndef ENGINE_REVIEW_WAIVERS_H
#define ENGINE_REVIEW_WAIVERS_H

#include "engine/eval/ranking.h"

typedef struct {
    const char *subject; /* a finding's id, or a property */
    const char *file;    /* that a property's finding must be in, or NULL */
    double ceiling;
    const char *reason;
} Waiver;

typedef VECTOR(Waiver) WaiverList;

bool read_waivers(Interner *interner, const char *path, WaiverList *waivers, Diagnostics *diagnostics);
/* Whatever its ceiling; or NULL. */
const Waiver *waiver_for(WaiverList waivers, const Store *store, const Finding *finding);

#endif
