/* aslcheck convert INPUT... -o PROFILE */
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "engine/profile/profile_xml.h"

static bool may_write(const Invocation *invocation, const char *path, Diagnostics *diagnostics)
{
    EACH (input, invocation->words) {
        if (same_file(path, *input)) {
            diagnose_file(diagnostics, LEVEL_ERROR, path, 0,
                          "the profile would replace this file, which it is made from");
            return false;
        }
    }
    if (content_of(path) == CONTENT_OTHER)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0,
                      "this file is no aslcheck profile, so it is not replaced; name another with -o");
    return content_of(path) != CONTENT_OTHER;
}

int command_convert(const Invocation *invocation)
{
    if (invocation->outputs.count != 1 || !invocation->words.count)
        return usage_error(COMMAND_CONVERT, "name what to convert, and with -o the profile to write");
    aslcheck_analysis *analysis = open_profiles(invocation, invocation->words.count);
    if (!analysis)
        return STATUS_BAD_INPUT;
    const char *path = invocation->outputs.items[0];
    profile_write(&analysis->store, analysis_result(analysis));
    if (strcmp(path, "-") == 0)
        return close_analysis(analysis, text_string(&analysis->result));
    const bool is_written = may_write(invocation, path, &analysis->diagnostics) &&
                            output_write(path, &analysis->result, &analysis->diagnostics);
    return close_analysis(analysis, is_written ? "" : NULL);
}
