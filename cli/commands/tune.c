/* aslcheck tune -- COMMAND. All that could be refused is checked before anything is built or run. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/cli.h"
#include "tuning/leads.h"
#include "tuning/report/tuning_report.h"
#include "tuning/search.h"

typedef void (*TuningWriter)(Text *out, const TuningReport *report);

static TuningWriter find_writer(const char *name, const char *path, Diagnostics *diagnostics)
{
    const ReportFormat *format = report_format(name, path, diagnostics);
    const TuningWriter writer = !format                                 ? NULL
                                : strcmp(format->name, "text") == 0     ? write_tuning_text
                                : strcmp(format->name, "json") == 0     ? write_tuning_json
                                : strcmp(format->name, "markdown") == 0 ? write_tuning_markdown
                                                                        : NULL;
    if (format && !writer)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "tune writes text, json and markdown, but not %s", format->name);
    return writer;
}

/* A slip of the hand must not cost a source file. */
static bool check_patch_path(const Invocation *invocation, Diagnostics *diagnostics)
{
    const char *path = invocation->patch;
    Text old = {0};
    if (content_of(path) != CONTENT_NONE)
        text_read_file(&old, path, 0);
    const bool is_other = old.length && !starts_with(old.bytes, "--- ") && !starts_with(old.bytes, "diff ");
    text_free(&old);
    if (is_other)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "this file is no patch, so --patch does not replace it");
    EACH (output, invocation->outputs)
        if (same_file(*output, path))
            diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "the patch and a report would replace each other");
    return !diagnostics->nr_errors && (strcmp(path, "-") == 0 || output_check(path, diagnostics));
}

static bool check_invocation(const Invocation *invocation, aslcheck_analysis *analysis)
{
    Diagnostics *diagnostics = &analysis->diagnostics;
    const char *program = invocation->program[0];
    EACH (output, invocation->outputs)
        if (!find_writer(invocation->format, *output, diagnostics))
            return false;
    return find_writer(invocation->format, NULL, diagnostics) &&
           check_reports(invocation, (StringList){&program, 1, 0}, diagnostics) &&
           (!invocation->patch || check_patch_path(invocation, diagnostics)) && analysis_finish_properties(analysis) &&
           check_patterns(&analysis->spec, &analysis->options, diagnostics) &&
           prepare_repeated_input("tune", diagnostics);
}

/* A terminal gets one line, which each step writes over. */
static void show_progress(double spent, double budget, const char *activity)
{
    const bool is_terminal = isatty(STDERR_FILENO);
    Text line = {0};
    text_format(&line, isinf(budget) ? "aslcheck: %.0f s" : "aslcheck: %.0f s of at most %.0f s", spent, budget);
    text_add(&line, ": ");
    text_add_printable(&line, activity);
    fputs(is_terminal ? "\r\033[K\033[?7l" : "", stderr);
    print_text(text_string(&line), stderr);
    fputs(is_terminal ? "\033[?7h" : "\n", stderr);
    text_free(&line);
}

static bool find_trials(aslcheck_analysis *analysis, const char *profile, Tuning *tuning, Editor *editor)
{
    if (!aslcheck_load_profile(analysis, profile) || !aslcheck_rank(analysis))
        return false;
    const Value experiment = analysis->selection.typical, gaps = get(&analysis->store, experiment, ATTR_gaps);
    tuning->command = string_or(get(&analysis->store, experiment, ATTR_command), "");
    for (size_t i = 0; i < set_count(gaps); i++)
        PUSH_IN(&analysis->interner.arena, tuning->gaps, set_item(gaps, i).string);
    return find_leads(tuning, &analysis->ranking, &analysis->places, editor);
}

