/* aslcheck list [FILE.asl...] */
#include "cli/cli.h"

int command_list(const Invocation *invocation)
{
    if (invocation->words.count)
        return usage_error(COMMAND_LIST, "'%s' is no .asl file; --only picks properties by name",
                           invocation->words.items[0]);
    aslcheck_analysis *analysis = open_analysis(invocation, invocation->asl_files);
    if (!analysis)
        return STATUS_BAD_INPUT;
    return close_analysis(analysis, analysis_list(analysis, invocation->lists_model, invocation->format));
}
