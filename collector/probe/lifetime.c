/*
 * The start, the forks and the end of the process. In between, each thread writes only its own rows, and takes no lock,
 * allocates nothing and makes no system call, except the first time it meets a construct and to read its CPU time about
 * once a millisecond.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "collector/probe/core/attach.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/serial.h"
#include "collector/probe/mpi/loading.h"
#include "collector/probe/openmp/runtime.h"
#include "collector/probe/unseen_calls.h"

/* A briefer process that uses no OpenMP is recorded only if it is the command itself. */
enum { SHORTEST_BYSTANDER = 10 * MILLISECOND };

static bool is_command;

/* The child is a process of its own. */
static void after_fork_in_child(void)
{
    const int saved = errno;
    is_command = false;
    process_after_fork();
    threads_forget();
    modules_after_fork();
    scopes_after_fork();
    observers_after_fork();
    errno = saved;
}

/* Before the probe's other constructors. */
__attribute__((constructor(101))) static void start(void)
{
    const int saved = errno;
    const ProbeSettings *settings = process_settings();
    is_first_thread = true;
    is_command = getppid() == settings->launcher;
    pthread_atfork(NULL, NULL, after_fork_in_child);
    const int64_t billed_until = this_thread ? clock_now() : process_first_reading().at;
    if (settings->launcher)
        mpi_pass_wrappers_on();
    if (settings->flushes_denormals)
        cpu_flush_denormals();
    window_start();
    observers_choose();
    observers_start((Startup){is_command, settings->launcher && has_initial_runtime()});
    unbilled_cost += clock_now() - billed_until;
    errno = saved;
}

/* Unlike getrusage, this forgets the process that this one was before its exec. */
static int64_t peak_memory(void)
{
    char status[2048] = "";
    const int file = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    const char *line = file >= 0 && read(file, status, sizeof status - 1) > 0 ? strstr(status, "VmHWM:") : NULL;
    if (file >= 0)
        close(file);
    return line ? 1024 * strtoll(line + strlen("VmHWM:"), NULL, 10) : 0;
}

static void attach_as_bystander(void)
{
    const bool matters = is_command || clock_now() - process_first_reading().at > SHORTEST_BYSTANDER;
    if (!matters || !process_has_room_for_bystander() || !thread_attach())
        return;
    process_flag(this_thread->process, PROCESS_IS_BYSTANDER);
    /* The launcher looks in the executable for why no OpenMP was seen. */
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    module_publish(module_at((const void *)getauxval(AT_PHDR)), this_thread->process);
}

__attribute__((destructor)) static void finish(void)
{
    DEFER_CANCELLATION;
    if (!process_if_attached())
        attach_as_bystander();
    ProcessRecord *process = process_if_attached();
    if (!process)
        return;
    HOLD(thread, this_thread);
    if (!thread && this_thread)
        process_flag(process, PROCESS_LEFT_PROBE);
    const bool is_serial = thread && atomic_load(&process->nr_open_teams) == 0;
    if (is_serial)
        scopes_leave(thread, 0);
    const int64_t now = clock_now(); /* what follows is no part of the run, as no region could account for it */
    if (thread && thread_hooks)
        thread_hooks->end_process(thread);
    if (is_serial)
        serial_end(thread, 0, false, now);
    if (thread)
        observers_finish(thread);
    if (!process->nr_ranks && mpi_went_unseen())
        process_flag(process, PROCESS_HAS_UNSEEN_MPI);
    note_unseen_calls(process);
    if (modules_include("libomptarget"))
        process_flag(process, PROCESS_OFFLOADS);
    process->cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    process->peak_memory = peak_memory();
    atomic_store(&process->end, now);
}
