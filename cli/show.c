/* aslcheck show PROFILE */
#include "cli/cli.h"

int command_show(const Invocation *invocation)
{
    aslcheck_analysis *analysis = open_profiles(invocation, invocation->words.count);
    if (!analysis)
        return STATUS_BAD_INPUT;
    return close_analysis(analysis, analysis_show(analysis, invocation->format));
}
