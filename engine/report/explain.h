/* A property's formulas with every value filled in. The ranking must have been made without a threshold. */
#ifndef ENGINE_REPORT_EXPLAIN_H
#define ENGINE_REPORT_EXPLAIN_H

#include "engine/report/report.h"

/*
 * The subject is a rank (2, or 2.1 for its first refinement), an id, or a property's name. For a property, region
 * says where; it may be NULL if the property is not about a region. Reports what it cannot find.
 */
bool write_explanation(Text *out, const Ranking *ranking, Evaluator *evaluator, const char *subject, const char *region,
                       Presentation presentation, Diagnostics *diagnostics);

#endif
