#include "tuning/search.h"

#include <math.h>

#include "tuning/leads.h"

/* Each look at the pairs is a chance to take noise for a win, so there are few. */
static const size_t LOOKS[] = {4, 6, 9, 13, 18};

enum { FIRST_RUNS = 2, LEAST_PAIRS = 3, SURE_OF_OUTPUT = 6 }; /* the last: so many runs show which lines vary */
enum { LEAST_BUDGET = 60, BUDGET_IN_RUNS = 60 };              /* the first in seconds */

static const char NO_TIME[] = "no time was left";

static Interner *interner_of(const TrialSearch *search)
{
    return search->builder->runner->workspace->interner;
}

static bool must_stop(const TrialSearch *search)
{
    return is_over(search->builder->runner) || search->has_original_failed;
}

static double usual_seconds(const TrialSearch *search)
{
    return search->original_times.count ? samples_percentile(search->original_times, 50) : 0;
}

/* Takes both streams out of the result. */
static Text printed_by(RunResult *result)
{
    Text text = result->output;
    text_add_char(&text, '\n');
    text_add_bytes(&text, text_string(&result->errors), result->errors.length);
    result->output = (Text){0};
    result_free(result);
    return text;
}

static void learn_from(TrialSearch *search, RunResult *result)
{
    Text printed = printed_by(result);
    learn_output(&search->usual, &printed);
    text_free(&printed);
}

bool record_original(TrialSearch *search, const char *profile, int *status)
{
    Runner *runner = search->builder->runner;
    const Workspace *workspace = runner->workspace;
    RunResult result = record_command(runner, profile, &search->builder->modules), check = {0};
    if (result.failure && !is_over(runner)) {
        *status = result.status;
        diagnose(workspace->diagnostics, LEVEL_ERROR, NOWHERE, "the command %s, before anything was tried",
                 result.failure);
        quote_last_lines(workspace->diagnostics, &result);
        if (workspace->copies[SIDE_ORIGINAL])
            diagnose_hint(workspace->diagnostics, "it runs in a copy of %s; name files beside that by absolute paths",
                          workspace->root);
    }
    if (!result.failure && search->check)
        check = run_line(runner, SIDE_ORIGINAL, search->check, true, NULL);
    if (check.failure && !is_over(runner)) {
        diagnose(workspace->diagnostics, LEVEL_ERROR, NOWHERE, "--check %s, on the unchanged program", check.failure);
        quote_last_lines(workspace->diagnostics, &check);
    }
    if (isinf(runner->budget))
        runner->budget = fmax(LEAST_BUDGET, BUDGET_IN_RUNS * (result.seconds + search->builder->seconds));
    search->usual.tolerance = search->tuning->rules.output_tolerance;
    learn_from(search, &result);
    result_free(&check);
    return !result.failure && !check.failure && !runner->has_error;
}

static double patience(const TrialSearch *search)
{
    const TuningRules *rules = &search->tuning->rules;
    return search->original_times.count ? rules->trial_patience * usual_seconds(search) + rules->trial_grace : INFINITY;
}

/* Gives its seconds, or 0 if the search must stop. */
static double run_original(TrialSearch *search)
{
    Runner *runner = search->builder->runner;
    if (must_stop(search))
        return 0;
    RunResult result = run_command(runner, SIDE_ORIGINAL, (StringList){0}, INFINITY, "the original");
    search->was_last_altered = false;
    if (result.failure && !is_over(runner)) {
        search->has_original_failed = true;
        PUSH_IN(&interner_of(search)->arena, search->tuning->gaps,
                intern_format(interner_of(search), "The search has stopped, since the unchanged program %s in run %zu.",
                              result.failure, runner->nr_runs));
    }
    if (result.failure) {
        result_free(&result);
        return 0;
    }
    PUSH(search->original_times, (Sample){result.seconds, 1});
    learn_from(search, &result);
    return result.seconds;
}

static bool looks_like_win(const TrialSearch *search, double ratio)
{
    return ratio < 1 - search->tuning->rules.least_win;
}

