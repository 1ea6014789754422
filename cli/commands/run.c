/* aslcheck run -- COMMAND. All that could be refused is checked before the program starts. */
#include <string.h>

#include "cli/cli.h"

static int rank_recording(const Invocation *invocation, aslcheck_analysis *analysis, Outcome outcome,
                          const char *profile, int program_status)
{
    if (outcome == RECORDING_HANDED_OVER) {
        close_analysis(analysis, "");
        return program_status != 0 ? STATUS_PROGRAM_FAILED : STATUS_DONE;
    }
    if (outcome == RECORDING_FAILED || !aslcheck_load_profile(analysis, profile))
        return close_analysis(analysis, NULL);
    const Status status = write_reports(invocation, analysis, stderr);
    if (program_status != 0)
        fprintf(stderr, "aslcheck: the program failed, with status %d\n", program_status);
    return program_status != 0 ? STATUS_PROGRAM_FAILED : (int)status;
}

int command_run(const Invocation *invocation)
{
    if (!invocation->program)
        return usage_error(COMMAND_RUN, "name the command to record");
    if (invocation->budget && !invocation->is_deep)
        return usage_error(COMMAND_RUN, "--budget is the time for --deep");
    if (invocation->is_deep && (invocation->repeat || invocation->traces || invocation->trace_limit ||
                                (invocation->threads && strchr(invocation->threads, ','))))
        return usage_error(
            COMMAND_RUN,
            "--deep chooses its own runs, and so takes no --repeat, no --trace and one number of --threads");
    aslcheck_analysis *analysis = open_analysis(invocation, invocation->asl_files);
    if (!analysis)
        return STATUS_BAD_INPUT;
    const char *inputs[] = {invocation->profile ? invocation->profile : DEFAULT_PROFILE, invocation->program[0]};
    CommandEnd end = {.status = -1};
    if (!check_reports(invocation, (StringList){inputs, COUNT_OF(inputs), 0}, &analysis->diagnostics) ||
        !prepare_review(invocation, analysis) ||
        !check_patterns(&analysis->spec, &analysis->options, &analysis->diagnostics))
        return close_analysis(analysis, NULL);
    const Outcome outcome = record_to(invocation, analysis, invocation->profile, &end);
    return finish_after(end, rank_recording(invocation, analysis, outcome, inputs[0], end.status));
}
