/* aslcheck compare --old LINE --new LINE */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/cli.h"
#include "collector/launch/turns.h"

typedef struct {
    aslcheck_analysis *analysis;
    const char *profiles[2];
} Sides;

static bool is_decided(void *context)
{
    const Sides *sides = context;
    return analysis_is_decided(sides->analysis, sides->profiles[0], sides->profiles[1]);
}

static void show_turn(size_t turn, double spent, double budget)
{
    show_step("turn", turn, spent, budget, NULL);
}

static const char *profile_for(const Invocation *invocation, aslcheck_analysis *analysis, int side)
{
    const char *kept = invocation->kept_profiles[side], *other = invocation->kept_profiles[!side];
    if (kept && other && side && same_file(kept, other))
        diagnose_file(&analysis->diagnostics, LEVEL_ERROR, kept, 0, "the two profiles would replace each other");
    if (kept)
        return !analysis->diagnostics.nr_errors && check_profile_path(invocation, kept, false, &analysis->diagnostics)
                   ? kept
                   : NULL;
    const char *profile = temporary_xml_file(&analysis->interner);
    if (!profile)
        diagnose_file(&analysis->diagnostics, LEVEL_ERROR, temporary_folder(), 0, "cannot write here: %s",
                      strerror(errno));
    return profile;
}

/* A line can name its own input, and a shared one would be used up by the first run. */
static bool record_both(const Invocation *invocation, const Sides *sides, const HeldSignals *signals, CommandEnd *end)
{
    aslcheck_analysis *analysis = sides->analysis;
    Turns turns = {.next_look = next_look, is_decided, show_turn, (void *)sides};
    char *shells[2][4] = {{"/bin/sh", "-c", (char *)invocation->lines[0]},
                          {"/bin/sh", "-c", (char *)invocation->lines[1]}};
    if (!parse_seconds("--budget", invocation->budget, 0.01, &turns.budget, &analysis->diagnostics) ||
        !plan_recording(invocation, analysis, sides->profiles[0], &turns.sides[0]) ||
        !is_whole_job(&turns.sides[0], "compare") || !freopen("/dev/null", "r", stdin))
        return false;
    for (int side = 1; side >= 0; side--) {
        turns.sides[side] = turns.sides[0];
        turns.sides[side].command = shells[side];
        turns.sides[side].line = invocation->lines[side] + (starts_with(invocation->lines[side], "./") ? 2 : 0);
        turns.sides[side].profile = sides->profiles[side];
    }
    return run_in_turns(&turns, signals, end) && aslcheck_load_profile(analysis, sides->profiles[1]) &&
           analysis_load_baselines(analysis);
}

int command_compare(const Invocation *given)
{
    if (!given->lines[0] || !given->lines[1] || given->words.count)
        return usage_error(COMMAND_COMPARE,
                           "give --old LINE and --new LINE, each as one word; --baseline compares two profiles");
    Sides sides = {.analysis = open_analysis(given, given->asl_files)};
    aslcheck_analysis *analysis = sides.analysis;
    if (!analysis)
        return STATUS_BAD_INPUT;
    const HeldSignals signals = hold_signals();
    for (int side = 0; side < 2; side++)
        sides.profiles[side] = profile_for(given, analysis, side);
    Invocation invocation = *given;
    invocation.baselines = (StringList){sides.profiles, 1, 0};
    CommandEnd end = {0};
    const bool is_recorded = sides.profiles[0] && sides.profiles[1] &&
                             check_reports(&invocation, (StringList){sides.profiles, 2, 0}, &analysis->diagnostics) &&
                             prepare_review(&invocation, analysis) &&
                             check_patterns(&analysis->spec, &analysis->options, &analysis->diagnostics) &&
                             record_both(&invocation, &sides, &signals, &end);
    for (int side = 0; side < 2; side++)
        if (sides.profiles[side] && !given->kept_profiles[side])
            unlink(sides.profiles[side]);
    end.was_interrupted |= release_signals(&signals);
    const Status status = is_recorded ? write_reports(&invocation, analysis, stdout) : close_analysis(analysis, NULL);
    return finish_after(end, end.status ? STATUS_PROGRAM_FAILED : (int)status);
}