/* Gives whether there is something to report. */
static bool tune(const Invocation *invocation, aslcheck_analysis *analysis, Runner *runner, Tuning *tuning,
                 Editor *editor, CommandEnd *end)
{
    if (!workspace_open(runner->workspace))
        return false;
    const char *profile = path_join(&analysis->interner, runner->workspace->folder, DEFAULT_PROFILE);
    TrialBuilder builder = {runner, .line = invocation->build};
    TrialSearch search = {tuning, &builder, .check = invocation->check};
    runner_begin(runner);
    const bool has_leads = build_original(&builder) && record_original(&search, profile, &end->status) &&
                           find_trials(analysis, profile, tuning, editor);
    if (has_leads)
        search_trials(&search);
    else if (!analysis->diagnostics.nr_errors)
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "%s before the program had run once",
                 runner->is_out_of_time ? "the budget has ended" : "tune was interrupted");
    trial_search_free(&search);
    runner_end(runner);
    workspace_close(runner->workspace);
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    return has_leads;
}

static void deliver(const Text *content, const char *path, Diagnostics *diagnostics)
{
    if (strcmp(path, "-") == 0)
        fputs(text_string(content), stdout);
    else
        output_write(path, content, diagnostics);
}

static void write_report(TuningReport report, TuningWriter writer, const char *path, Diagnostics *diagnostics)
{
    Text text = {0};
    writer(&text, &report);
    if (writer != write_tuning_json)
        text_disarm(&text);
    deliver(&text, path, diagnostics);
    text_free(&text);
}

static void write_results(const Invocation *invocation, aslcheck_analysis *analysis, const Tuning *tuning)
{
    Diagnostics *diagnostics = &analysis->diagnostics;
    TuningReport report = {
        tuning, changes_of(&analysis->interner, tuning->result.edits), invocation->patch, {.width = 100}};
    bool is_screen_taken = invocation->patch && strcmp(invocation->patch, "-") == 0;
    Text patch = {0};
    write_patch(&patch, report.changes);
    if (invocation->patch)
        deliver(&patch, invocation->patch, diagnostics);
    text_free(&patch);
    EACH (output, invocation->outputs) {
        write_report(report, find_writer(invocation->format, *output, diagnostics), *output, diagnostics);
        is_screen_taken |= strcmp(*output, "-") == 0;
    }
    report.presentation = presentation_for(stdout, invocation);
    if (!is_screen_taken)
        write_report(report, find_writer(invocation->outputs.count ? NULL : invocation->format, NULL, diagnostics), "-",
                     diagnostics);
}

int command_tune(const Invocation *invocation)
{
    if (!invocation->program)
        return usage_error(COMMAND_TUNE, "name the command to tune");
    if (invocation->patch && !invocation->build)
        return usage_error(COMMAND_TUNE, "--patch needs --build LINE, since only edits that were measured go into it");
    aslcheck_analysis *analysis = open_analysis(invocation, invocation->asl_files);
    if (!analysis)
        return STATUS_BAD_INPUT;
    Tuning tuning = {0};
    Recording recording;
    double budget = INFINITY;
    if (!load_tuning_rules(&tuning.rules, &analysis->spec) || !check_invocation(invocation, analysis) ||
        !parse_seconds("--budget", invocation->budget, 0.01, &budget, &analysis->diagnostics) ||
        !plan_recording(invocation, analysis, DEFAULT_PROFILE, &recording) || !is_whole_job(&recording, "tune"))
        return close_analysis(analysis, NULL);
    analysis->source_root = recording.source_root;
    const HeldSignals signals = hold_signals();
    Workspace workspace = {&analysis->interner, &analysis->diagnostics, .root = recording.source_root};
    Runner runner = {&recording, &signals, &workspace, show_progress, .budget = budget};
    Editor editor = {&analysis->interner, .root = recording.source_root};
    CommandEnd end = {0};
    if (tune(invocation, analysis, &runner, &tuning, &editor, &end))
        write_results(invocation, analysis, &tuning);
    editor_free(&editor);
    const Status status = close_analysis(analysis, "");
    end.was_interrupted = release_signals(&signals) || runner.was_interrupted;
    return finish_after(end, end.status ? STATUS_PROGRAM_FAILED : (int)status);
}
