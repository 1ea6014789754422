/* The threads around a finding's worst instance, reduced to what the HTML report draws. */
#ifndef ENGINE_REPORT_VIEWS_TIMELINE_H
#define ENGINE_REPORT_VIEWS_TIMELINE_H

#include "base/json.h"
#include "engine/eval/ranking.h"

/* Null without a trace, and for a finding that has no instance. */
json_t *json_of_timeline(const Store *store, const Finding *finding);

#endif
