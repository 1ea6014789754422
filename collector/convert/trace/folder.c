/* A new archive is written beside the old one, and takes its place only once it is whole. */
#include "collector/convert/trace/folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "config.h"
#include "engine/import/own_trace.h"

const char *trace_folder_for(Interner *interner, const char *profile)
{
    size_t length = strlen(profile) - (ends_with_ignoring_case(profile, ".gz") ? strlen(".gz") : 0);
    length -= ends_with_ignoring_case(intern_bytes(interner, profile, length), ".xml") ? strlen(".xml") : 0;
    return intern_format(interner, "%.*s.trace", (int)length, profile);
}

static bool is_archive_file(const char *name, bool is_inner)
{
    const char *ending = is_inner                                ? name + strspn(name, "0123456789")
                         : starts_with(name, TRACE_ARCHIVE_NAME) ? name + strlen(TRACE_ARCHIVE_NAME)
                                                                 : "";
    return strcmp(ending, ".def") == 0 || strcmp(ending, is_inner ? ".evt" : ".otf2") == 0;
}

/* Gives whether there is nothing in it but an archive. Only that archive's files are ever removed. */
static bool go_through(Interner *interner, const char *folder, bool is_inner, bool removes)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return errno == ENOENT;
    bool is_archive = true;
    for (const struct dirent *entry = NULL; (entry = readdir(entries));) {
        const char *name = entry->d_name, *path = intern_format(interner, "%s/%s", folder, name);
        if (!is_inner && strcmp(name, TRACE_ARCHIVE_NAME) == 0)
            is_archive &= go_through(interner, path, true, removes);
        else if (!is_archive_file(name, is_inner))
            is_archive &= strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
        else if (removes)
            unlink(path);
    }
    closedir(entries);
    return is_archive && (!removes || rmdir(folder) == 0);
}

bool trace_folder_check(Interner *interner, const char *folder, Diagnostics *diagnostics)
{
#ifndef HAVE_OTF2
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
             "--trace: this aslcheck was built without OTF2; install libotf2-trace-dev and build it again");
    return false;
#endif
    if (go_through(interner, folder, false, false))
        return true;
    diagnose_file(diagnostics, LEVEL_ERROR, folder, 0,
                  "the trace would go here, but this holds other things; move it, or name another profile");
    return false;
}

#ifndef HAVE_OTF2
const char *write_archive(Conversion *conversion, const char *folder, const char *id)
{
    (void)conversion, (void)folder, (void)id;
    return "this aslcheck was built without OTF2";
}
#endif

static const char *draft_of(Interner *interner, const char *folder, int writer)
{
    return intern_format(interner, "%s.%d.part", folder, writer);
}

void trace_draft_remove(Interner *interner, const char *folder, int writer)
{
    go_through(interner, draft_of(interner, folder, writer), false, true);
}

void put_trace(Conversion *conversion)
{
    Interner *interner = conversion->interner;
    const char *folder = conversion->recording->trace_folder, *draft = draft_of(interner, folder, getpid());
    const char *id = intern_format(interner, "%016" PRIx64,
                                   hash_word((uint64_t)conversion->timeline.start, (uint64_t)conversion->timeline.end));
    const char *failure = !conversion->run->processes.count ? "nothing was recorded"
                          : !conversion->run->has_events
                              ? "it does not fit in memory; a lower --trace-limit keeps its first part"
                              : write_archive(conversion, draft, id);
    if (!failure && (!go_through(interner, folder, false, false) || !go_through(interner, folder, false, true)))
        failure = "its folder holds other things";
    if (!failure && rename(draft, folder) != 0)
        failure = strerror(errno);
    if (failure) {
        go_through(interner, draft, false, true);
        add_remark(conversion, intern_format(interner, "The trace could not be written: %s.", failure));
        return;
    }
    put_string(conversion->store, conversion->experiment, ATTR_trace_folder, path_basename(folder));
    put_string(conversion->store, conversion->experiment, ATTR_trace_id, id);
}
