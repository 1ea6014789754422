/* The writers of a ranking, one for each format. */
#ifndef ENGINE_REPORT_REPORT_H
#define ENGINE_REPORT_REPORT_H

#include "engine/eval/ranking.h"
#include "engine/report/places.h"

typedef struct {
    bool colour;
    bool is_brief; /* only the first findings in full, to fit a screen */
    size_t width;
} Presentation;

typedef struct {
    const char *name;
    const char *extension;
    void (*write)(Text *out, const Ranking *ranking, Places *places, Presentation presentation);
} ReportFormat;

/* By name if one is given, else by the path's extension. NULL, with an error, if there is no such format. */
const ReportFormat *report_format(const char *name, const char *path, Diagnostics *diagnostics);

void write_text_report(Text *out, const Ranking *ranking, Places *places, Presentation presentation);
void write_xml_report(Text *out, const Ranking *ranking, Places *places, Presentation presentation);
/* As in: solver --steps 10: 1.2 s on 4 threads */
void write_run_summary(Text *out, const Store *store, Value experiment);
void write_gaps(Text *out, const Store *store, Value experiment, Presentation presentation);

#endif
