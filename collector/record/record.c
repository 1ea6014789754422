#include "collector/record/record.h"

#include <unistd.h>

#include "base/files.h"
#include "collector/record/experiment.h"
#include "collector/record/machine.h"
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

typedef struct {
    Launch launch;
    RecordedRun tables;
} Run;

typedef VECTOR(Run) RunList;

static void warn_once(Diagnostics *diagnostics, Map *told, Value sentences)
{
    for (size_t i = 0; i < set_count(sentences); i++) {
        if (!map_get(told, set_item(sentences, i).bits, 0))
            diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "%s", set_item(sentences, i).string);
        map_put(told, set_item(sentences, i).bits, 0, told);
    }
}

static bool write_profile(const Recording *recording, RunList runs)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const bool has_ended = LAST(runs).launch.has_ended;
    Store store = {.spec = recording->spec};
    Map told = {0};
    EACH (run, runs) {
        const Value experiment = add_experiment(&store, recording, &run->launch, &run->tables);
        if (recording->warns_of_gaps && has_ended) {
            warn_once(diagnostics, &told, get(&store, experiment, "gaps"));
            warn_once(diagnostics, &told, get(&store, experiment, "remarks"));
        }
    }
    Text profile = {0};
    profile_write(&store, &profile);
    const bool is_written = output_write(recording->profile, &profile, diagnostics);
    if (!is_written && has_ended)
        save_elsewhere(recording, &profile);
    text_free(&profile);
    map_free(&told);
    store_free(&store);
    return is_written;
}

static void write_snapshot(const Recording *recording, RunList runs, const SharedTables *tables)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const size_t nr_errors = diagnostics->nr_errors;
    Arena arena = {0};
    LAST(runs).tables = shared_tables_read(tables, &arena);
    write_profile(recording, runs);
    arena_free(&arena);
    recording->flush_diagnostics(diagnostics);
    diagnostics->nr_errors = nr_errors; /* a later profile makes up for a failed snapshot */
}

static bool run_once(const Recording *recording, const HeldSignals *signals, int nr_threads, RunList *runs,
                     Arena *arena)
{
    SharedTables tables;
    Launch launch;
    if (!shared_tables_create(&tables, &recording->settings, recording->spec->diagnostics))
        return false;
    const bool has_started = launch_start(&launch, recording, signals, tables.file, nr_threads);
    if (has_started) {
        PUSH_IN(arena, *runs, (Run){.launch = launch});
        while (!launch_wait(&LAST(*runs).launch, recording))
            write_snapshot(recording, *runs, &tables);
        LAST(*runs).tables = shared_tables_read(&tables, arena);
        LAST(*runs).tables.cpu_speed = cpu_speed();
    }
    close(tables.file);
    return has_started;
}

bool record(const Recording *recording, int *status)
{
    const HeldSignals signals = hold_signals();
    const int nr_counts = recording->nr_thread_counts ? recording->nr_thread_counts : 1,
              nr_runs = recording->nr_repeats * nr_counts;
    Arena arena = {0};
    RunList runs = {0};
    const int idle_event = recording->settings.sampling == SAMPLING_PERF ? open_idle_perf_event() : -1;
    /* Thread counts take turns, so that a machine that drifts favours none. */
    for (int i = 0;
         i < nr_runs && (i == 0 || (*status == 0 && !LAST(runs).launch.was_told_to_stop && !is_stop_pending())); i++) {
        const int nr_threads = recording->thread_counts[i % nr_counts];
        if (nr_runs > 1)
            recording->show_progress(i + 1, nr_runs, nr_threads);
        if (!run_once(recording, &signals, nr_threads, &runs, &arena))
            break;
        *status = LAST(runs).launch.status;
    }
    if (runs.count && runs.count < (size_t)nr_runs)
        diagnose(recording->spec->diagnostics, LEVEL_WARNING, NOWHERE, "stopped after %zu of %d runs", runs.count,
                 nr_runs);
    const bool is_written = runs.count && write_profile(recording, runs);
    recording->flush_diagnostics(recording->spec->diagnostics);
    release_signals(&signals);
    if (idle_event >= 0)
        close(idle_event);
    arena_free(&arena);
    return is_written;
}
