#include "engine/report/report.h"

#include <string.h>

#include "base/files.h"

/* The first extension that fits counts. */
static const ReportFormat formats[] = {
    {"text", ".txt", .write = write_text_report, .is_plain = true},
    {"xml", ".xml", .write = write_xml_report},
    {"perfetto", ".perfetto.json", write_perfetto_report, .needs_trace = true},
    {"json", ".json", .write = write_json_report},
    {"sarif", ".sarif", .write = write_sarif_report},
    {"markdown", ".md", .write = write_markdown_report, .is_plain = true},
    {"html", ".html", .write = write_html_report},
    {"github", ".github", .write = write_github_report},
    {"gitlab", ".gitlab", .write = write_gitlab_report},
    {"lines", .write = write_lines_report, .is_plain = true},
};

const ReportFormat *report_format(const char *name, const char *path, Diagnostics *diagnostics)
{
    const char *extension = path ? strrchr(path_basename(path), '.') : NULL;
    if (!name && !extension)
        return &formats[0];
    Text known = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const ReportFormat *format = &formats[i];
        const bool has_extension = format->extension && (name ? same_ignoring_case(name, format->extension + 1)
                                                              : ends_with_ignoring_case(path, format->extension));
        if (has_extension || (name && same_ignoring_case(name, format->name))) {
            text_free(&known);
            return format;
        }
        text_format(&known, "%s%s", i ? ", " : "", format->name);
        if (format->extension)
            text_format(&known, " (%s)", format->extension);
    }
    if (name)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "there is no report format '%s'", name);
    else
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "no report format has the extension %s", extension);
    diagnose_hint(diagnostics, "the formats are %s; --format chooses one for any file name", text_string(&known));
    text_free(&known);
    return NULL;
}
