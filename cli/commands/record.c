/* aslcheck record -- COMMAND */
#include "collector/launch/record.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/files.h"
#include "base/number.h"
#include "cli/cli.h"
#include "collector/convert/trace/folder.h"
#include "collector/launch/counter_choice.h"
#include "collector/launch/launch.h"
#include "collector/launch/machine.h"
#include "collector/launch/sweep.h"
#include "collector/launch/topology.h"
#include "engine/import/import.h"
#include "engine/profile/source_paths.h"

const char DEFAULT_PROFILE[] = "profile.xml";

FileContent content_of(const char *path)
{
    struct stat status;
    gzFile file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gzopen(path, "rbe") : NULL;
    if (!file)
        return CONTENT_NONE;
    char start[512] = "";
    const int length = gzread(file, start, sizeof start - 1);
    gzclose(file);
    return length <= 0 ? CONTENT_NONE : strstr(start, "<profile version=") ? CONTENT_PROFILE : CONTENT_OTHER;
}

bool is_named_like_profile(const char *path)
{
    return ends_with_ignoring_case(path, ".xml") || ends_with_ignoring_case(path, ".gz");
}

bool check_profile_path(const Invocation *invocation, const char *path, bool is_default, Diagnostics *diagnostics)
{
    bool is_baseline = false;
    EACH (baseline, invocation->baselines)
        is_baseline |= same_file(path, *baseline);
    if (strcmp(path, "-") == 0)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "the standard output is the program's; name a file for the profile");
    else if (is_baseline)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0,
                      "the new profile would replace the baseline; name another with --profile");
    else if (invocation->costs_from && same_file(path, invocation->costs_from))
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0,
                      "the new profile would replace that of --costs-from; name another");
    else if (invocation->program && same_file(path, invocation->program[0]))
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "the profile would replace the program");
    else if ((is_default || !is_named_like_profile(path)) && content_of(path) == CONTENT_OTHER)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0,
                      "this file is no aslcheck profile, so it is not replaced; name another with %s",
                      invocation->command == COMMAND_RUN ? "--profile"
                      : invocation->program              ? "-o"
                                                         : "that option");
    else
        return output_check(path, diagnostics);
    return false;
}

bool parse_count(const char *text, size_t length, int most, int *count)
{
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    *count = (int)number;
    return end == text + length && number >= 1 && number <= most;
}

static bool parse_thread_counts(const char *option, const char *text, int most, int *counts, int *length,
                                Diagnostics *diagnostics)
{
    for (const char *rest = text; rest; rest = strchr(rest, ',') ? strchr(rest, ',') + 1 : NULL) {
        if (*length == MOST_THREAD_COUNTS || !parse_count(rest, strcspn(rest, ","), most, &counts[(*length)++])) {
            diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "%s %s: expected up to %d numbers from 1 to %d, as in 1,2,4",
                     option, text, MOST_THREAD_COUNTS, most);
            return false;
        }
    }
    return true;
}

static bool watches_memory(const Invocation *invocation)
{
    return invocation->watches_memory || invocation->numa_nodes || invocation->remote_access_time;
}

static bool plan_runs(const Invocation *invocation, Recording *recording, Diagnostics *diagnostics)
{
    enum { MOST_REPEATS = 1000, MOST_THREADS = 65536 };
    recording->nr_repeats = 1;
    if (invocation->repeat &&
        !parse_count(invocation->repeat, strlen(invocation->repeat), MOST_REPEATS, &recording->nr_repeats)) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--repeat %s: expected a number from 1 to %d", invocation->repeat,
                 MOST_REPEATS);
        return false;
    }
    EACH (option, invocation->parameters)
        if (!sweep_add(recording, *option))
            return false;
    if (count_sweep_points(recording) == 1)
        *recording = sweep_point(recording, 0);
    else if (invocation->is_deep)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "--deep chooses its own runs, and so takes one value for each --param");
    return !diagnostics->nr_errors &&
           parse_thread_counts("--threads", invocation->threads, MOST_THREADS, recording->thread_counts,
                               &recording->nr_thread_counts, diagnostics);
}

static bool plan_prediction(const Invocation *invocation, Recording *recording, aslcheck_analysis *analysis)
{
    Diagnostics *diagnostics = &analysis->diagnostics;
    if (!invocation->predict && invocation->costs_from)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--costs-from is for --predict");
    if (!invocation->predict)
        return !invocation->costs_from;
    if (invocation->is_deep || invocation->traces || invocation->trace_limit || invocation->snapshot ||
        invocation->delay || invocation->duration || invocation->counters || watches_memory(invocation)) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "--predict has a clock of its own, and so takes no --deep, --trace, --snapshot, --delay, --duration, "
                 "--counters or --memory");
        return false;
    }
    Store measured = {.spec = &analysis->spec};
    const bool is_planned =
        parse_thread_counts("--predict", invocation->predict, MOST_MODELLED_THREADS, recording->predicted_counts,
                            &recording->nr_predicted_counts, diagnostics) &&
        (!invocation->costs_from || profile_open(&measured, invocation->costs_from, diagnostics)) &&
        prediction_rules_load(&recording->prediction, &analysis->spec, &measured, invocation->costs_from);
    store_free(&measured);
    return is_planned;
}

