/* aslcheck test FILE.asl... Each file is loaded alone, so that no file's properties take part in another's tests. */
#include "cli/cli.h"

int command_test(const Invocation *invocation)
{
    if (invocation->words.count || !invocation->asl_files.count)
        return usage_error(COMMAND_TEST, "name the files to test; their names end in .asl");
    TestCounts counts = {0};
    bool all_load = true;
    EACH (file, invocation->asl_files) {
        aslcheck_analysis *analysis = open_analysis(invocation, (StringList){file, 1, 0});
        const bool loads = analysis && analysis_finish_properties(analysis);
        if (loads)
            analysis_test(analysis, &counts);
        if (analysis)
            close_analysis(analysis, "");
        all_load &= loads;
    }
    if (all_load || counts.passed || counts.failed)
        printf("%zu passed, %zu failed\n", counts.passed, counts.failed);
    return !all_load ? STATUS_BAD_INPUT : counts.failed ? STATUS_FAILED : STATUS_DONE;
}
