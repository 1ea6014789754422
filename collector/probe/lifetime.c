/* The start, the forks and the end of the process. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/probe/core/observers.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/serial.h"
#include "collector/probe/core/thread.h"
#include "collector/probe/host/process.h"
#include "collector/probe/mpi/loading.h"
#include "collector/probe/observers/io/io.h"
#include "collector/probe/observers/samples/sampler.h"
#include "collector/probe/openmp/runtime.h"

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
    sampler_after_fork();
    io_after_fork();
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
    if (settings->launcher) {
        io_start();
        mpi_pass_wrappers_on();
        if (!this_thread && (is_command || has_initial_runtime()))
            sampler_start();
        unbilled_cost += this_thread ? 0 : clock_now() - process_first_reading().at;
    }
    errno = saved;
}

/* Unlike getrusage, this forgets the process that this one was before its exec. */
static int64_t peak_memory(void)
{
    char status[2048] = "";
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const char *line = file >= 0 && read(file, status, sizeof status - 1) > 0 ? strstr(status, "VmHWM:") : NULL;
    if (file >= 0)
        close(file);
    return line ? 1024 * strtoll(line + strlen("VmHWM:"), NULL, 10) : 0;
}

static void attach_as_bystander(void)
{
    const bool matters = is_command || clock_now() - process_first_reading().at > SHORTEST_BYSTANDER;
    if (matters && process_has_room_for_bystander() && thread_attach())
        process_flag(this_thread->process, PROCESS_IS_BYSTANDER);
}

__attribute__((destructor)) static void finish(void)
{
    if (!process_if_attached())
        attach_as_bystander();
    ProcessRecord *process = process_if_attached();
    if (!process)
        return;
    Thread *thread = this_thread;
    const bool is_serial = thread && atomic_load(&process->nr_open_teams) == 0;
    if (is_serial)
        scopes_leave(thread, 0);
    const int64_t now = clock_now(); /* closing the books is no part of the run, as no region could account for it */
    if (is_serial)
        serial_end(thread, 0, now);
    if (thread)
        io_finish(thread);
    if (!process->nr_ranks && mpi_went_unseen())
        process_flag(process, PROCESS_HAS_UNSEEN_MPI);
    if (modules_include("libomptarget"))
        process_flag(process, PROCESS_OFFLOADS);
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    process->cpu_time = nanoseconds_of(used);
    process->peak_memory = peak_memory();
    atomic_store(&process->end, now);
}