/* A line that has so far been the same by chance, such as the time of day, may differ in the next unchanged run too. */
static const char *wrong_output(TrialSearch *search, const Text *printed, double seconds)
{
    Interner *interner = interner_of(search);
    const double ratio = seconds / usual_seconds(search);
    const char *difference = output_difference(&search->usual, printed, interner);
    for (bool is_worth_a_run = true; difference && is_worth_a_run && run_original(search);) {
        difference = output_difference(&search->usual, printed, interner);
        is_worth_a_run = looks_like_win(search, ratio) && search->usual.nr_runs < SURE_OF_OUTPUT;
    }
    return difference && looks_like_win(search, ratio)
               ? intern_format(interner, "%s; it took %.0f%% of the time, and --check can allow a harmless difference",
                               difference, 100 * ratio)
               : difference;
}

static void decide(Trial *trial, TrialOutcome outcome, const char *reason)
{
    trial->outcome = outcome;
    trial->reason = reason;
}

/* Gives its seconds, or 0 if it has failed or the search must stop. */
static double run_trial(TrialSearch *search, Trial *trial)
{
    Runner *runner = search->builder->runner;
    Interner *interner = interner_of(search);
    const Side side = trial->alteration.edits.count ? SIDE_EDITED : SIDE_ORIGINAL;
    const char *failure = must_stop(search) ? NO_TIME : build_edits(search->builder, trial->alteration.edits);
    RunResult result = {0}, check = {0};
    if (!failure) {
        result = run_command(runner, side, trial->alteration.environment, patience(search),
                             intern_format(interner, "with %s", trial->words));
        search->was_last_altered = true;
        failure = result.failure ? intern_format(interner, "the program %s", result.failure) : NULL;
    }
    Text printed = printed_by(&result);
    if (!failure && search->check)
        check = run_line(runner, side, search->check, true, NULL);
    if (!failure)
        failure = !search->check  ? wrong_output(search, &printed, result.seconds)
                  : check.failure ? intern_format(interner, "the check %s", check.failure)
                                  : NULL;
    if (failure && !must_stop(search))
        decide(trial, TRIAL_FAILED, failure);
    text_free(&printed);
    result_free(&check);
    return failure ? 0 : result.seconds;
}

static const char *against_original(const TrialSearch *search, double ratio, const char *when)
{
    return intern_format(interner_of(search), "it took %.0f%% of the original's time %s", 100 * ratio, when);
}

/* One run, and a second if that is promising. Noise only adds time, so the quickest counts on both sides. */
static void take_first_look(TrialSearch *search, Trial *trial, double *original)
{
    double seconds = run_trial(search, trial);
    if (seconds && looks_like_win(search, seconds / *original)) {
        const double second = run_trial(search, trial);
        seconds = trial->outcome == TRIAL_FAILED ? 0 : fmin(seconds, second ? second : seconds);
    }
    if (!seconds)
        return;
    const double next = run_original(search), ratio = seconds / fmin(*original, next ? next : *original);
    *original = next ? next : *original;
    trial->seconds = seconds;
    if (!looks_like_win(search, ratio))
        decide(trial, TRIAL_LOST, against_original(search, ratio, "in a first look"));
}

static bool is_win(const TrialSearch *search, TimeRatio timing)
{
    return timing.nr_pairs >= LEAST_PAIRS && timing.most < 1 && looks_like_win(search, timing.ratio);
}

/* A win is measured on until its size is known well enough, or to the second look. */
static bool is_decided(const TrialSearch *search, TimeRatio timing)
{
    const bool is_early = timing.nr_pairs == LOOKS[0];
    return is_win(search, timing) ? !is_early || timing.most - timing.least < 2 * search->tuning->rules.trial_precision
                                  : !looks_like_win(search, is_early ? timing.least : timing.ratio);
}

/* With fresh runs, since the best of several first looks is better than it deserves. Each side goes first in turn. */
static void measure_in_pairs(TrialSearch *search, Trial *trial)
{
    PairList pairs = {0};
    for (size_t look = 0; look < COUNT_OF(LOOKS);) {
        const bool original_is_first = pairs.count % 2;
        TimedPair pair = {.before = original_is_first ? run_original(search) : 0};
        pair.after = run_trial(search, trial);
        pair.before = original_is_first || !pair.after ? pair.before : run_original(search);
        if (!pair.before || !pair.after)
            break;
        PUSH(pairs, pair);
        trial->timing = estimate_ratio(pairs, search->tuning->rules.trial_doubt);
        if (pairs.count == LOOKS[look])
            look = is_decided(search, trial->timing) ? COUNT_OF(LOOKS) : look + 1;
    }
    RELEASE(pairs);
    if (trial->outcome == TRIAL_FAILED)
        trial->timing = (TimeRatio){0};
    else if (is_win(search, trial->timing))
        decide(trial, TRIAL_WON, NULL);
    else if (!must_stop(search))
        decide(trial, TRIAL_LOST,
               trial->timing.least > 1 ? against_original(search, trial->timing.ratio, "in pairs of runs")
                                       : "in pairs of runs, it was no faster beyond the noise");
}

