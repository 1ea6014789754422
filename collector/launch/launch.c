#include "collector/launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/launch/clock.h"
#include "collector/launch/machine.h"
#include "collector/symbols/executables.h"

enum { NANOSECONDS = 1000000000 };

static sigset_t handled_signals(void)
{
    static const int signals[] = {SIGCHLD, SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP,
                                  SIGQUIT, SIGALRM, SIGXCPU, SIGXFSZ, SIGPIPE};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&set, signals[i]);
    return set;
}

HeldSignals hold_signals(void)
{
    HeldSignals signals;
    const sigset_t handled = handled_signals();
    sigprocmask(SIG_BLOCK, &handled, &signals.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.child_action);
    return signals;
}

/* A hangup that nohup has set to be ignored is still queued while it is blocked. */
static bool means_stop(int signal)
{
    struct sigaction action;
    return (signal == SIGINT || signal == SIGTERM || signal == SIGQUIT || signal == SIGHUP) &&
           sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

bool is_stop_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (int signal = SIGHUP; signal <= SIGTERM; signal++)
        if (sigismember(&pending, signal) && means_stop(signal))
            return true;
    return false;
}

/* Signals that came while the profile was being written were meant for the command, which has ended. */
bool release_signals(const HeldSignals *signals)
{
    const sigset_t handled = handled_signals();
    bool was_interrupted = false;
    for (int signal = 0; (signal = sigtimedwait(&handled, NULL, &(struct timespec){0})) > 0;)
        was_interrupted |= signal == SIGINT && means_stop(signal);
    sigset_t mask = signals->mask;
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return was_interrupted;
}

static const char *descriptor_path(Interner *interner, int file)
{
    /* In a PID namespace that shares its parent's /proc, getpid() is not the name there. */
    char self[32] = "";
    if (readlink("/proc/self", self, sizeof self - 1) < 0)
        return NULL;
    return intern_format(interner, "/proc/%s/fd/%d", self, file);
}

/* The file stays open for as long as the launcher lives. */
const char *preloadable_path(Interner *interner, const char *path)
{
    const int file = strpbrk(path, " :$") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const char *alias = file >= 0 ? descriptor_path(interner, file) : NULL;
    return alias ? alias : path;
}

static void add_to_variable(Interner *interner, const char *name, const char *first)
{
    const char *rest = getenv(name);
    setenv(name, rest && *rest ? intern_format(interner, "%s:%s", first, rest) : first, 1);
}

/* What the command starts with. */
typedef struct {
    const char *probe, *tables; /* NULL for a run that is not recorded */
    const char *mpi_library;    /* or NULL */
    const HeldSignals *signals;
} Surroundings;

static void keep_first_cpus(int count)
{
    uint64_t mask[CPU_MASK_WORDS] = {0};
    sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask);
    for (size_t cpu = 0; cpu < 8 * sizeof mask; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, (cpu_set_t *)mask) && count-- <= 0)
            CPU_CLR_S(cpu, sizeof mask, (cpu_set_t *)mask);
    sched_setaffinity(0, sizeof mask, (cpu_set_t *)mask);
}

/* One that may have to be ended gets a group, so that its children end with it. */
static void vary(Interner *interner, const Variation *variation)
{
    if (variation->nr_threads)
        setenv("OMP_NUM_THREADS", intern_format(interner, "%d", variation->nr_threads), 1);
    if (variation->nr_cpus)
        keep_first_cpus(variation->nr_cpus);
    EACH (setting, variation->environment)
        setenv(intern_bytes(interner, *setting, strcspn(*setting, "=")), strchr(*setting, '=') + 1, 1);
    if (variation->time_limit > 0)
        setpgid(0, 0);
    const int nowhere = variation->is_silent ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    for (int stream = STDOUT_FILENO; (nowhere >= 0 || variation->streams) && stream <= STDERR_FILENO; stream++)
        dup2(variation->streams ? variation->streams[stream - STDOUT_FILENO] : nowhere, stream);
}

