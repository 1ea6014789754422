/* The JSON report as a value, which the HTML report adds to. */
#ifndef ENGINE_REPORT_FORMATS_JSON_H
#define ENGINE_REPORT_FORMATS_JSON_H

#include "base/json.h"
#include "engine/report/wording.h"

json_t *report_as_json(const Report *report);

#endif