static bool has_time_for_more(const TrialSearch *search, const Lead *lead)
{
    const double needed = (double)(2 * LOOKS[1] + 3) * usual_seconds(search) + 2 * search->builder->seconds;
    return !must_stop(search) && (!lead->best || time_left(search->builder->runner) > needed);
}

static bool outdoes(const TrialSearch *search, const Trial *later, const Trial *earlier)
{
    return earlier->seconds - later->seconds >
           search->tuning->rules.trial_margin * (usual_seconds(search) - earlier->seconds);
}

static void follow_lead(TrialSearch *search, Lead *lead)
{
    double original = search->original_times.count ? usual_seconds(search) : 0;
    EACH (trial, lead->trials) {
        if (trial->reason || !has_time_for_more(search, lead))
            continue;
        take_first_look(search, trial, &original);
        if (trial->seconds && !trial->reason && (!lead->best || outdoes(search, trial, lead->best)))
            lead->best = trial;
    }
    if (lead->best)
        measure_in_pairs(search, lead->best);
    EACH (trial, lead->trials)
        if (trial->seconds && !trial->reason && trial != lead->best)
            decide(trial, TRIAL_LOST,
                   against_original(search, trial->seconds / usual_seconds(search),
                                    "in a first look, and another trial did as well or better"));
}

static int by_ratio(const void *a, const void *b)
{
    return ORDER((*(Trial *const *)a)->timing.ratio, (*(Trial *const *)b)->timing.ratio);
}

typedef VECTOR(Trial *) WinnerList;

/* The best comes first. One that only sets what a better one has set is left out. */
static WinnerList find_winners(Arena *arena, const Tuning *tuning)
{
    WinnerList all = {0}, winners = {0};
    EACH (lead, tuning->leads)
        if (lead->best && lead->best->outcome == TRIAL_WON)
            PUSH_IN(arena, all, lead->best);
    SORT(all, by_ratio);
    Alteration whole = {0};
    EACH (winner, all) {
        const size_t nr_before = whole.environment.count + whole.edits.count;
        add_alteration(arena, &whole, &(*winner)->alteration);
        if (whole.environment.count + whole.edits.count > nr_before)
            PUSH_IN(arena, winners, *winner);
        else
            (*winner)->reason = "a better winner changes the same setting or clause";
    }
    return winners;
}

/* Winners may undo each other. Then the smallest is left out, until the rest do better than the best alone. */
static void combine_winners(TrialSearch *search)
{
    Tuning *tuning = search->tuning;
    Arena *arena = &interner_of(search)->arena;
    WinnerList winners = find_winners(arena, tuning);
    Trial whole = {0};
    for (; winners.count > 1; winners.count--) {
        whole = (Trial){.words = "the winners together"};
        EACH (winner, winners)
            add_alteration(arena, &whole.alteration, &(*winner)->alteration);
        measure_in_pairs(search, &whole);
        if (whole.outcome == TRIAL_WON && whole.timing.ratio < winners.items[0]->timing.ratio)
            break;
        LAST(winners)->reason =
            whole.outcome == TRIAL_FAILED
                ? intern_format(interner_of(search), "together with the other winners, %s", whole.reason)
            : whole.outcome == TRIAL_UNTRIED ? "it was not measured together with the other winners"
                                             : "it adds nothing to the other winners";
    }
    EACH (winner, winners)
        (*winner)->is_kept = true;
    whole = winners.count == 1 ? *winners.items[0] : whole;
    tuning->result = whole.alteration;
    tuning->timing = winners.count ? whole.timing : (TimeRatio){0, usual_seconds(search), 1, 1, 1};
}

