#include "collector/record/record.h"

#include <unistd.h>

#include "base/files.h"
#include "collector/record/experiment.h"
#include "engine/profile/profile_xml.h"

/* The run may have taken hours, so a profile that cannot go where it should is still kept somewhere. */
static void save_elsewhere(const Recording *recording, const Text *profile)
{
    const char *folder = getenv("TMPDIR");
    Text path = {0};
    text_format(&path, "%s/aslcheck-profile-XXXXXX.xml", folder && *folder ? folder : "/tmp");
    const int file = mkstemps(path.bytes, 4);
    Diagnostics ignored = {0};
    if (file >= 0 && close(file) == 0 && output_write(path.bytes, profile, &ignored))
        diagnose(recording->spec->diagnostics, LEVEL_NOTE, NOWHERE, "the profile is in %s instead", path.bytes);
    else if (file >= 0)
        unlink(path.bytes);
    diagnostics_free(&ignored);
    text_free(&path);
}

static bool write_profile(const Recording *recording, const Launch *launch, const SharedTables *tables)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    Arena arena = {0};
    Store store = {.spec = recording->spec};
    const RecordedRun run = shared_tables_read(tables, &arena);
    const Value gaps = get(&store, add_experiment(&store, recording, launch, &run), "gaps");
    for (size_t i = 0; recording->warns_of_gaps && launch->has_ended && i < set_count(gaps); i++)
        diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "%s", set_item(gaps, i).string);
    Text profile = {0};
    profile_write(&store, &profile);
    const bool is_written = output_write(recording->profile, &profile, diagnostics);
    if (!is_written && launch->has_ended)
        save_elsewhere(recording, &profile);
    text_free(&profile);
    store_free(&store);
    arena_free(&arena);
    return is_written;
}

bool record(const Recording *recording, int *status)
{
    SharedTables tables;
    Launch launch;
    if (!shared_tables_create(&tables, recording->spec->diagnostics))
        return false;
    bool is_written = false;
    if (launch_start(&launch, recording, tables.file)) {
        /* Past a limit on file sizes, or with the standard error gone, the launcher must still pass the status on. */
        signal(SIGXFSZ, SIG_IGN);
        signal(SIGPIPE, SIG_IGN);
        const size_t nr_errors = recording->spec->diagnostics->nr_errors;
        do {
            recording->flush_diagnostics(recording->spec->diagnostics);
            recording->spec->diagnostics->nr_errors = nr_errors; /* a later profile makes up for a failed snapshot */
            launch_wait(&launch, recording);
            is_written = write_profile(recording, &launch, &tables);
        } while (!launch.has_ended);
        launch_finish(&launch);
        *status = launch.status;
    }
    close(tables.file);
    return is_written;
}
