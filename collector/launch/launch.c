#include "collector/launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/launch/machine.h"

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
void release_signals(const HeldSignals *signals)
{
    const sigset_t handled = handled_signals();
    while (sigtimedwait(&handled, NULL, &(struct timespec){0}) > 0) {
    }
    sigset_t mask = signals->mask;
    sigaddset(&mask, SIGUSR1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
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

static bool names_library(Elf *elf, Elf_Scn *section, const char *name_start)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Data *entries =
        gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name && starts_with(name, name_start))
            return true;
    }
    return false;
}

static void inspect_executable(Launch *launch)
{
    struct stat status;
    launch->is_set_id = stat(launch->executable, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID);
    const int file = open(launch->executable, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    size_t count = 0;
    GElf_Phdr segment;
    launch->is_static = elf && elf_kind(elf) == ELF_K_ELF && elf_getphdrnum(elf, &count) == 0;
    for (size_t i = 0; launch->is_static && i < count; i++)
        launch->is_static = !gelf_getphdr(elf, (int)i, &segment) || segment.p_type != PT_INTERP;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        launch->needs_mpi |= names_library(elf, section, "libmpi");
    elf_end(elf);
    close(file);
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
    const char *probe, *tables;
    const char *mpi_library; /* or NULL */
    const HeldSignals *signals;
    int nr_threads;
} Surroundings;

static void become_command(const Recording *recording, Surroundings surroundings, int errors)
{
    Interner *interner = recording->spec->interner;
    add_to_variable(interner, "LD_PRELOAD", surroundings.probe);
    if (surroundings.mpi_library)
        add_to_variable(interner, "LD_PRELOAD", surroundings.mpi_library);
    /* AddressSanitizer refuses to start after another library, lest that one replace malloc. The probe does not. */
    add_to_variable(interner, "ASAN_OPTIONS", "verify_asan_link_order=0");
    setenv(TABLES_VARIABLE, intern_format(interner, "%llu%s", (unsigned long long)clock_scale, surroundings.tables), 1);
    if (surroundings.nr_threads)
        setenv("OMP_NUM_THREADS", intern_format(interner, "%d", surroundings.nr_threads), 1);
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
        surroundings.nr_threads ? surroundings.nr_threads == 1 : wanted && strcmp(wanted, "1") == 0;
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

bool launch_start(Launch *launch, const Recording *recording, const HeldSignals *signals, int tables_file,
                  int nr_threads)
{
    Interner *interner = recording->spec->interner;
    *launch = (Launch){.executable = find_executable(interner, recording->command[0])};
    const char *tables = descriptor_path(interner, tables_file), *probe = recording->probe;
    if (!tables || access(probe, R_OK) != 0) {
        diagnose_file(recording->spec->diagnostics, LEVEL_ERROR, tables ? probe : "/proc", 0,
                      "recording needs this, and cannot read it: %s", strerror(errno));
        return false;
    }
    inspect_executable(launch);
    const bool uses_mpi = recording->preloads_mpi || launch->needs_mpi;
    if (!clock_scale)
        calibrate_clock(interner);
    const int error =
        spawn(launch, recording,
              (Surroundings){probe, tables, uses_mpi ? recording->mpi_library : NULL, signals, nr_threads});
    if (error)
        report_start_error(recording, error);
    launch->next_snapshot = launch->start + (int64_t)(recording->snapshot_seconds * NANOSECONDS);
    return !error;
}

static bool reap(Launch *launch)
{
    int status = 0;
    struct rusage usage;
    if (wait4(launch->pid, &status, WNOHANG, &usage) != launch->pid)
        return false;
    launch->peak_memory = usage.ru_maxrss * 1024;
    launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launch->status = launch->signal ? 128 + launch->signal : WEXITSTATUS(status);
    return launch->has_ended = true;
}

bool launch_wait(Launch *launch, const Recording *recording)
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
        launch->was_told_to_stop |= means_stop(signal);
        if (signal > 0 && signal != SIGCHLD && !is_from_terminal && info.si_pid != launch->pid &&
            info.si_pid != getpid())
            kill(launch->pid, signal);
    }
    launch->end = clock_now();
    launch->next_snapshot = launch->end + (int64_t)(recording->snapshot_seconds * NANOSECONDS);
    return launch->has_ended;
}
