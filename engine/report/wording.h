/* The words that all formats share, so that they say the same. */
#ifndef ENGINE_REPORT_WORDING_H
#define ENGINE_REPORT_WORDING_H

#include "engine/report/report.h"

/* As in: 100 ms (33%) */
void add_gain(Text *text, double gain, double severity);
/* The message, or the arguments of a property that has none. */
void add_evidence(Text *text, const Store *store, const Finding *finding);
/* As in: read_mesh (mesh.c:88) 380 ms, sort 20 ms */
void add_hotspots(Text *text, Places *places, const Finding *finding, size_t most);
/* As in: exchange (halo.c:40) 1.2 s [through solve (mg.c:10) 900 ms, smooth (mg.c:80) 300 ms], sum (mg.c:7) 90 ms */
void add_callers(Text *text, Places *places, CallerList callers, size_t most);
Place place_of_caller(Places *places, const Caller *caller);
/* Whose advice and caution to show: the closest description that has advice and covers most of the loss. */
const Finding *adviser(const Finding *finding);
const char *advice_lead(const Finding *finding);
/* The finding's place or region. One that has none takes that of a refinement with most of its loss. */
Value shown_location(const Store *store, const Finding *finding);
/* The findings with the asides last. The caller releases the list. */
FindingList in_reading_order(const Ranking *ranking);
/* Whether it is a warning, in the formats that have levels. */
bool is_notable(const Ranking *ranking, const Finding *finding);
/* The finding, or its largest refinement, that has a line to point at; else the finding itself. */
const Finding *located_part(const Store *store, const Finding *finding);
/* As in: worse, was 40 ms (12%) */
void add_change(Text *text, const Difference *difference);
/* The gain that the baseline predicted, beside what was won. */
void add_outcome_of_fix(Text *text, const Comparison *comparison, const Finding *fixed);
/* A finding in one paragraph, without its place: gain, evidence, change and advice. */
void add_whole_finding(Text *text, const Report *report, const Finding *finding);
void add_note(Text *text, const Store *store, const Finding *note);
/* All causes together. If they may overlap it is the largest, and only then does it have a property. */
CauseTotal total_loss(const Ranking *ranking);
/* Neither of these two depends on the threshold. The second adds nothing if nothing is lost. */
void add_headline(Text *text, const Ranking *ranking);
void add_causes(Text *text, const Ranking *ranking);
/* A sentence that goes with the headline, if a run with fewer threads is at hand. */
void add_real_loss(Text *text, const Ranking *ranking);
/* What it means that there are no findings; nothing if there are some. */
void add_lack_of_findings(Text *text, const Ranking *ranking);
/* What was not looked at, and the one option to try next. Something must have been skipped. */
void add_skipped(Text *text, const Ranking *ranking);
/* The waiver that covers the finding, or NULL. */
const Waiver *covering_waiver(const Report *report, const Finding *finding);

#endif
