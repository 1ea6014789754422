/* The words that all formats share, so that they say the same. */
#ifndef ENGINE_REPORT_WORDING_H
#define ENGINE_REPORT_WORDING_H

#include "engine/report/report.h"

/* From here on a finding is a warning, in the formats that have levels. */
static const double NOTABLE_SEVERITY = 0.05;

/* As in: 100 ms (33%) */
void add_gain(Text *text, double gain, double severity);
/* The message, or the arguments of a property that has none. */
void add_evidence(Text *text, const Store *store, const Finding *finding);
/* As in: read_mesh (mesh.c:88) 380 ms, sort 20 ms */
void add_hotspots(Text *text, Places *places, const Finding *finding, size_t most);
/* The advice of the closest description that still covers most of the loss; or NULL. */
const char *best_advice(const Finding *finding);
/* The finding, or its largest refinement, that has a line to point at; else the finding itself. */
const Finding *located_part(const Store *store, const Finding *finding);
/* As in: worse, was 40 ms (12%) */
void add_change(Text *text, const Difference *difference);
/* The gain that the baseline predicted, beside what was won. */
void add_outcome_of_fix(Text *text, const Comparison *comparison, const Finding *fixed);
/* A finding in one paragraph, without its place: gain, evidence, change and advice. */
void add_whole_finding(Text *text, const Report *report, const Finding *finding);
void add_headline(Text *text, const Ranking *ranking);
/* The waiver that covers the finding, or NULL. */
const Waiver *covering_waiver(const Report *report, const Finding *finding);

#endif