static void describe_verification(const TrialSearch *search)
{
    Tuning *tuning = search->tuning;
    const OutputCoverage coverage = output_coverage(&search->usual);
    const size_t nr_left_out = coverage.nr_lines - coverage.nr_compared;
    Interner *interner = interner_of(search);
    tuning->is_verified = search->check || coverage.nr_compared;
    if (search->check)
        tuning->verification = "The check passed after every run of what won.";
    else if (!coverage.nr_compared)
        tuning->verification =
            "The result was not verified, since the program prints nothing that is the same in every "
            "run. Only its status was compared; --check can test more.";
    else
        tuning->verification = intern_format(
            interner, "The status and the output were the same in every run%s. %s",
            nr_left_out
                ? intern_format(interner, ", apart from %zu of %zu lines, of kinds that vary without any change",
                                nr_left_out, coverage.nr_lines)
                : "",
            coverage.nr_with_numbers
                ? "Files that the program writes were not compared."
                : "What was compared holds no number, so it may not show the result; --check can test more.");
}

static void note_gaps(TrialSearch *search)
{
    Tuning *tuning = search->tuning;
    const Runner *runner = search->builder->runner;
    Arena *arena = &interner_of(search)->arena;
    bool is_unfinished = false;
    EACH (lead, tuning->leads) {
        EACH (trial, lead->trials) {
            if (trial->reason || trial->outcome == TRIAL_WON)
                continue;
            is_unfinished = true;
            trial->reason = trial->seconds
                                ? against_original(search, trial->seconds / usual_seconds(search),
                                                   "in a first look, but the search ended before that was confirmed")
                                : "the search ended first";
        }
    }
    if (runner->is_stopped)
        PUSH_IN(arena, tuning->gaps, "The search was interrupted, and this is the best so far.");
    else if ((is_unfinished || runner->is_out_of_time) && !search->has_original_failed)
        PUSH_IN(arena, tuning->gaps,
                intern_format(interner_of(search),
                              "The budget of %.3g s did not last for all trials; give a larger --budget.",
                              runner->budget));
    if (search->was_last_altered && !runner->workspace->copies[SIDE_ORIGINAL])
        PUSH_IN(arena, tuning->gaps, "Files that the program writes may now be those of a trial.");
}

/* Gives whether there is anything to run. */
static bool rule_out_edits(TrialSearch *search)
{
    Tuning *tuning = search->tuning;
    const char *obstacle = search->builder->obstacle;
    bool has_trial = false;
    EACH (lead, tuning->leads) {
        EACH (trial, lead->trials) {
            if (obstacle && !trial->reason && trial->alteration.edits.count)
                trial->reason = search->builder->line ? "no edit can be built" : obstacle;
            has_trial |= !trial->reason;
        }
    }
    if (obstacle && search->builder->line)
        PUSH_IN(&interner_of(search)->arena, tuning->gaps,
                intern_format(interner_of(search), "No edit was tried, because %s.", obstacle));
    return has_trial;
}

void search_trials(TrialSearch *search)
{
    Tuning *tuning = search->tuning;
    prepare_edits(search->builder, tuning);
    for (int runs = rule_out_edits(search) ? FIRST_RUNS : 1; runs > 0; runs--)
        run_original(search);
    bool has_won = false;
    EACH (lead, tuning->leads) {
        /* The notes come last. They promise nothing of their own, and their settings would mostly win what has been won
         * already. */
        if (has_won && !lead->promised) {
            tuning->leads.count = (size_t)(lead - tuning->leads.items);
            break;
        }
        follow_lead(search, lead);
        /* The recorder may have made the run longer than it is. */
        lead->promised = usual_seconds(search) ? fmin(lead->promised, usual_seconds(search)) : lead->promised;
        has_won |= lead->best && lead->best->outcome == TRIAL_WON;
    }
    combine_winners(search);
    /* So that the files that the program leaves are the original's. */
    if (search->was_last_altered && !search->builder->runner->workspace->copies[SIDE_ORIGINAL])
        run_original(search);
    describe_verification(search);
    note_gaps(search);
    tuning->nr_runs = search->builder->runner->nr_runs;
}

void trial_search_free(TrialSearch *search)
{
    usual_output_free(&search->usual);
    RELEASE(search->original_times);
}