static bool plan_trace(const Invocation *invocation, Recording *recording, aslcheck_analysis *analysis)
{
    enum { USUAL_MEBIBYTES = 256, MOST_MEBIBYTES = 3500 };
    int limit = USUAL_MEBIBYTES;
    if (!invocation->traces && !invocation->trace_limit)
        return true;
    if (invocation->trace_limit &&
        !parse_count(invocation->trace_limit, strlen(invocation->trace_limit), MOST_MEBIBYTES, &limit)) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE,
                 "--trace-limit %s: expected a number of MiB from 1 to %d", invocation->trace_limit, MOST_MEBIBYTES);
        return false;
    }
    if (recording->nr_repeats > 1 || recording->nr_thread_counts > 1 || count_sweep_points(recording) > 1) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE,
                 "--trace records one run; record several profiles and name them together");
        return false;
    }
    recording->settings.trace_limit = (uint32_t)limit;
    recording->trace_folder = trace_folder_for(&analysis->interner, recording->profile);
    return trace_folder_check(&analysis->interner, recording->trace_folder, &analysis->diagnostics);
}

static bool plan_memory(const Invocation *invocation, Recording *recording, aslcheck_analysis *analysis)
{
    Diagnostics *diagnostics = &analysis->diagnostics;
    enum { MOST_NODES = 1024 };
    int nr_nodes = 0;
    if (invocation->numa_nodes &&
        !parse_count(invocation->numa_nodes, strlen(invocation->numa_nodes), MOST_NODES, &nr_nodes)) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--numa-nodes %s: expected a number from 1 to %d",
                 invocation->numa_nodes, MOST_NODES);
        return false;
    }
    double seconds = 0;
    if (invocation->remote_access_time) {
        const char *unit = scan_number(invocation->remote_access_time, &seconds);
        seconds /= unit ? units_per_second(unit + strspn(unit, " ")) : 0;
        if (!(seconds >= 1e-9 && seconds <= 1e-3)) {
            diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                     "--remote-access-time %s: expected a time from 1ns to 1ms, with its unit",
                     invocation->remote_access_time);
            return false;
        }
    }
    recording->settings.nr_modelled_nodes = (uint32_t)nr_nodes;
    if (watches_memory(invocation)) {
        const Topology topology = topology_find(&recording->settings, seconds);
        recording->topology = arena_copy(&analysis->interner.arena, &topology, sizeof topology);
    }
    return true;
}

bool plan_observers(const Invocation *invocation, Recording *recording, aslcheck_analysis *analysis)
{
    recording->probe =
        preloadable_path(&analysis->interner, probe_library(&analysis->interner, watches_memory(invocation)));
    return plan_memory(invocation, recording, analysis) &&
           (!invocation->counters ||
            choose_counters(&recording->settings, invocation->counters, &analysis->interner, &analysis->diagnostics));
}

static StringList split_patterns(Interner *interner, const char *text)
{
    StringList patterns = {0};
    for (; text && *(text += strspn(text, ", ")); text += strcspn(text, ", "))
        PUSH_IN(&interner->arena, patterns, intern_bytes(interner, text, strcspn(text, ", ")));
    return patterns;
}

static bool plan_functions(const Invocation *invocation, Recording *recording, aslcheck_analysis *analysis)
{
    static const char *const names[] = {[SAMPLING_OFF] = "off", [SAMPLING_PERF] = "perf", [SAMPLING_TIMER] = "timer"};
    recording->included_functions = split_patterns(&analysis->interner, invocation->included_functions);
    recording->excluded_functions = split_patterns(&analysis->interner, invocation->excluded_functions);
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        recording->settings.sampling = (uint16_t)i;
        if (same_ignoring_case(invocation->sampling ? invocation->sampling : "perf", names[i]))
            return true;
    }
    diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "--sampling %s: expected perf, timer or off",
             invocation->sampling);
    return false;
}

bool parse_seconds(const char *option, const char *text, double least, double *seconds, Diagnostics *diagnostics)
{
    if (!text || (parse_number(text, seconds) && *seconds >= least && *seconds <= 1e6))
        return true;
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "%s %s: expected seconds from %g to 1000000", option, text, least);
    return false;
}

static void show_progress(int run, int nr_runs, const Recording *next)
{
    Text line = {0};
    text_format(&line, "aslcheck: run %d of %d", run, nr_runs);
    if (next->variation.nr_threads)
        text_format(&line, next->settings.predicts ? ", to predict %d threads" : ", with OMP_NUM_THREADS=%d",
                    next->variation.nr_threads);
    EACH (parameter, next->parameters) {
        text_format(&line, ", %s=", parameter->name);
        text_add_printable(&line, parameter->values.items[0]);
    }
    fprintf(stderr, "%s\n", text_string(&line));
    text_free(&line);
}

