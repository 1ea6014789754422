#include "collector/launch/record.h"

#include <unistd.h>

#include "collector/convert/profile_file.h"
#include "collector/launch/machine.h"
#include "collector/launch/one_rank.h"

static void write_snapshot(const Recording *recording, RunList runs, const SharedTables *tables)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const size_t nr_errors = diagnostics->nr_errors;
    Arena arena = {0};
    LAST(runs).tables = shared_tables_read(tables, &arena);
    LAST(runs).tables.machine = describe_machine(recording->spec->interner, &LAST(runs).launch);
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
        LAST(*runs).tables.machine = describe_machine(recording->spec->interner, &LAST(*runs).launch);
    }
    close(tables.file);
    return has_started;
}

static Outcome record_runs(const Recording *recording, const HeldSignals *signals, int *status)
{
    const int nr_counts = recording->nr_thread_counts ? recording->nr_thread_counts : 1,
              nr_runs = recording->nr_repeats * nr_counts;
    Arena arena = {0};
    RunList runs = {0};
    /* Thread counts take turns, so that a machine that drifts favours none. */
    for (int i = 0;
         i < nr_runs && (i == 0 || (*status == 0 && !LAST(runs).launch.was_told_to_stop && !is_stop_pending())); i++) {
        const int nr_threads = recording->thread_counts[i % nr_counts];
        if (nr_runs > 1)
            recording->show_progress(i + 1, nr_runs, nr_threads);
        if (!run_once(recording, signals, nr_threads, &runs, &arena))
            break;
        *status = LAST(runs).launch.status;
    }
    if (runs.count && runs.count < (size_t)nr_runs)
        diagnose(recording->spec->diagnostics, LEVEL_WARNING, NOWHERE, "stopped after %zu of %d runs", runs.count,
                 nr_runs);
    const bool is_written = runs.count && write_profile(recording, runs);
    arena_free(&arena);
    return is_written ? RECORDING_WRITTEN : RECORDING_FAILED;
}

Outcome record(const Recording *recording, int *status)
{
    const HeldSignals signals = hold_signals();
    const int idle_event = recording->settings.sampling == SAMPLING_PERF ? open_idle_perf_event() : -1;
    const Job job = find_job(recording->spec->interner, recording->profile);
    const Outcome outcome = job.nr_ranks > 1 ? record_one_rank(recording, &job, &signals, status)
                                             : record_runs(recording, &signals, status);
    recording->flush_diagnostics(recording->spec->diagnostics);
    release_signals(&signals);
    if (idle_event >= 0)
        close(idle_event);
    return outcome;
}
