/* Findings that a team knows of and accepts, up to a ceiling. docs/review.md describes the file. */
#ifndef ENGINE_REVIEW_WAIVERS_H
#define ENGINE_REVIEW_WAIVERS_H

#include "engine/eval/ranking.h"

typedef struct {
    const char *subject; /* a finding's id, or a property */
    const char *file;    /* that a property's finding must be in, or NULL */
    double ceiling;
    const char *reason;
    Span place;
    double largest;     /* severity that it has matched; negative until it has matched any */
    const char *new_id; /* of a finding that it matches only by its former one; or NULL */
} Waiver;

typedef VECTOR(Waiver) WaiverList;

bool read_waivers(Interner *interner, const char *path, WaiverList *waivers, Diagnostics *diagnostics);
/* Whatever its ceiling; or NULL. */
const Waiver *waiver_for(WaiverList waivers, const Store *store, const Finding *finding);
/* Notes what each waiver matches in this ranking. */
void note_matches(WaiverList waivers, const Ranking *ranking);
/* After all rankings: warns of each that matches nothing, or does not reach up to its finding. */
void warn_of_stale_waivers(WaiverList waivers, const Spec *spec);

#endif