static void preload(Interner *interner, Surroundings surroundings)
{
    add_to_variable(interner, "LD_PRELOAD", surroundings.probe);
    if (surroundings.mpi_library)
        add_to_variable(interner, "LD_PRELOAD", surroundings.mpi_library);
    /* AddressSanitizer refuses to start after another library, lest that one replace malloc. The probe does not. */
    add_to_variable(interner, "ASAN_OPTIONS", "verify_asan_link_order=0");
    setenv(TABLES_VARIABLE, intern_format(interner, "%llu%s", (unsigned long long)clock_scale, surroundings.tables), 1);
}

static void become_command(const Recording *recording, Surroundings surroundings, int errors)
{
    vary(recording->spec->interner, &recording->variation);
    if (surroundings.probe)
        preload(recording->spec->interner, surroundings);
    sigaction(SIGCHLD, &surroundings.signals->child_action, NULL);
    sigprocmask(SIG_SETMASK, &surroundings.signals->mask, NULL);
    execvp(recording->command[0], recording->command);
    const int error = errno;
    _exit(write(errors, &error, sizeof error) > 0 ? 127 : 126);
}

/* Gives 0, or why the command could not be started. */
static int spawn(Launch *launch, const Recording *recording, Surroundings surroundings)
{
    int errors[2], error = 0;
    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    const char *wanted = getenv("OMP_NUM_THREADS");
    launch->asks_for_one_thread =
        recording->variation.nr_threads ? recording->variation.nr_threads == 1 : wanted && strcmp(wanted, "1") == 0;
    launch->start = clock_now();
    launch->pid = fork();
    if (launch->pid == 0)
        become_command(recording, surroundings, errors[1]);
    if (launch->pid < 0)
        error = errno;
    close(errors[1]);
    if (launch->pid > 0 && read(errors[0], &error, sizeof error) > 0)
        waitpid(launch->pid, NULL, 0);
    close(errors[0]);
    return error;
}

static void report_start_error(const Recording *recording, int error)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const char *name = recording->command[0];
    const bool is_here = path_exists(name), is_path = strchr(name, '/') != NULL;
    if (error == ENOENT && is_here && is_path)
        diagnose_file(diagnostics, LEVEL_ERROR, name, 0,
                      "cannot run: the interpreter or loader that it names does not exist");
    else
        diagnose_file(diagnostics, LEVEL_ERROR, name, 0, "cannot run: %s",
                      error == ENOENT ? "no such command" : strerror(error));
    if (error == ENOENT && is_here && !is_path)
        diagnose_hint(diagnostics, "to run the file in this folder, write ./%s", name);
}

bool launch_start(Launch *launch, const Recording *recording, const HeldSignals *signals, int tables_file)
{
    Interner *interner = recording->spec->interner;
    *launch = (Launch){.executable = find_executable(interner, recording->command[0])};
    const char *tables = descriptor_path(interner, tables_file), *probe = recording->probe;
    if (!tables || access(probe, R_OK) != 0) {
        diagnose_file(recording->spec->diagnostics, LEVEL_ERROR, tables ? probe : "/proc", 0,
                      "recording needs this, and cannot read it: %s", strerror(errno));
        return false;
    }
    launch->tables_path = tables;
    const bool uses_mpi = recording->preloads_mpi || inspect_executable(launch->executable).needs_mpi;
    if (!clock_scale)
        calibrate_clock(interner);
    const int error =
        spawn(launch, recording, (Surroundings){probe, tables, uses_mpi ? recording->mpi_library : NULL, signals});
    if (error)
        report_start_error(recording, error);
    launch->next_snapshot = launch->start + (int64_t)(recording->snapshot_seconds * NANOSECONDS);
    return !error;
}

bool launch_unrecorded(Launch *launch, const Recording *recording, const HeldSignals *signals)
{
    *launch = (Launch){0};
    if (!clock_scale)
        calibrate_clock(recording->spec->interner);
    const int error = spawn(launch, recording, (Surroundings){.signals = signals});
    if (error)
        report_start_error(recording, error);
    return !error;
}

