#include "collector/launch/series.h"

#include <unistd.h>

#include "collector/convert/profile_file.h"
#include "collector/launch/machine.h"
#include "collector/launch/one_run.h"
#include "collector/launch/shared_tables.h"
#include "collector/launch/sweep.h"

static RecordedRun read_tables(const void *tables, Launch *launch, bool with_events, Arena *arena)
{
    const RecordedRun run = shared_tables_read(tables, with_events, arena);
    launch->has_left_process =
        launch->has_ended && has_only_serial_code(&run) && signal_descendants(TABLES_VARIABLE, launch->tables_path, 0);
    return run;
}

static void read_run(const Recording *recording, Run *run, const SharedTables *tables, Arena *arena)
{
    run->tables = read_tables(tables, &run->launch, false, arena);
    run->tables.machine = describe_machine(recording, &run->launch);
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

RunSeries series_begin(const Recording *recording, const HeldSignals *signals)
{
    return (RunSeries){recording, signals, .input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
}

/* If it gives true, the caller reads the tables and closes them. */
static bool run_once(RunSeries *series, const Recording *recording, SharedTables *tables)
{
    Launch launch;
    if (series->runs.count && series->input_start >= 0)
        lseek(STDIN_FILENO, series->input_start, SEEK_SET);
    if (!shared_tables_create(tables, recording))
        return false;
    if (!launch_start(&launch, recording, series->signals, tables->file)) {
        shared_tables_close(tables);
        return false;
    }
    PUSH_IN(&series->arena, series->runs, (Run){launch, .recording = recording});
    while (!launch_wait(&LAST(series->runs).launch, recording, tables->stacks))
        write_snapshot(series->recording, series->runs, tables);
    return true;
}

bool series_run(RunSeries *series, const Recording *recording)
{
    SharedTables tables;
    if (!run_once(series, arena_copy(&series->arena, recording, sizeof *recording), &tables))
        return false;
    read_run(recording, &LAST(series->runs), &tables, &series->arena);
    shared_tables_close(&tables);
    return true;
}

bool series_run_and_write(RunSeries *series)
{
    SharedTables tables;
    if (!run_once(series, series->recording, &tables))
        return false;
    const bool is_written = write_one_run(series->recording, LAST(series->runs).launch, read_tables, &tables);
    shared_tables_close(&tables);
    return is_written;
}

bool series_was_stopped(const RunSeries *series)
{
    return (series->runs.count && LAST(series->runs).launch.was_told_to_stop) || is_stop_pending();
}

/* A predicted run stands in for the measured one, unless --threads asks for that too. */
static int nr_measured(const Recording *recording)
{
    return (int)most(recording->nr_thread_counts, !recording->nr_predicted_counts);
}

static int count_teams(const Recording *recording)
{
    return nr_measured(recording) + recording->nr_predicted_counts;
}

int count_configurations(const Recording *recording)
{
    return count_sweep_points(recording) * count_teams(recording);
}

/* The wide team must wait passively, or its threads would take the CPUs from each other. */
Recording configuration(const Recording *recording, int number)
{
    static const char *passive[] = {"OMP_WAIT_POLICY=passive", "GOMP_SPINCOUNT=0", "KMP_BLOCKTIME=0",
                                    "OMP_DYNAMIC=false"};
    Recording chosen = sweep_point(recording, number / count_teams(recording));
    number %= count_teams(recording);
    if (number < nr_measured(recording)) {
        chosen.variation.nr_threads = recording->thread_counts[number];
        return chosen;
    }
    chosen.variation.nr_threads = recording->predicted_counts[number - nr_measured(recording)];
    chosen.variation.environment = (StringList){passive, COUNT_OF(passive), 0};
    chosen.settings.predicts = true;
    chosen.settings.costs = recording->prediction.costs;
    chosen.has_stacks = false;
    /* The kernel would switch perf's events with every thread, which doubles the time of a crowded run. */
    if (chosen.settings.sampling == SAMPLING_PERF && has_harmless_cpu_timers()) {
        chosen.settings.sampling = SAMPLING_TIMER;
        chosen.settings.is_timer_unasked = true;
    }
    return chosen;
}
