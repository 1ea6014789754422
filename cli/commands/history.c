/* aslcheck history PROFILE|FOLDER... */
#include <dirent.h>
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "engine/history/history_report.h"

typedef void (*HistoryWriter)(Text *out, const VersionHistory *history, Presentation presentation);

static HistoryWriter find_writer(const char *format, const char *path, Diagnostics *diagnostics)
{
    static const struct {
        const char *name, *extension;
        HistoryWriter write;
    } writers[] = {{"text", ".txt", write_history_text},
                   {"csv", ".csv", write_history_csv},
                   {"html", ".html", write_history_html}};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (format ? same_ignoring_case(format, writers[i].name)
                   : !path || ends_with_ignoring_case(path, writers[i].extension))
            return writers[i].write;
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "%s: a history is written as text (.txt), csv or html",
             format ? format : path);
    return NULL;
}

/* A folder with no profile of aslcheck's in it may be another tool's. */
static void add_files(Interner *interner, const char *path, StringList *files)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, versionsort);
    const size_t nr_earlier = files->count;
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.' && is_named_like_profile(entries[i]->d_name))
            PUSH(*files, intern_format(interner, "%s%s%s", path, ends_with_ignoring_case(path, "/") ? "" : "/",
                                       entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    if (files->count == nr_earlier)
        PUSH(*files, path);
}

static void read_history(const Invocation *invocation, aslcheck_analysis *analysis, const ReviewRules *rules,
                         VersionHistory *history)
{
    StringList files = {0};
    EACH (word, invocation->words)
        add_files(&analysis->interner, *word, &files);
    for (size_t i = 0; i < files.count && !analysis->diagnostics.nr_errors; i++) {
        history_add(history, &analysis->spec, files.items[i], &analysis->options, rules);
        print_diagnostics(&analysis->diagnostics);
    }
    RELEASE(files);
    history_finish(history, rules);
    if (!history->workloads.count && !analysis->diagnostics.nr_errors)
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "no profile could be used");
}

int command_history(const Invocation *invocation)
{
    if (!invocation->words.count)
        return usage_error(COMMAND_HISTORY, "name profiles, or a folder of them");
    aslcheck_analysis *analysis = open_analysis(invocation, invocation->asl_files);
    if (!analysis)
        return STATUS_BAD_INPUT;
    Diagnostics *diagnostics = &analysis->diagnostics;
    const HistoryWriter for_screen = find_writer(invocation->format, NULL, diagnostics);
    EACH (output, invocation->outputs) {
        if (content_of(*output) == CONTENT_PROFILE)
            diagnose_file(diagnostics, LEVEL_ERROR, *output, 0, "this is a profile, so a history does not replace it");
        else if (for_screen && find_writer(invocation->format, *output, diagnostics))
            output_check(*output, diagnostics);
    }
    const ReviewRules rules = analysis_start(analysis) ? review_rules_load(&analysis->spec) : (ReviewRules){0};
    VersionHistory history = {0};
    if (!diagnostics->nr_errors && analysis_finish_properties(analysis))
        read_history(invocation, analysis, &rules, &history);
    const bool is_read = !diagnostics->nr_errors;
    for (size_t i = 0; is_read && i < invocation->outputs.count; i++) {
        find_writer(invocation->format, invocation->outputs.items[i], diagnostics)(analysis_result(analysis), &history,
                                                                                   (Presentation){.width = 100});
        output_write(invocation->outputs.items[i], &analysis->result, diagnostics);
    }
    if (is_read && for_screen && !invocation->outputs.count) {
        for_screen(analysis_result(analysis), &history, analysis->presentation);
        fputs(text_string(&analysis->result), stdout);
    }
    arena_free(&history.arena);
    return close_analysis(analysis, "");
}
