/*
 * A round runs each variation once, and then the command as it is. So all meet the same drift of the machine, and the
 * files that the program leaves behind are those of an unvaried run.
 */
#include "collector/launch/deep_search.h"

#include <math.h>

#include "collector/convert/profile_file.h"

/* With the first run these give odd numbers of repeats, which have a median of their own. */
enum { USUAL_ROUNDS = 6, MOST_ROUNDS = 24, ASKING_ROUNDS = 3, MOST_VARIATIONS = 16 };
enum {
    LEAST_BUDGET = 10,
    BUDGET_IN_RUNS = 30,
    SHORT_SEARCH = 4,
    LEAST_TIME_LIMIT = 2
}; /* seconds, but for the second */

typedef struct {
    double seconds; /* of its last run, or 0 */
    bool is_over;
} VariationState;

typedef struct {
    RunSeries *series;
    const DeepSearch *search;
    CommandEnd *end;
    Recording unvaried;
    RecordingList variations;
    VariationState states[MOST_VARIATIONS];
    int64_t start;
    double budget, unvaried_seconds;
    size_t nr_runs;
    bool is_over;
} Rounds;

static double seconds_since(int64_t start)
{
    return (double)(clock_now() - start) / 1e9;
}

/* NULL if it did not start. */
static const Launch *run(Rounds *rounds, const Recording *recording, double *seconds)
{
    RunSeries *series = rounds->series;
    recording->flush_diagnostics(recording->spec->diagnostics);
    rounds->search->show_progress(++rounds->nr_runs, rounds->start ? seconds_since(rounds->start) : 0, rounds->budget,
                                  recording->variation.words);
    const Launch *launch = series_run(series, recording) ? &LAST(series->runs).launch : NULL;
    rounds->is_over = !launch || series_was_stopped(series);
    *seconds = launch ? (double)(launch->end - launch->start) / 1e9 : 0;
    return launch;
}

static void run_unvaried(Rounds *rounds)
{
    const Launch *launch = run(rounds, &rounds->unvaried, &rounds->unvaried_seconds);
    if (launch)
        *rounds->end = (CommandEnd){launch->status, launch->got_interrupt};
    if (launch && launch->status != 0 && !rounds->is_over)
        diagnose(rounds->unvaried.spec->diagnostics, LEVEL_WARNING, NOWHERE, "--deep stops, as run %zu has failed",
                 rounds->nr_runs);
    rounds->is_over |= !launch || launch->status != 0;
    if (launch && launch->was_told_to_stop && rounds->nr_runs > 1)
        rounds->series->runs.count--;
    rounds->unvaried.variation.is_silent = true;
}

static double time_left(const Rounds *rounds)
{
    return rounds->budget - seconds_since(rounds->start) - rounds->unvaried_seconds;
}

/* One that only adds an observer is not compared by its time, and so needs no repeat. */
static bool only_observes(const Recording *recording)
{
    const Variation *variation = &recording->variation;
    return !variation->nr_threads && !variation->nr_cpus && !variation->environment.count &&
           !recording->settings.flushes_denormals;
}

/* Gives whether it ran. A run that has failed says nothing of the program as it is, and is left out. */
static bool run_variation(Rounds *rounds, Recording *recording, VariationState *state)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const bool is_first = state->seconds == 0;
    state->is_over = time_left(rounds) < (is_first ? rounds->unvaried_seconds : state->seconds);
    if (state->is_over && is_first)
        diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "no time is left for a run with %s; give a larger --budget",
                 recording->variation.words);
    if (state->is_over)
        return false;
    recording->variation.is_silent = true;
    recording->variation.time_limit = fmax(fmax(time_left(rounds), 2 * state->seconds), LEAST_TIME_LIMIT);
    const Launch *launch = run(rounds, recording, &state->seconds);
    const bool has_failed = launch && (launch->status != 0 || launch->was_out_of_time);
    rounds->end->was_interrupted |= launch && launch->got_interrupt;
    if (has_failed && launch->was_out_of_time)
        diagnose(diagnostics, LEVEL_WARNING, NOWHERE,
                 "the run with %s was ended, as the time was up; it hangs, or needs a larger --budget",
                 recording->variation.words);
    else if (has_failed && !launch->was_told_to_stop)
        diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "the run with %s failed, with status %d, and is left out",
                 recording->variation.words, launch->status);
    rounds->series->runs.count -= has_failed;
    state->is_over = has_failed || only_observes(recording);
    return true;
}

static bool run_round(Rounds *rounds)
{
    bool has_run = false;
    for (size_t i = 0; i < rounds->variations.count && !rounds->is_over; i++)
        has_run |= !rounds->states[i].is_over && !rounds->variations.items[i].variation.is_withdrawn &&
                   run_variation(rounds, &rounds->variations.items[i], &rounds->states[i]);
    if (has_run && !rounds->is_over)
        run_unvaried(rounds);
    else if (has_run)
        diagnose(rounds->unvaried.spec->diagnostics, LEVEL_WARNING, NOWHERE,
                 "--deep was stopped, so files that the program writes may be those of a varied run");
    return has_run;
}

static void ask(Rounds *rounds)
{
    const Recording *recording = rounds->series->recording;
    rounds->is_over = !write_profile(recording, rounds->series->runs) ||
                      !rounds->search->ask(rounds->search->context, recording, &rounds->variations);
    if (rounds->variations.count > MOST_VARIATIONS) {
        diagnose(recording->spec->diagnostics, LEVEL_ERROR, NOWHERE,
                 "the properties ask for %zu kinds of run, and %d is the most", rounds->variations.count,
                 MOST_VARIATIONS);
        rounds->is_over = true;
    }
}

bool run_search(RunSeries *series, const DeepSearch *search, CommandEnd *end)
{
    Rounds rounds = {series, search, end, *series->recording, .budget = search->budget};
    run_unvaried(&rounds);
    if (!series->runs.count)
        return false;
    rounds.start = series->runs.items[0].launch.start;
    if (rounds.budget == 0)
        rounds.budget = fmax(LEAST_BUDGET, BUDGET_IN_RUNS * rounds.unvaried_seconds);
    /* Short runs scatter more, and cost less. */
    for (int round = 0;
         !rounds.is_over && round < (seconds_since(rounds.start) < SHORT_SEARCH ? MOST_ROUNDS : USUAL_ROUNDS);
         round++) {
        if (round < ASKING_ROUNDS)
            ask(&rounds);
        if (!run_round(&rounds))
            break;
    }
    RELEASE(rounds.variations);
    return write_profile(series->recording, series->runs);
}
