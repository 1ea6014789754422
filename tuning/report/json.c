#include "base/json.h"

#include <string.h>

#include "tuning/report/tuning_report.h"

static json_t *json_of_strings(StringList strings)
{
    json_t *array = json_array();
    EACH (string, strings)
        json_array_append_new(array, json_text(*string));
    return array;
}

static json_t *json_of_environment(StringList environment)
{
    json_t *object = json_object();
    EACH (setting, environment)
        json_object_setn_new(object, *setting, strcspn(*setting, "="), json_text(strchr(*setting, '=') + 1));
    return object;
}

static json_t *json_of_gain(TimeRatio timing)
{
    if (!timing.nr_pairs)
        return json_null();
    return json_pack("{so so so sI}", "seconds", json_figure(timing.before * (1 - timing.ratio)), "least_seconds",
                     json_figure(timing.before * (1 - timing.most)), "most_seconds",
                     json_figure(timing.before * (1 - timing.least)), "pairs", (json_int_t)timing.nr_pairs);
}

static json_t *json_of_trial(const Trial *trial, size_t finding)
{
    return json_pack("{sI so ss sb so so so so}", "finding", (json_int_t)finding, "change", json_text(trial->words),
                     "outcome", outcome_names[trial->outcome], "kept", trial->is_kept, "reason",
                     json_text(trial->reason), "first_look_seconds",
                     trial->seconds ? json_figure(trial->seconds) : json_null(), "won", json_of_gain(trial->timing),
                     "cautions", json_of_strings(trial->alteration.cautions));
}

static json_t *json_of_lead(const Lead *lead)
{
    const bool has_won = lead->best && lead->best->outcome == TRIAL_WON;
    return json_pack("{ss so so sI so so}", "property", lead->property, "file", json_text(lead->file), "line",
                     lead->file ? json_integer(lead->line) : json_null(), "places", (json_int_t)lead->nr_places,
                     "promised_seconds", json_figure(lead->promised), "won",
                     has_won ? json_of_gain(lead->best->timing) : json_null());
}

/* Markdown is valid UTF-8 already, and needs its line ends. */
static json_t *json_take_markdown(Text *text)
{
    json_t *string = json_string(text_string(text));
    text_free(text);
    return string;
}

/* What GitHub's API takes to create a review. */
static json_t *json_of_review(const TuningReport *report)
{
    json_t *comments = json_array();
    Text body = {0};
    EACH (change, report->changes) {
        write_suggestion(&body, change);
        json_t *comment = json_pack("{so si so}", "path", json_text(change->file->path), "line", change->last_line,
                                    "body", json_take_markdown(&body));
        if (change->line < change->last_line)
            json_object_set_new(comment, "start_line", json_integer(change->line));
        json_array_append_new(comments, comment);
    }
    write_tuning_markdown(&body, &(TuningReport){.tuning = report->tuning});
    return json_pack("{ss so so}", "event", "COMMENT", "body", json_take_markdown(&body), "comments", comments);
}

void write_tuning_json(Text *out, const TuningReport *report)
{
    const Tuning *tuning = report->tuning;
    json_t *findings = json_array(), *trials = json_array();
    EACH (lead, tuning->leads) {
        EACH (trial, lead->trials)
            json_array_append_new(trials, json_of_trial(trial, json_array_size(findings)));
        json_array_append_new(findings, json_of_lead(lead));
    }
    const TimeRatio timing = tuning->timing;
    text_add_json(out, json_pack("{si so so so so so so sb so so sI so so so so}", "version", 1, "command",
                                 json_text(tuning->command), "before_seconds", json_figure(timing.before),
                                 "after_seconds", json_figure(timing.before * timing.ratio), "won",
                                 json_of_gain(timing), "environment", json_of_environment(tuning->result.environment),
                                 "cautions", json_of_strings(tuning->result.cautions), "verified", tuning->is_verified,
                                 "verification", json_text(tuning->verification), "gaps", json_of_strings(tuning->gaps),
                                 "runs", (json_int_t)tuning->nr_runs, "findings", findings, "trials", trials,
                                 "findings_without_trials", json_of_strings(tuning->not_offered), "review",
                                 json_of_review(report)));
}
