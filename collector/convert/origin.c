/* When a run was made, and from which commit. */
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/convert/conversion.h"
#include "engine/profile/source_paths.h"

/* NULL unless the folder is the top level of a checkout, and git is at hand. */
static const char *commit_at(Interner *interner, const char *folder)
{
    int ends[2];
    if (!path_exists(path_join(interner, folder, ".git")) || pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *words[] = {"git", "-C", (char *)folder, "rev-parse", "--verify", "HEAD", NULL}, answer[80] = "";
    pid_t child = 0;
    const bool has_started = posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    const bool has_answer = has_started && read(ends[0], answer, sizeof answer - 1) > 0;
    close(ends[0]);
    if (has_started)
        waitpid(child, NULL, 0);
    return has_answer ? intern_bytes(interner, answer, strspn(answer, "0123456789abcdef")) : NULL;
}

void put_origin(Conversion *conversion, const Launch *launch)
{
    Interner *interner = conversion->interner;
    const time_t start = time(NULL) - (clock_now() - launch->start) / 1000000000;
    struct tm parts;
    char date[32];
    if (gmtime_r(&start, &parts) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts))
        put_string(conversion->store, conversion->experiment, ATTR_recorded_at, date);
    const char *commit = NULL;
    for (size_t i = 0; conversion->run->processes.count && i < conversion->run->processes.items->modules.count; i++) {
        const ModuleRecord *module = conversion->run->processes.items->modules.items[i];
        if (module && module->is_executable)
            commit = commit_at(interner, source_root_around(interner, path_folder(interner, module->path)));
    }
    put_string(conversion->store, conversion->experiment, ATTR_git_commit,
               commit ? commit : commit_at(interner, source_root_around(interner, conversion->recording->source_root)));
}
