#include "collector/launch/turns.h"

#include <math.h>
#include <unistd.h>

#include "collector/convert/profile_file.h"

enum { LEAST_BUDGET = 60, BUDGET_IN_TURNS = 30 };

typedef struct {
    const Turns *turns;
    RunSeries series[2];
    CommandEnd *end;
    int64_t start;
    double budget;
    const char *name; /* that no other comparison has */
} Alternation;

static double time_spent(const Alternation *alternation)
{
    return alternation->start ? (double)(clock_now() - alternation->start) / 1e9 : 0;
}

/* The first turn's output is shown, on the standard error, and a budget that was given also ends a run. */
static bool run_side(Alternation *alternation, int side, size_t turn, int number)
{
    static const int shown[] = {STDERR_FILENO, STDERR_FILENO};
    RunSeries *series = &alternation->series[side];
    Recording recording = configuration(series->recording, number);
    recording.variation.turn =
        intern_format(recording.spec->interner, "%s-%d-%zu", alternation->name, number + 1, turn + 1);
    recording.variation.is_silent = turn > 0;
    recording.variation.streams = turn ? NULL : shown;
    recording.variation.time_limit =
        alternation->turns->budget ? fmax(alternation->budget - time_spent(alternation), 1e-3) : 0;
    if (!series_run(series, &recording))
        return false;
    const Launch *launch = &LAST(series->runs).launch;
    const bool is_cut_short = launch->was_out_of_time || series_was_stopped(series);
    alternation->start = alternation->start ? alternation->start : launch->start;
    alternation->end->was_interrupted |= launch->got_interrupt;
    if (launch->status && !is_cut_short) {
        alternation->end->status = launch->status;
        diagnose(recording.spec->diagnostics, LEVEL_ERROR, NOWHERE,
                 "the %s version failed in turn %zu, with status %d: %s", side ? "new" : "old", turn + 1,
                 launch->status, recording.line);
    }
    return !launch->status && !is_cut_short;
}

/* Each side goes first every other time. A turn that is not whole is left out. */
static bool run_turn(Alternation *alternation, size_t turn)
{
    const int count = count_configurations(alternation->series[0].recording);
    bool is_whole = true;
    alternation->turns->show_progress(turn + 1, time_spent(alternation), alternation->budget);
    for (int i = 0; i < 2 * count && is_whole; i++)
        is_whole = run_side(alternation, (int)((size_t)i + turn) % 2, turn, i / 2);
    for (int side = 0; side < 2 && !is_whole; side++)
        alternation->series[side].runs.count = turn * (size_t)count;
    return is_whole;
}

static bool write_both(const Alternation *alternation)
{
    return write_profile(alternation->series[0].recording, alternation->series[0].runs) &&
           write_profile(alternation->series[1].recording, alternation->series[1].runs);
}

bool run_in_turns(const Turns *turns, const HeldSignals *signals, CommandEnd *end)
{
    const Spec *spec = turns->sides[0].spec;
    Alternation alternation = {turns,
                               {series_begin(&turns->sides[0], signals), series_begin(&turns->sides[1], signals)},
                               end,
                               .budget = turns->budget};
    alternation.name = intern_format(spec->interner, "%08x",
                                     (unsigned)hash_word((uint64_t)read_clock(CLOCK_REALTIME), (uint64_t)getpid()));
    size_t done = 0, written = 0;
    for (size_t look = turns->next_look(0); look && !spec->diagnostics->nr_errors && run_turn(&alternation, done);) {
        const double spent = time_spent(&alternation);
        if (!alternation.budget)
            alternation.budget = fmax(LEAST_BUDGET, BUDGET_IN_TURNS * spent);
        if (++done == look && write_both(&alternation)) {
            written = done;
            look = turns->is_decided(turns->context) ? 0 : turns->next_look(done);
        }
        look = spent + spent / (double)done > alternation.budget ? 0 : look;
    }
    if (!done && !spec->diagnostics->nr_errors)
        diagnose(spec->diagnostics, LEVEL_ERROR, NOWHERE,
                 "the budget or an interrupt ended the comparison before both had run once");
    const bool is_written = !spec->diagnostics->nr_errors && (written == done || write_both(&alternation));
    arena_free(&alternation.series[0].arena);
    arena_free(&alternation.series[1].arena);
    return is_written;
}
