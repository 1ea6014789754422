/* Finds the probe and the shipped properties from the executable's own place, so that a prefix can be moved. */
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "folders.h"

static const char PROBE_NAME[] = "libaslcheck-probe.so";

static const char *executable_folder(Interner *interner)
{
    char *path = realpath("/proc/self/exe", NULL);
    const char *folder = path ? path_folder(interner, path) : BINARY_FOLDER;
    free(path);
    return folder;
}

/* Goes from the executable to a folder by the steps that led from one to the other when they were configured. */
static const char *relocate(Interner *interner, const char *configured)
{
    const char *common = path_join(interner, "/", BINARY_FOLDER), *base = executable_folder(interner);
    configured = path_join(interner, "/", configured);
    while (strlen(common) > 1 && path_below(common, configured) == configured) {
        common = path_folder(interner, common);
        base = path_folder(interner, base);
    }
    const char *moved = path_join(interner, base, configured + strlen(common) + (strlen(common) > 1));
    return path_exists(moved) ? moved : configured;
}

static const char *built_probe(Interner *interner)
{
    const char *path = intern_format(interner, "%s/.libs/%s", executable_folder(interner), PROBE_NAME);
    return path_exists(path) ? path : NULL;
}

const char *shipped_folder(Interner *interner)
{
    return built_probe(interner) ? path_join(interner, executable_folder(interner), SOURCE_FOLDER "/properties")
                                 : relocate(interner, SHIPPED_FOLDER);
}

const char *probe_library(Interner *interner)
{
    return built_probe(interner) ? built_probe(interner)
                                 : path_join(interner, relocate(interner, PROBE_FOLDER), PROBE_NAME);
}
