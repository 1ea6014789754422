#include "collector/launch/one_run.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/convert/profile_file.h"
#include "collector/convert/trace/folder.h"
#include "collector/launch/machine.h"

static bool read_and_write(const Recording *recording, Launch launch, TablesReader *read, const void *source,
                           bool with_events)
{
    Arena arena = {0};
    Run run = {.launch = launch};
    run.tables = read(source, &run.launch, with_events, &arena);
    run.tables.machine = describe_machine(recording, &run.launch);
    const bool is_written = write_profile(recording, (RunList){&run, 1, 1});
    arena_free(&arena);
    return is_written;
}

/* A lack of memory ends a process, by its own hand or by the kernel's. So a child tries with the trace first. */
bool write_one_run(const Recording *recording, Launch launch, TablesReader *read, const void *source)
{
    if (!recording->trace_folder)
        return read_and_write(recording, launch, read, source, false);
    recording->flush_diagnostics(recording->spec->diagnostics);
    const pid_t child = fork();
    if (child <= 0) {
        if (child == 0)
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        const bool is_written = read_and_write(recording, launch, read, source, true);
        if (child < 0)
            return is_written;
        recording->flush_diagnostics(recording->spec->diagnostics);
        _exit(!is_written);
    }
    int status = 0;
    if (waitpid(child, &status, 0) == child && WIFEXITED(status))
        return WEXITSTATUS(status) == 0;
    trace_draft_remove(recording->spec->interner, recording->trace_folder, child);
    return read_and_write(recording, launch, read, source, false);
}
