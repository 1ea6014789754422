/* aslcheck show PROFILE */
#include <unistd.h>

#include "cli/cli.h"

int command_show(const Invocation *invocation)
{
    const bool is_binary = invocation->format && same_ignoring_case(invocation->format, "pprof");
    if (is_binary && isatty(STDOUT_FILENO))
        return usage_error(COMMAND_SHOW, "pprof's format is binary; send it to a file, as with > profile.pb");
    aslcheck_analysis *analysis = open_profiles(invocation, invocation->words.count);
    if (!analysis)
        return STATUS_BAD_INPUT;
    const char *shown = analysis_show(analysis, invocation->format);
    if (shown && is_binary)
        fwrite(shown, 1, analysis->result.length, stdout);
    return close_analysis(analysis, shown && is_binary ? "" : shown);
}
