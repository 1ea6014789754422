#include "collector/launch/record.h"

#include <unistd.h>

#include "collector/convert/profile_file.h"
#include "collector/launch/machine.h"
#include "collector/launch/one_rank.h"
#include "collector/launch/one_run.h"

static RecordedRun read_tables(const void *tables, Launch *launch, bool with_events, Arena *arena)
{
    const RecordedRun run = shared_tables_read(tables, with_events, arena);
    launch->has_left_process = launch->has_ended && has_only_serial_code(&run) && is_any_process_left(launch);
    return run;
}

static void read_run(const Recording *recording, Run *run, const SharedTables *tables, Arena *arena)
{
    run->tables = read_tables(tables, &run->launch, false, arena);
    run->tables.machine = describe_machine(recording->spec->interner, &run->launch);
}

static void write_snapshot(const Recording *recording, RunList runs, const SharedTables *tables)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const size_t nr_errors = diagnostics->nr_errors;
    Arena arena = {0};
    read_run(recording, &LAST(runs), tables, &arena);
    write_profile(recording, runs);
    arena_free(&arena);
    recording->flush_diagnostics(diagnostics);
    diagnostics->nr_errors = nr_errors; /* a later profile makes up for a failed snapshot */
}

/* If it gives true, the caller reads the tables and closes them. */
static bool run_once(const Recording *recording, const HeldSignals *signals, int nr_threads, SharedTables *tables,
                     RunList *runs, Arena *arena)
{
    Launch launch;
    if (!shared_tables_create(tables, recording))
        return false;
    if (!launch_start(&launch, recording, signals, tables->file, nr_threads)) {
        shared_tables_close(tables);
        return false;
    }
    PUSH_IN(arena, *runs, (Run){.launch = launch});
    while (!launch_wait(&LAST(*runs).launch, recording, tables->stacks))
        write_snapshot(recording, *runs, tables);
    return true;
}

static Outcome record_runs(const Recording *recording, const HeldSignals *signals, CommandEnd *end)
{
    const int nr_counts = recording->nr_thread_counts ? recording->nr_thread_counts : 1,
              nr_runs = recording->nr_repeats * nr_counts;
    Arena arena = {0};
    RunList runs = {0};
    bool is_written = false;
    /* Thread counts take turns, so that a machine that drifts favours none. */
    for (int i = 0;
         i < nr_runs && (i == 0 || (end->status == 0 && !LAST(runs).launch.was_told_to_stop && !is_stop_pending()));
         i++) {
        const int nr_threads = recording->thread_counts[i % nr_counts];
        if (nr_runs > 1)
            recording->show_progress(i + 1, nr_runs, nr_threads);
        SharedTables tables;
        if (!run_once(recording, signals, nr_threads, &tables, &runs, &arena))
            break;
        *end = end_of(&LAST(runs).launch);
        if (nr_runs == 1)
            is_written = write_one_run(recording, LAST(runs).launch, read_tables, &tables);
        else
            read_run(recording, &LAST(runs), &tables, &arena);
        shared_tables_close(&tables);
    }
    if (runs.count && runs.count < (size_t)nr_runs)
        diagnose(recording->spec->diagnostics, LEVEL_WARNING, NOWHERE, "stopped after %zu of %d runs", runs.count,
                 nr_runs);
    if (runs.count && nr_runs > 1)
        is_written = write_profile(recording, runs);
    arena_free(&arena);
    return is_written ? RECORDING_WRITTEN : RECORDING_FAILED;
}

Outcome record(const Recording *recording, CommandEnd *end)
{
    const HeldSignals signals = hold_signals();
    const Job job = find_job(recording);
    const Outcome outcome =
        job.nr_ranks > 1 ? record_one_rank(recording, &job, &signals, end) : record_runs(recording, &signals, end);
    recording->flush_diagnostics(recording->spec->diagnostics);
    end->was_interrupted |= release_signals(&signals);
    return outcome;
}
