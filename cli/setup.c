/* From a command line to a loaded analysis, and from its result to an exit status. */
#include "base/files.h"
#include "cli/cli.h"
#include "collector/recording/network.h"
#include "engine/import/import.h"

aslcheck_analysis *open_analysis(const Invocation *invocation, StringList asl_files)
{
    aslcheck_analysis *analysis = aslcheck_new();
    analysis->diagnostics.show_progress = show_reading;
    analysis->spec.keeps_shipped_tests = invocation->command == COMMAND_TEST;
    analysis->presentation = presentation_for(stdout, invocation);
    bool is_ready = aslcheck_set_option(analysis, "shipped-folder", shipped_folder(&analysis->interner));
    EACH (option, invocation->analysis_options)
        is_ready &= aslcheck_set_option(analysis, option->name, option->value);
    const bool has_options = is_ready;
    for (size_t i = 0; has_options && i < asl_files.count; i++)
        is_ready &= aslcheck_load_properties(analysis, asl_files.items[i]);
    /* Now, so that --define finds its constants. */
    if (is_ready && (invocation->program || invocation->command == COMMAND_COMPARE))
        is_ready = analysis_start(analysis) && spec_load_shipped(&analysis->spec, NETWORK_FILE) &&
                   (!invocation->predict || spec_load_shipped(&analysis->spec, PREDICTION_FILE));
    if (is_ready)
        return analysis;
    close_analysis(analysis, NULL);
    return NULL;
}

static void hint_at_command(Diagnostics *diagnostics, const char *word)
{
    Suggestion suggestion = {.typed = word};
    for (CommandId id = COMMAND_RANK + 1; id < NR_COMMANDS; id++)
        suggestion_consider(&suggestion, commands[id].name);
    diagnose_suggestion(diagnostics, &suggestion);
}

aslcheck_analysis *open_profiles(const Invocation *invocation, size_t nr_profiles)
{
    if (nr_profiles == 0) {
        usage_error(invocation->command, "name a profile; 'aslcheck run -- COMMAND' records one");
        return NULL;
    }
    aslcheck_analysis *analysis = open_analysis(invocation, invocation->asl_files);
    for (size_t i = 0; analysis && i < nr_profiles; i++) {
        if (aslcheck_load_profile(analysis, invocation->words.items[i]))
            continue;
        if (invocation->command == COMMAND_RANK && !path_exists(invocation->words.items[i]))
            hint_at_command(&analysis->diagnostics, invocation->words.items[i]);
        close_analysis(analysis, NULL);
        return NULL;
    }
    return analysis;
}

size_t count_profiles(const Invocation *invocation, size_t least_other_words)
{
    size_t count = invocation->words.count > 0;
    while (
        count + least_other_words < invocation->words.count && path_exists(invocation->words.items[count]) &&
        (is_named_like_profile(invocation->words.items[count]) || is_foreign_profile(invocation->words.items[count])))
        count++;
    return count;
}

Status close_analysis(aslcheck_analysis *analysis, const char *result)
{
    const Status status = result && !analysis->diagnostics.nr_errors ? STATUS_DONE : STATUS_BAD_INPUT;
    print_diagnostics(&analysis->diagnostics);
    if (result)
        print_text(result, stdout);
    aslcheck_free(analysis);
    return status;
}