static bool reap(Launch *launch)
{
    int status = 0;
    struct rusage usage;
    if (wait4(launch->pid, &status, WNOHANG, &usage) != launch->pid)
        return false;
    launch->peak_memory = usage.ru_maxrss * 1024;
    launch->cpu_time = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NANOSECONDS +
                       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
    launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launch->status = launch->signal ? 128 + launch->signal : WEXITSTATUS(status);
    return launch->has_ended = true;
}

/* It is asked first, so that it can tidy up. Gives how long until the next step. */
static int64_t enforce_time_limit(Launch *launch, double seconds)
{
    const int64_t now = clock_now(), left = launch->start + (int64_t)(seconds * NANOSECONDS) - now;
    if (left > 0 && !launch->was_told_to_stop)
        return left;
    if (!launch->asked_to_end && !launch->was_told_to_stop)
        kill(-launch->pid, SIGTERM);
    launch->was_out_of_time |= !launch->was_told_to_stop;
    launch->asked_to_end = launch->asked_to_end ? launch->asked_to_end : now;
    if (now - launch->asked_to_end > 2 * (int64_t)NANOSECONDS)
        kill(-launch->pid, SIGKILL);
    return NANOSECONDS / 10;
}

bool launch_wait(Launch *launch, const Recording *recording, StackCollector *stacks)
{
    const sigset_t handled = handled_signals();
    const bool has_own_group = recording->variation.time_limit > 0;
    while (!reap(launch)) {
        const int64_t pause = stack_collector_drain(stacks);
        int64_t left =
            recording->snapshot_seconds > 0 ? launch->next_snapshot - clock_now() : NANOSECONDS * INT64_C(3600);
        if (left <= 0)
            break;
        left = least(least(left, pause),
                     has_own_group ? enforce_time_limit(launch, recording->variation.time_limit) : left);
        siginfo_t info;
        const struct timespec patience = {left / NANOSECONDS, left % NANOSECONDS};
        const int signal = sigtimedwait(&handled, &info, &patience);
        if (signal == SIGUSR1 && !reap(launch))
            break;
        /* What the terminal sends goes to the whole foreground group, so the command has it already. */
        const bool is_from_terminal =
            !has_own_group && (signal == SIGINT || signal == SIGQUIT) && info.si_code == SI_KERNEL;
        if (launch->has_ended)
            break;
        launch->was_told_to_stop |= means_stop(signal);
        launch->got_interrupt |= signal == SIGINT;
        if (signal > 0 && signal != SIGCHLD && !is_from_terminal && info.si_pid != launch->pid &&
            info.si_pid != getpid())
            kill(has_own_group ? -launch->pid : launch->pid, signal);
    }
    launch->end = clock_now();
    stack_collector_drain(stacks);
    launch->next_snapshot = launch->end + (int64_t)(recording->snapshot_seconds * NANOSECONDS);
    return launch->has_ended;
}

CommandEnd end_of(const Launch *launch)
{
    return (CommandEnd){launch->status, launch->was_told_to_stop && launch->signal == SIGINT};
}

static bool has_variable(const char *environment, const char *name, const char *end)
{
    FILE *file = fopen(environment, "re");
    char *variable = NULL;
    bool is_found = false;
    for (size_t size = 0; file && !is_found && getdelim(&variable, &size, '\0', file) > 0;)
        is_found =
            starts_with(variable, name) && variable[strlen(name)] == '=' && ends_with_ignoring_case(variable, end);
    free(variable);
    if (file)
        fclose(file);
    return is_found;
}

bool signal_descendants(const char *name, const char *end, int signal)
{
    /* In a PID namespace that shares its parent's /proc, the numbers there are those of other processes. */
    char self[32] = "";
    const bool has_own_numbers =
        readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
    glob_t environments = {0};
    bool is_found = false;
    glob("/proc/[0-9]*/environ", GLOB_NOSORT, NULL, &environments);
    for (size_t i = 0; i < environments.gl_pathc; i++) {
        if (!has_variable(environments.gl_pathv[i], name, end))
            continue;
        is_found = true;
        if (has_own_numbers)
            kill((pid_t)strtol(environments.gl_pathv[i] + strlen("/proc/"), NULL, 10), signal);
    }
    globfree(&environments);
    return is_found;
}
