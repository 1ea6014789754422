#include "tuning/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/number.h"
#include "collector/convert/profile_file.h"
#include "collector/launch/clock.h"

static const char MARK[] = "ASLCHECK_TUNING";

enum { LONGEST_OUTPUT = 8 << 20, LONGEST_RUN = 1000000000 };

void runner_begin(Runner *runner)
{
    if (!clock_scale)
        calibrate_clock(runner->workspace->interner);
    runner->start = clock_now();
    runner->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
}

static double time_spent(const Runner *runner)
{
    return (double)(clock_now() - runner->start) / 1e9;
}

double time_left(const Runner *runner)
{
    return runner->budget - time_spent(runner);
}

bool is_over(Runner *runner)
{
    runner->is_stopped |= is_stop_pending();
    runner->is_out_of_time |= time_left(runner) <= 0;
    return runner->is_stopped || runner->is_out_of_time || runner->has_error;
}

static const char *stream_path(const Runner *runner, const char *name)
{
    return path_join(runner->workspace->interner, runner->workspace->folder, name);
}

/* Of a long one, such as compressed data, only a digest is kept. It has letters for digits, to be compared exactly. */
static Text read_stream(const Runner *runner, const char *name, int file)
{
    Text text = {0};
    if (text_read_file(&text, stream_path(runner, name), LONGEST_OUTPUT)) {
        workspace_hide_copies(runner->workspace, &text);
        return text;
    }
    uint64_t digest = 0;
    char block[16384];
    lseek(file, 0, SEEK_SET);
    for (ssize_t size = 0; (size = read(file, block, sizeof block)) > 0;)
        digest = hash_bytes(digest, block, (size_t)size);
    text_truncate(&text, 0);
    text_format(&text, "(more than %d MiB, with the digest %llu)\n", LONGEST_OUTPUT >> 20, (unsigned long long)digest);
    return text;
}

static const char *failure_of(Interner *interner, const Launch *launch, double seconds)
{
    Text time = {0};
    text_add_seconds(&time, seconds);
    const char *failure = launch->was_out_of_time ? intern_format(interner, "was ended after %s", text_string(&time))
                          : launch->signal ? intern_format(interner, "died of a signal (%s)", strsignal(launch->signal))
                          : launch->status ? intern_format(interner, "failed with status %d", launch->status)
                                           : NULL;
    text_free(&time);
    return failure;
}

static bool launch_recorded(Runner *runner, const Recording *recording, Launch *launch, StringList *modules)
{
    Interner *interner = runner->workspace->interner;
    RunSeries series = series_begin(recording, runner->signals);
    const bool has_run = series_run(&series, recording);
    if (has_run) {
        *launch = LAST(series.runs).launch;
        runner->has_error |= !launch->status && !write_profile(recording, series.runs);
        EACH (process, LAST(series.runs).tables.processes)
            EACH (module, process->modules)
                if (*module)
                    PUSH_IN(&interner->arena, *modules, intern(interner, (*module)->path));
    }
    arena_free(&series.arena);
    return has_run;
}

/* With a list for the modules, the run is recorded. */
static RunResult run(Runner *runner, Side side, Recording recording, double patience, StringList *modules)
{
    Interner *interner = runner->workspace->interner;
    RunResult result = {.failure = "was not run", .status = -1};
    const char *names[] = {recording.command == runner->recording->command ? "output" : "line-output", "errors"};
    int streams[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if ((streams[i] =
                 open(stream_path(runner, names[i]), O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600)) < 0)
            diagnose_file(runner->workspace->diagnostics, LEVEL_ERROR, stream_path(runner, names[i]), 0,
                          "cannot write: %s", strerror(errno));
    runner->has_error |= streams[0] < 0 || streams[1] < 0 || !workspace_enter(runner->workspace, side);
    Variation *variation = &recording.variation;
    variation->streams = streams;
    variation->time_limit = fmin(fmin(patience, fmax(time_left(runner), 1e-3)), LONGEST_RUN);
    PUSH_IN(&interner->arena, variation->environment,
            intern_format(interner, "%s=%s", MARK, runner->workspace->folder));
    Launch launch = {0};
    if (!is_over(runner) &&
        (modules ? launch_recorded(runner, &recording, &launch, modules)
                 : launch_unrecorded(&launch, &recording, runner->signals) && launch_wait(&launch, &recording, NULL))) {
        const double seconds = (double)(launch.end - launch.start) / 1e9;
        if (launch.status || launch.asked_to_end)
            runner_end(runner);
        result =
            (RunResult){launch.was_told_to_stop ? "was stopped" : failure_of(interner, &launch, seconds), launch.status,
                        seconds, read_stream(runner, names[0], streams[0]), read_stream(runner, names[1], streams[1])};
    }
    runner->has_error |= runner->workspace->diagnostics->nr_errors > 0;
    runner->is_stopped |= launch.was_told_to_stop;
    runner->was_interrupted |= launch.got_interrupt;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return result;
}

static void announce_run(Runner *runner, const char *activity)
{
    if (runner->input_start >= 0)
        lseek(STDIN_FILENO, runner->input_start, SEEK_SET);
    if (!is_over(runner))
        runner->show_progress(time_spent(runner), runner->budget,
                              intern_format(runner->workspace->interner, "run %zu, %s", ++runner->nr_runs, activity));
}

RunResult run_command(Runner *runner, Side side, StringList environment, double patience, const char *activity)
{
    Recording recording = *runner->recording;
    EACH (setting, environment)
        PUSH_IN(&runner->workspace->interner->arena, recording.variation.environment, *setting);
    announce_run(runner, activity);
    return run(runner, side, recording, patience, NULL);
}

RunResult run_line(Runner *runner, Side side, const char *line, bool reads_output, const char *activity)
{
    const char *input = reads_output ? stream_path(runner, "output") : "/dev/null";
    char *words[] = {"/bin/sh", "-c", "exec /bin/sh -c \"$1\" <\"$2\"", "sh", (char *)line, (char *)input, NULL};
    if (activity && !is_over(runner))
        runner->show_progress(time_spent(runner), runner->budget, activity);
    return run(runner, side, (Recording){words, .spec = runner->recording->spec}, INFINITY, NULL);
}

RunResult record_command(Runner *runner, const char *profile, StringList *modules)
{
    Recording recording = *runner->recording;
    recording.profile = profile;
    if (runner->workspace->copies[SIDE_ORIGINAL])
        recording.source_root = runner->workspace->copies[SIDE_ORIGINAL];
    announce_run(runner, "recorded");
    return run(runner, SIDE_ORIGINAL, recording, INFINITY, modules);
}

void result_free(RunResult *result)
{
    text_free(&result->output);
    text_free(&result->errors);
}

/* A process may start another just before it is ended. */
void runner_end(Runner *runner)
{
    for (int round = 0; round < 100 && signal_descendants(MARK, runner->workspace->folder, SIGKILL); round++)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}
