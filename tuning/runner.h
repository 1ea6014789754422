/* Builds, runs and checks in the workspace, one thing at a time and within the budget. */
#ifndef TUNING_RUNNER_H
#define TUNING_RUNNER_H

#include "collector/launch/series.h"
#include "tuning/workspace.h"

/* Set all up to the budget; the rest starts as zero. */
typedef struct {
    const Recording *recording;
    const HeldSignals *signals;
    Workspace *workspace;
    void (*show_progress)(double spent, double budget, const char *activity);
    double budget; /* in seconds; infinite until it is known */
    int64_t start;
    off_t input_start;
    size_t nr_runs;                   /* of the command */
    bool is_stopped, was_interrupted; /* by a signal; and by SIGINT */
    bool is_out_of_time, has_error;
} Runner;

typedef struct {
    const char *failure; /* as in "failed with status 1"; NULL if all went well */
    int status;
    double seconds;
    Text output, errors; /* the caller frees them with result_free */
} RunResult;

void runner_begin(Runner *runner);
double time_left(const Runner *runner);
/* Whether nothing more may be started. A failure then says nothing of what was run. */
bool is_over(Runner *runner);

/* The activity is for the progress line. The patience is in seconds. */
RunResult run_command(Runner *runner, Side side, StringList environment, double patience, const char *activity);
/* By sh -c. Its standard input is the last command's output if that is asked for, and else empty. */
RunResult run_line(Runner *runner, Side side, const char *line, bool reads_output, const char *activity);
/* Writes that profile, and adds the paths of the programs and libraries that ran. */
RunResult record_command(Runner *runner, const char *profile, StringList *modules);
void result_free(RunResult *result);
/* Ends whatever the runs have left behind. */
void runner_end(Runner *runner);

#endif
