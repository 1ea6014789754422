/* aslcheck PROFILE... [FILE.asl...] */
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool overwrites(const char *output, StringList inputs, Diagnostics *diagnostics)
{
    EACH (input, inputs) {
        if (same_file(output, *input)) {
            diagnose_file(diagnostics, LEVEL_ERROR, output, 0,
                          "the report would replace this file, which it is made from");
            return true;
        }
    }
    if (content_of(output) == CONTENT_PROFILE)
        diagnose_file(diagnostics, LEVEL_ERROR, output, 0, "this is a profile, so a report does not replace it");
    return content_of(output) == CONTENT_PROFILE;
}

bool check_reports(const Invocation *invocation, StringList inputs, Diagnostics *diagnostics)
{
    EACH (output, invocation->outputs)
        if (!report_format(invocation->format, *output, diagnostics) || overwrites(*output, inputs, diagnostics) ||
            overwrites(*output, invocation->asl_files, diagnostics) ||
            (!is_standard_output(*output) && !output_check(*output, diagnostics)))
            return false;
    return report_format(invocation->format, NULL, diagnostics) != NULL;
}

static void print_report(const Invocation *invocation, aslcheck_analysis *analysis, const char *format, FILE *stream)
{
    analysis->presentation = presentation_for(stream, invocation);
    fputs(aslcheck_report(analysis, format), stream);
}

Status write_reports(const Invocation *invocation, aslcheck_analysis *analysis, FILE *screen)
{
    aslcheck_rank(analysis);
    print_diagnostics(&analysis->diagnostics);
    if (!analysis->has_ranking)
        return close_analysis(analysis, NULL);
    EACH (output, invocation->outputs) {
        const char *format = report_format(invocation->format, *output, &analysis->diagnostics)->name;
        if (is_standard_output(*output)) {
            print_report(invocation, analysis, format, stdout);
        } else {
            analysis->presentation = (Presentation){.width = 100};
            aslcheck_report(analysis, format);
            output_write(*output, &analysis->result, &analysis->diagnostics);
        }
    }
    if (screen)
        print_report(invocation, analysis, invocation->outputs.count ? "text" : invocation->format, screen);
    return close_analysis(analysis, "");
}

int command_rank(const Invocation *invocation)
{
    Diagnostics diagnostics = {0};
    const bool can_write = check_reports(invocation, invocation->words, &diagnostics);
    print_diagnostics(&diagnostics);
    aslcheck_analysis *analysis = can_write ? open_profiles(invocation, invocation->words.count) : NULL;
    if (!analysis)
        return STATUS_BAD_INPUT;
    return write_reports(invocation, analysis, invocation->outputs.count ? NULL : stdout);
}
