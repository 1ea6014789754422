/* Finds the probe and the shipped properties from the executable's own place, so that a prefix can be moved. */
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "folders.h"

static const char *executable_folder(Interner *interner)
{
    const char *path = path_resolved(interner, "/proc/self/exe");
    return path ? path_folder(interner, path) : BINARY_FOLDER;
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

static bool is_in_build_tree(Interner *interner)
{
    return path_exists(intern_format(interner, "%s/.libs/libaslcheck-probe.so", executable_folder(interner)));
}

static const char *shipped_file(Interner *interner, const char *built, const char *installed)
{
    return is_in_build_tree(interner) ? path_join(interner, executable_folder(interner), built)
                                      : relocate(interner, installed);
}

const char *shipped_folder(Interner *interner)
{
    return shipped_file(interner, SOURCE_FOLDER "/properties", SHIPPED_FOLDER);
}

const char *library_folder(Interner *interner)
{
    return shipped_file(interner, ".libs", PROBE_FOLDER);
}

const char *probe_library(Interner *interner, bool watches_memory)
{
    const char *folder =
        watches_memory ? shipped_file(interner, "memory/.libs", PROBE_FOLDER "/memory") : library_folder(interner);
    return path_join(interner, folder, "libaslcheck-probe.so");
}

const char *gcc_specs(Interner *interner)
{
    return shipped_file(interner, SOURCE_FOLDER "/collector/hooks/gcc.specs", PROBE_FOLDER "/gcc.specs");
}

const char *linked_in_probe(Interner *interner)
{
    return shipped_file(interner, "linked-in-probe.o", PROBE_FOLDER "/linked-in-probe.o");
}
