/* aslcheck PROFILE... [FILE.asl...] */
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "engine/import/import.h"
#include "engine/report/review_wording.h"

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
    const bool is_profile =
        content_of(output) == CONTENT_PROFILE || (content_of(output) == CONTENT_OTHER && is_foreign_profile(output));
    if (is_profile)
        diagnose_file(diagnostics, LEVEL_ERROR, output, 0, "this is a profile, so a report does not replace it");
    return is_profile;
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

bool prepare_review(const Invocation *invocation, aslcheck_analysis *analysis)
{
    if ((invocation->fails_on_regression || invocation->fails_on_inconclusive) && !invocation->baselines.count) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "--fail-on-%s needs --baseline PROFILE",
                 invocation->fails_on_regression ? "regression" : "inconclusive");
        return false;
    }
    analysis->review.baseline_paths = invocation->baselines;
    analysis->review.options.fails_on_regression = invocation->fails_on_regression;
    analysis->review.options.fails_on_inconclusive = invocation->fails_on_inconclusive;
    EACH (limit, invocation->limits)
        if (!analysis_add_limit(analysis, *limit))
            return false;
    return analysis_load_review(analysis, invocation->waivers) &&
           (invocation->command == COMMAND_COMPARE || analysis_load_baselines(analysis));
}

static void print_report(const Invocation *invocation, aslcheck_analysis *analysis, const char *format, FILE *stream)
{
    analysis->presentation = presentation_for(stream, invocation);
    const char *report = aslcheck_report(analysis, format);
    if (report)
        fputs(report, stream);
}

Status write_reports(const Invocation *invocation, aslcheck_analysis *analysis, FILE *screen)
{
    analysis_rank_and_judge(analysis);
    print_diagnostics(&analysis->diagnostics);
    if (!analysis->has_ranking)
        return close_analysis(analysis, NULL);
    EACH (output, invocation->outputs) {
        const char *format = report_format(invocation->format, *output, &analysis->diagnostics)->name;
        if (is_standard_output(*output)) {
            print_report(invocation, analysis, format, stdout);
        } else {
            analysis->presentation = (Presentation){.width = 100};
            if (aslcheck_report(analysis, format))
                output_write(*output, &analysis->result, &analysis->diagnostics);
        }
    }
    if (screen)
        print_report(invocation, analysis, invocation->outputs.count ? "text" : invocation->format, screen);
    const Gate gate = analysis->review.gate;
    /* A job's log should say why it failed, also when the report goes elsewhere. */
    const bool is_told = screen && (invocation->outputs.count || !invocation->format);
    for (size_t i = 0; !is_told && (gate.outcome > GATE_PASSED || gate.is_inconclusive) && i < gate.reasons.count; i++)
        diagnose(&analysis->diagnostics, LEVEL_NOTE, NOWHERE, "gate %s: %s", gate_in_words(&gate),
                 gate.reasons.items[i]);
    const Status status = close_analysis(analysis, "");
    return status != STATUS_DONE            ? status
           : gate.outcome == GATE_FAILED    ? STATUS_FAILED
           : gate.outcome == GATE_UNDECIDED ? STATUS_UNDECIDED
                                            : STATUS_DONE;
}

int command_rank(const Invocation *invocation)
{
    Diagnostics diagnostics = {0};
    const bool can_write = check_reports(invocation, invocation->words, &diagnostics);
    print_diagnostics(&diagnostics);
    aslcheck_analysis *analysis = can_write ? open_profiles(invocation, invocation->words.count) : NULL;
    if (!analysis)
        return STATUS_BAD_INPUT;
    if (!prepare_review(invocation, analysis))
        return close_analysis(analysis, NULL);
    return write_reports(invocation, analysis, invocation->outputs.count ? NULL : stdout);
}
