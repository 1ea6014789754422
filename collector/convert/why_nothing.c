#include "collector/convert/why_nothing.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/symbols/executables.h"

#define NOT_SEEN "No OpenMP, MPI or second thread was seen, so at most serial code and I/O were recorded. "

static const char *why_probe_stays_out(Interner *interner, const char *path)
{
    const Executable executable = inspect_executable(path);
    if (executable.is_static)
        return intern_format(interner,
                             "Nothing was recorded: %s is statically linked, so the probe cannot be loaded into it. "
                             "Link it without -static, or instrument it with OPARI2.",
                             path_basename(path));
    if (executable.is_set_id)
        return intern_format(
            interner, "Nothing was recorded: %s is set-user-ID or set-group-ID, so the probe is not loaded into it.",
            path_basename(path));
    return NULL;
}

static const char *why_runtime_is_hidden(Interner *interner, const char *path)
{
    return !has_runtime_linked_in(path)
               ? NULL
               : intern_format(interner,
                               NOT_SEEN
                               "%s has its OpenMP runtime linked in statically. Link it with the shared one, or "
                               "instrument it with OPARI2.",
                               path_basename(path));
}

/* For a program that the command names, and that has left no record. NULL if its file gives no reason. */
static const char *why_program_is_missing(Interner *interner, const char *path, bool is_command)
{
    const char *why = why_probe_stays_out(interner, path);
    why = why ? why : why_runtime_is_hidden(interner, path);
    if (why || !inspect_executable(path).needs_runtime)
        return why;
    return intern_format(
        interner,
        is_command ? NOT_SEEN "%s ended without its exit handlers before its first parallel region."
                   : NOT_SEEN
            "%s uses OpenMP, but did not run with the probe. What starts it must pass LD_PRELOAD and " TABLES_VARIABLE
            " on.",
        path_basename(path));
}

/* A word may be a line for a shell. */
static const char *why_named_program_is_missing(Interner *interner, char *const *command)
{
    static const char SEPARATORS[] = " \t\n;&|<>()'\"";
    const char *why = NULL;
    for (char *const *word = command; *word && !why; word++) {
        const size_t whole = path_exists(*word) ? strlen(*word) : 0;
        for (const char *at = *word; *at && !why; at += strspn(at, SEPARATORS)) {
            const size_t length = whole ? whole : strcspn(at, SEPARATORS);
            const char *path = find_executable(interner, intern_bytes(interner, at, length));
            why = access(path, X_OK) == 0 ? why_program_is_missing(interner, path, word == command) : NULL;
            at += length;
        }
    }
    return why;
}

static const char *why_process_has_no_teams(Interner *interner, const RecordedProcess *process, const Launch *launch)
{
    const char *name = path_basename(launch->executable), *why = NULL;
    EACH (module, process->modules) {
        if (*module && !is_system_module((*module)->path) && !why)
            why = why_runtime_is_hidden(interner, (*module)->path);
        if (*module && (*module)->is_executable)
            name = path_basename((*module)->path);
    }
    return why ? why
               : intern_format(interner,
                               process->flags & PROCESS_IMPORTS_TEAMS ? NOT_SEEN
                                   "%s has parallel regions, but reached none of them in this run."
                                                                      : NOT_SEEN
                                   "%s has no parallel regions. If its source has, compile it with -fopenmp.",
                               name);
}

const char *why_teams_are_hidden(const Conversion *conversion)
{
    const char *why = NULL;
    EACH (process, conversion->run->processes)
        EACH (module, process->modules)
            if (!why && *module && !is_system_module((*module)->path))
                why = why_runtime_is_hidden(conversion->interner, (*module)->path);
    return why;
}

const char *why_nothing_was_seen(const Conversion *conversion, const Launch *launch)
{
    Interner *interner = conversion->interner;
    const RecordedProcess *busiest = conversion->run->processes.count ? conversion->run->processes.items : NULL;
    if (!launch->has_ended)
        return NOT_SEEN "The command has reached no parallel region yet.";
    if (launch->has_left_process)
        return NOT_SEEN "The command has returned and left a process running, as daemon() and a shell's & do. Keep the "
                        "program in the foreground.";
    if (flags_of_any(conversion->run) & PROCESS_HAS_UNSEEN_MPI || obstacle_of_any(conversion->run, OBSTACLE_BYPASS))
        return NULL; /* those have gaps of their own */
    const bool has_done_the_work = busiest && busiest->cpu_time >= launch->cpu_time / 2;
    const char *why = has_done_the_work ? NULL : why_named_program_is_missing(interner, conversion->recording->command);
    if (!why && launch->status != 0)
        return intern_format(interner, NOT_SEEN "The command failed with status %d before it got that far.",
                             launch->status);
    return why       ? why
           : busiest ? why_process_has_no_teams(interner, busiest, launch)
                     : intern_format(interner,
                                     NOT_SEEN
                                     "%s started no program that has parallel regions and that the probe could enter.",
                                     path_basename(launch->executable));
}