/* A terminal is what a command has when nothing was meant for it, so every run reads an empty input instead. */
bool prepare_repeated_input(const char *asker, Diagnostics *diagnostics)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "%s runs the command several times, and its standard input is a %s, which cannot be read twice", asker,
                 S_ISFIFO(status.st_mode) ? "pipe" : "socket");
        diagnose_hint(diagnostics, "save the input and add '< FILE', or add '< /dev/null' if the program reads none");
        return false;
    }
    if (isatty(STDIN_FILENO) && !freopen("/dev/null", "r", stdin)) {
        diagnose_file(diagnostics, LEVEL_ERROR, "/dev/null", 0, "cannot read: %s", strerror(errno));
        return false;
    }
    return true;
}

bool plan_recording(const Invocation *invocation, aslcheck_analysis *analysis, const char *profile,
                    Recording *recording)
{
    *recording = (Recording){
        .command = invocation->program,
        .mpi_library =
            preloadable_path(&analysis->interner,
                             path_join(&analysis->interner, library_folder(&analysis->interner), "libaslcheck-mpi.so")),
        .is_deep = invocation->is_deep,
        .is_dated = true,
        .preloads_mpi = invocation->uses_mpi,
        .profile = profile,
        .source_root = source_root(&analysis->interner, analysis->source_root),
        .settings = {getpid(), .samples_densely = invocation->is_deep},
        .warns_of_gaps = invocation->command == COMMAND_RECORD,
        .spec = &analysis->spec,
        .flush_diagnostics = print_diagnostics,
        .show_progress = show_progress,
    };
    double delay = 0, duration = 0;
    if (!parse_seconds("--snapshot", invocation->snapshot, 0.01, &recording->snapshot_seconds,
                       &analysis->diagnostics) ||
        !parse_seconds("--delay", invocation->delay, 0, &delay, &analysis->diagnostics) ||
        !parse_seconds("--duration", invocation->duration, 0.01, &duration, &analysis->diagnostics))
        return false;
    recording->settings.delay = (int64_t)(1e9 * delay);
    recording->settings.duration = (int64_t)(1e9 * duration);
    if (strlen(recording->mpi_library) < PATH_SIZE)
        memcpy(recording->settings.mpi_library, recording->mpi_library, strlen(recording->mpi_library));
    if (!plan_runs(invocation, recording, &analysis->diagnostics) ||
        !plan_prediction(invocation, recording, analysis) || !plan_functions(invocation, recording, analysis) ||
        !plan_trace(invocation, recording, analysis) || !network_load(&recording->network, &analysis->spec) ||
        !plan_observers(invocation, recording, analysis))
        return false;
    print_diagnostics(&analysis->diagnostics);
    if (recording->settings.sampling == SAMPLING_PERF && !try_perf_events() && !invocation->sampling &&
        has_harmless_cpu_timers()) {
        recording->settings.sampling = SAMPLING_TIMER;
        recording->settings.is_timer_unasked = true;
    }
    recording->has_stacks = recording->settings.sampling != SAMPLING_OFF && !invocation->omits_stacks;
    return true;
}

Outcome record_to(const Invocation *invocation, aslcheck_analysis *analysis, const char *given_path, CommandEnd *end)
{
    const char *profile = given_path ? given_path : DEFAULT_PROFILE;
    Recording recording;
    double budget = 0;
    if (!parse_seconds("--budget", invocation->budget, 0.01, &budget, &analysis->diagnostics) ||
        !check_profile_path(invocation, profile, !given_path, &analysis->diagnostics) ||
        !plan_recording(invocation, analysis, profile, &recording))
        return RECORDING_FAILED;
    return invocation->is_deep ? record_deeply(invocation, analysis, &recording, budget, end)
                               : record(&recording, NULL, end);
}

/* A shell leaves its loop or script on Ctrl-C only if its child has died of that. */
int finish_after(CommandEnd end, int status)
{
    if (end.was_interrupted) {
        fflush(NULL);
        raise(SIGINT);
    }
    return status;
}

int command_record(const Invocation *invocation)
{
    if (!invocation->program)
        return usage_error(COMMAND_RECORD, "name the command to record");
    if (invocation->outputs.count > 1 || invocation->asl_files.count)
        return usage_error(COMMAND_RECORD, "record writes one profile and reads no ASL; 'aslcheck run' also ranks");
    aslcheck_analysis *analysis = open_analysis(invocation, invocation->asl_files);
    if (!analysis)
        return STATUS_BAD_INPUT;
    CommandEnd end = {.status = -1};
    const bool has_profile =
        spec_finish(&analysis->spec) &&
        record_to(invocation, analysis, invocation->outputs.count ? invocation->outputs.items[0] : NULL, &end) !=
            RECORDING_FAILED;
    close_analysis(analysis, "");
    return finish_after(end, has_profile || end.status > 0 ? end.status : STATUS_BAD_INPUT);
}
