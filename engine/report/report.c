#include "engine/report/report.h"

#include <string.h>

#include "base/files.h"

static const ReportFormat formats[] = {
    {"text", ".txt", write_text_report},
    {"xml", ".xml", write_xml_report},
};

const ReportFormat *report_format(const char *name, const char *path, Diagnostics *diagnostics)
{
    const char *extension = path ? strrchr(path_basename(path), '.') : NULL;
    if (!name && !extension)
        return &formats[0];
    Text known = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const ReportFormat *format = &formats[i];
        if (name ? same_ignoring_case(name, format->name) || same_ignoring_case(name, format->extension + 1)
                 : same_ignoring_case(extension, format->extension)) {
            text_free(&known);
            return format;
        }
        text_format(&known, "%s%s (%s)", i ? ", " : "", format->name, format->extension);
    }
    if (name)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "there is no report format '%s'", name);
    else
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "no report format has the extension %s", extension);
    diagnose_hint(diagnostics, "the formats are %s; --format chooses one for any file name", text_string(&known));
    text_free(&known);
    return NULL;
}
