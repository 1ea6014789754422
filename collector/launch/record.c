#include "collector/launch/record.h"

#include "collector/convert/profile_file.h"
#include "collector/launch/one_rank.h"

/* Thread counts take turns, so that a machine that drifts favours none. */
static bool run_repeats(RunSeries *series, int nr_runs)
{
    const Recording *recording = series->recording;
    for (int i = 0; i < nr_runs && (i == 0 || (LAST(series->runs).launch.status == 0 && !series_was_stopped(series)));
         i++) {
        const Recording next = configuration(recording, i % count_configurations(recording));
        recording->show_progress(i + 1, nr_runs, &next);
        if (!series_run(series, &next))
            break;
    }
    if (series->runs.count && series->runs.count < (size_t)nr_runs)
        diagnose(recording->spec->diagnostics, LEVEL_WARNING, NOWHERE, "stopped after %zu of %d runs",
                 series->runs.count, nr_runs);
    return series->runs.count && write_profile(recording, series->runs);
}

static Outcome record_runs(const Recording *recording, const DeepSearch *search, const HeldSignals *signals,
                           CommandEnd *end)
{
    const int nr_runs = recording->nr_repeats * count_configurations(recording);
    Recording first = *recording;
    first.variation.nr_threads = recording->thread_counts[0];
    RunSeries series = series_begin(&first, signals);
    const bool is_written = search                                          ? run_search(&series, search, end)
                            : nr_runs > 1 || recording->nr_predicted_counts ? run_repeats(&series, nr_runs)
                                                                            : series_run_and_write(&series);
    if (series.runs.count && !search)
        *end = end_of(&LAST(series.runs).launch);
    arena_free(&series.arena);
    return is_written ? RECORDING_WRITTEN : RECORDING_FAILED;
}

bool is_whole_job(const Recording *recording, const char *asker)
{
    const bool is_whole = find_job(recording).nr_ranks <= 1;
    if (!is_whole)
        diagnose(recording->spec->diagnostics, LEVEL_ERROR, NOWHERE,
                 "%s needs one launcher for the whole job; put aslcheck before mpirun", asker);
    return is_whole;
}

Outcome record(const Recording *recording, const DeepSearch *search, CommandEnd *end)
{
    if ((search || recording->nr_predicted_counts) && !is_whole_job(recording, search ? "--deep" : "--predict"))
        return RECORDING_FAILED;
    const Job job = find_job(recording);
    const HeldSignals signals = hold_signals();
    const Outcome outcome = job.nr_ranks > 1 ? record_one_rank(recording, &job, &signals, end)
                                             : record_runs(recording, search, &signals, end);
    recording->flush_diagnostics(recording->spec->diagnostics);
    end->was_interrupted |= release_signals(&signals);
    return outcome;
}
