#include <string.h>

#include "base/number.h"
#include "tuning/report/tuning_report.h"

const char *const outcome_names[TRIAL_WON + 1] = {"untried", "failed", "lost", "won"};

void add_tuning_headline(Text *text, const Tuning *tuning)
{
    const TimeRatio timing = tuning->timing;
    text_format(text, "%s: ", tuning->command);
    if (!is_altered(&tuning->result)) {
        bool has_tried = false;
        EACH (lead, tuning->leads)
            EACH (trial, lead->trials)
                has_tried |= trial->outcome != TRIAL_UNTRIED;
        text_add(text, has_tried ? "no trial has won" : "nothing was tried");
        text_add(text, timing.before ? ", and it still takes " : "");
        if (timing.before)
            text_add_seconds(text, timing.before);
        text_add(text, ".");
        return;
    }
    text_add(text, "from ");
    text_add_seconds(text, timing.before);
    text_add(text, " to ");
    text_add_seconds(text, timing.before * timing.ratio);
    text_add(text, ", which is ");
    text_add_percent(text, 1 - timing.ratio);
    text_add(text, " less (");
    text_add_percent(text, 1 - timing.most);
    text_add(text, " to ");
    text_add_percent(text, 1 - timing.least);
    text_format(text, ", by %zu pairs of runs).", timing.nr_pairs);
}

void add_lead_name(Text *text, const Lead *lead)
{
    text_add(text, lead->property);
    if (lead->file)
        text_format(text, " at %s:%d", lead->file, lead->line);
    if (lead->nr_places > 1)
        text_format(text, " and %zu more", lead->nr_places - 1);
}

void add_won(Text *text, const Lead *lead)
{
    if (!lead->best || lead->best->outcome != TRIAL_WON) {
        text_add(text, "nothing");
        return;
    }
    const TimeRatio timing = lead->best->timing;
    text_add_seconds(text, timing.before * (1 - timing.ratio));
    text_add(text, " (");
    text_add_seconds(text, timing.before * (1 - timing.most));
    text_add(text, " to ");
    text_add_seconds(text, timing.before * (1 - timing.least));
    text_add(text, ")");
}

void add_trial(Text *text, const Trial *trial)
{
    text_add(text, trial->words);
    if (trial->reason)
        text_format(text, trial->outcome == TRIAL_WON ? ", but is left out: %s" : ": %s", trial->reason);
    if (trial->outcome == TRIAL_LOST && trial->timing.nr_pairs)
        text_format(text, " (%.0f%% to %.0f%% of the time, by %zu pairs)", 100 * trial->timing.least,
                    100 * trial->timing.most, trial->timing.nr_pairs);
}

void add_not_offered(Text *text, const Tuning *tuning)
{
    EACH (name, tuning->not_offered)
        text_format(text, "%s%s", name == tuning->not_offered.items ? "The properties offer no trial for " : ", ",
                    *name);
    if (tuning->not_offered.count)
        text_add(text, "; \"aslcheck run\" gives their advice.");
    else if (!tuning->leads.count)
        text_add(text, "No finding is large enough for a trial.");
}

void add_settings(Text *text, StringList environment)
{
    text_add(text, "export");
    EACH (setting, environment) {
        const char *value = strchr(*setting, '=') + 1;
        const bool is_plain = !strpbrk(value, "\"#$&'()*;<>?[\\]`{|}~!\t\n");
        text_format(text, " %.*s%s", (int)(value - *setting), *setting, is_plain ? "" : "'");
        for (; *value; value++)
            text_format(text, *value == '\'' ? "'\\%c'" : "%c", *value);
        text_add(text, is_plain ? "" : "'");
    }
}
