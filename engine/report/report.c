#include "engine/report/report.h"

#include <string.h>

#include "base/files.h"

static const ReportFormat formats[] = {
    {"text", ".txt", write_text_report},        {"xml", ".xml", write_xml_report},
    {"json", ".json", write_json_report},       {"sarif", ".sarif", write_sarif_report},
    {"markdown", ".md", write_markdown_report}, {"html", ".html", write_html_report},
    {"github", NULL, write_github_report},      {"gitlab", NULL, write_gitlab_report},
    {"lines", NULL, write_lines_report},
};

const ReportFormat *report_format(const char *name, const char *path, Diagnostics *diagnostics)
{
    const char *extension = path ? strrchr(path_basename(path), '.') : NULL;
    if (!name && !extension)
        return &formats[0];
    Text known = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const ReportFormat *format = &formats[i];
        const bool has_extension =
            format->extension && same_ignoring_case(name ? name : extension + 1, format->extension + 1);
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
