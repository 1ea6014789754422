#include "collector/record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/record/machine.h"
#include "collector/tables.h"

enum { NANOSECONDS = 1000000000 };

static sigset_t handled_signals(void)
{
    static const int signals[] = {SIGCHLD, SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGALRM, SIGXCPU};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&set, signals[i]);
    return set;
}

static const char *find_executable(Interner *interner, const char *name)
{
    struct stat status;
    for (const char *rest = strchr(name, '/') ? NULL : getenv("PATH"); rest;
         rest = strchr(rest, ':') ? strchr(rest, ':') + 1 : NULL) {
        const size_t length = strcspn(rest, ":");
        const char *path = path_join(interner, length ? intern_bytes(interner, rest, length) : ".", name);
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
    }
    return name;
}

static const char *descriptor_path(Interner *interner, int file)
{
    /* In a PID namespace that shares its parent's /proc, getpid() is not the name there. */
    char self[32] = "";
    if (readlink("/proc/self", self, sizeof self - 1) < 0)
        return NULL;
    return intern_format(interner, "/proc/%s/fd/%d", self, file);
}

static void add_to_variable(Interner *interner, const char *name, const char *first)
{
    const char *rest = getenv(name);
    setenv(name, rest && *rest ? intern_format(interner, "%s:%s", first, rest) : first, 1);
}

static void become_command(const Launch *launch, const Recording *recording, const char *probe, const char *tables,
                           int errors)
{
    Interner *interner = recording->spec->interner;
    add_to_variable(interner, "LD_PRELOAD", probe);
    /* AddressSanitizer refuses to start after another library, lest that one replace malloc. The probe does not. */
    add_to_variable(interner, "ASAN_OPTIONS", "verify_asan_link_order=0");
    setenv(TABLES_VARIABLE, intern_format(interner, "%llu%s", (unsigned long long)clock_scale, tables), 1);
    sigaction(SIGCHLD, &launch->original_child_action, NULL);
    sigprocmask(SIG_SETMASK, &launch->original_mask, NULL);
    execvp(recording->command[0], recording->command);
    const int error = errno;
    _exit(write(errors, &error, sizeof error) > 0 ? 127 : 126);
}

/* Gives 0, or why the command could not be started. */
static int spawn(Launch *launch, const Recording *recording, const char *probe, const char *tables)
{
    int errors[2], error = 0;
    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    launch->start = clock_now();
    launch->pid = fork();
    if (launch->pid == 0)
        become_command(launch, recording, probe, tables, errors[1]);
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

bool launch_start(Launch *launch, const Recording *recording, int tables_file)
{
    Interner *interner = recording->spec->interner;
    *launch = (Launch){.executable = find_executable(interner, recording->command[0]), .probe_file = -1};
    const char *tables = descriptor_path(interner, tables_file), *probe = recording->probe;
    if (!tables || access(probe, R_OK) != 0) {
        diagnose_file(recording->spec->diagnostics, LEVEL_ERROR, tables ? probe : "/proc", 0,
                      "recording needs this, and cannot read it: %s", strerror(errno));
        return false;
    }
    /* LD_PRELOAD has no way to quote its separators. */
    if (strpbrk(probe, " :$")) {
        launch->probe_file = open(probe, O_RDONLY | O_CLOEXEC);
        const char *alias = descriptor_path(interner, launch->probe_file);
        probe = alias ? alias : probe;
    }
    calibrate_clock(interner);
    const sigset_t handled = handled_signals();
    sigprocmask(SIG_BLOCK, &handled, &launch->original_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launch->original_child_action);
    const int error = spawn(launch, recording, probe, tables);
    if (error) {
        report_start_error(recording, error);
        launch_finish(launch);
    }
    launch->next_snapshot = launch->start + (int64_t)(recording->snapshot_seconds * NANOSECONDS);
    return !error;
}

static bool reap(Launch *launch)
{
    int status = 0;
    if (waitpid(launch->pid, &status, WNOHANG) != launch->pid)
        return false;
    launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launch->status = launch->signal ? 128 + launch->signal : WEXITSTATUS(status);
    return launch->has_ended = true;
}

void launch_wait(Launch *launch, const Recording *recording)
{
    const sigset_t handled = handled_signals();
    while (!reap(launch)) {
        const int64_t left = launch->next_snapshot - clock_now();
        if (recording->snapshot_seconds > 0 && left <= 0)
            break;
        siginfo_t info;
        const struct timespec patience = {left / NANOSECONDS, left % NANOSECONDS};
        const int signal = sigtimedwait(&handled, &info, recording->snapshot_seconds > 0 ? &patience : NULL);
        if (signal == SIGUSR1 && !reap(launch))
            break;
        /* What the terminal sends goes to the whole foreground group, so the command has it already. */
        const bool is_from_terminal = (signal == SIGINT || signal == SIGQUIT) && info.si_code == SI_KERNEL;
        if (launch->has_ended)
            break;
        if (signal > 0 && signal != SIGCHLD && !is_from_terminal && info.si_pid != launch->pid)
            kill(launch->pid, signal);
    }
    launch->end = clock_now();
    launch->next_snapshot = launch->end + (int64_t)(recording->snapshot_seconds * NANOSECONDS);
}

/* Signals that came while the profile was being written were meant for the command, which has ended. */
void launch_finish(const Launch *launch)
{
    const sigset_t handled = handled_signals();
    while (sigtimedwait(&handled, NULL, &(struct timespec){0}) > 0) {
    }
    sigset_t mask = launch->original_mask;
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (launch->probe_file >= 0)
        close(launch->probe_file);
}
