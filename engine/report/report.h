/* The writers of a ranking, one for each format. */
#ifndef ENGINE_REPORT_REPORT_H
#define ENGINE_REPORT_REPORT_H

#include "engine/report/places.h"
#include "engine/review/gate.h"

enum { REPORT_FORMAT_VERSION = 1 };

typedef struct {
    bool colour;
    bool is_brief; /* only the first findings in full, to fit a screen */
    size_t width;
} Presentation;

/* A configuration that is not the ranked one, against its own baseline. */
typedef struct {
    const char *name;
    Judgement times;
    TimeChangeList regions;
} OtherComparison;

typedef VECTOR(OtherComparison) OtherComparisons;

typedef struct {
    const Ranking *ranking;
    Places *places;
    const Comparison *comparison; /* or NULL */
    Places *baseline_places;
    Gate gate;
    WaiverList waivers;
    Presentation presentation;
    OtherComparisons others;
    StringList unpartnered; /* a sentence for each configuration that only one side has */
} Report;

typedef struct {
    const char *name;
    const char *extension; /* or NULL */
    void (*write)(Text *out, const Report *report);
    bool needs_trace;
    bool is_plain; /* its lines may begin with the user's text */
} ReportFormat;

/* By name if one is given, else by the path's extension. NULL, with an error, if there is no such format. */
const ReportFormat *report_format(const char *name, const char *path, Diagnostics *diagnostics);

void write_text_report(Text *out, const Report *report);
void write_xml_report(Text *out, const Report *report);
void write_json_report(Text *out, const Report *report);
void write_sarif_report(Text *out, const Report *report);
void write_gitlab_report(Text *out, const Report *report);
void write_github_report(Text *out, const Report *report);
void write_lines_report(Text *out, const Report *report);
void write_markdown_report(Text *out, const Report *report);
void write_html_report(Text *out, const Report *report);
void write_perfetto_report(Text *out, const Report *report);

/* As in: solver --steps 10: 1.2 s on 4 threads */
void write_run_summary(Text *out, const Store *store, Value experiment);
void write_gaps(Text *out, const Store *store, Value experiment, Presentation presentation);

#endif
