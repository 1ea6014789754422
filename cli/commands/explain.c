/* aslcheck explain PROFILE RANK|ID, and aslcheck explain PROFILE PROPERTY [REGION] */
#include "cli/cli.h"

int command_explain(const Invocation *invocation)
{
    const size_t nr_profiles = count_profiles(invocation, 1), nr_others = invocation->words.count - nr_profiles;
    if (nr_others < 1 || nr_others > 2)
        return usage_error(COMMAND_EXPLAIN,
                           "name a profile, and then a finding's rank or id, or a property and a region");
    aslcheck_analysis *analysis = open_profiles(invocation, nr_profiles);
    if (!analysis)
        return STATUS_BAD_INPUT;
    const char *const *others = invocation->words.items + nr_profiles;
    return close_analysis(analysis, analysis_explain(analysis, others[0], nr_others > 1 ? others[1] : NULL));
}
