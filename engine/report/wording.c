#include "engine/report/wording.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/eval/describe.h"

enum { LONGEST_COMMAND = 40 };

void add_gain(Text *text, double gain, double severity)
{
    text_add_seconds(text, gain);
    text_add(text, " (");
    text_add_percent(text, severity);
    text_add(text, ")");
}

void add_evidence(Text *text, const Store *store, const Finding *finding)
{
    if (finding->message)
        text_add(text, finding->message);
    else
        describe_binding(text, store, finding->property, finding->arguments);
}

void add_hotspots(Text *text, Places *places, const Finding *finding, size_t most)
{
    for (size_t i = 0; i < finding->hotspots.count && i < most; i++) {
        const Hotspot *hotspot = &finding->hotspots.items[i];
        const Place place = place_of(places, hotspot->code);
        text_format(text, "%s%s ", i ? ", " : "", hotspot->function);
        if (place.file && place.line)
            text_format(text, "(%s:%d) ", path_basename(place.file), place.line);
        text_add_seconds(text, hotspot->seconds);
    }
}

const char *best_advice(const Finding *finding)
{
    EACH (refinement, finding->refinements)
        if ((*refinement)->severity >= 0.5 * finding->severity && best_advice(*refinement))
            return best_advice(*refinement);
    return finding->advice;
}

const Finding *located_part(const Store *store, const Finding *finding)
{
    if (is_defined(get(store, finding->location, ATTR_file)) || !finding->refinements.count)
        return finding;
    const Finding *part = located_part(store, finding->refinements.items[0]);
    return is_defined(get(store, part->location, ATTR_file)) ? part : finding;
}

void add_change(Text *text, const Difference *difference)
{
    text_add(text, change_names[difference->change]);
    if (difference->before && difference->change != CHANGE_NEW) {
        text_add(text, ", was ");
        add_gain(text, difference->before->gain, difference->before->severity);
    }
}

void add_outcome_of_fix(Text *text, const Comparison *comparison, const Finding *fixed)
{
    const double won = comparison->wall_before - comparison->wall_now;
    text_add(text, "predicted ");
    add_gain(text, fixed->gain, fixed->severity);
    text_add(text, won >= 0 ? "; the whole run won " : "; the whole run lost ");
    text_add_seconds(text, fabs(won));
    text_add(text, ".");
}

void add_whole_finding(Text *text, const Report *report, const Finding *finding)
{
    const Store *store = report->ranking->store;
    const Difference *difference = difference_of(report->comparison, finding);
    text_add(text, "A fix could win ");
    add_gain(text, finding->gain, finding->severity);
    if (difference) {
        text_add(text, "; ");
        add_change(text, difference);
    }
    text_add(text, ". ");
    add_evidence(text, store, finding);
    if (located_part(store, finding) != finding) {
        text_add(text, " ");
        add_evidence(text, store, located_part(store, finding));
    }
    if (finding->hotspots.count) {
        text_add(text, " The code behind it: ");
        add_hotspots(text, report->places, finding, 2);
        text_add(text, ".");
    }
    if (best_advice(finding))
        text_format(text, " Try: %s", best_advice(finding));
}

const Waiver *covering_waiver(const Report *report, const Finding *finding)
{
    const Waiver *waiver = waiver_for(report->waivers, report->ranking->store, finding);
    return waiver && finding->severity <= waiver->ceiling ? waiver : NULL;
}

void write_run_summary(Text *out, const Store *store, Value experiment)
{
    const char *command = string_or(get(store, experiment, ATTR_command), NULL);
    if (command) {
        Arena arena = {0};
        const Source *source = source_from_bytes(&arena, "", command, strlen(command));
        /* A launcher's options come first, and the program last. */
        const char *last_words =
            source->length > LONGEST_COMMAND ? strchr(source->text + source->length - LONGEST_COMMAND / 2, ' ') : NULL;
        const uint32_t end = last_words ? (uint32_t)(last_words - source->text) : source->length;
        text_add_span(out, (Span){source, 0, end}, last_words ? LONGEST_COMMAND / 2 : LONGEST_COMMAND);
        if (last_words) {
            text_add_char(out, ' ');
            text_add_span(out, (Span){source, end + 1, source->length}, LONGEST_COMMAND);
        }
        text_add(out, ": ");
        arena_free(&arena);
    }
    text_add_seconds(out, number_or(get(store, experiment, ATTR_wall_time), 0));
    const double threads = number_or(get(store, experiment, ATTR_nr_threads), 1),
                 processes = number_or(get(store, experiment, ATTR_nr_processes), 1);
    text_format(out, " on %.0f thread%s", threads, threads == 1 ? "" : "s");
    if (processes > 1)
        text_format(out, " in %.0f processes", processes);
}

/* Only the shipped properties promise to rank each second once, so only their gains are added. */
void add_headline(Text *text, const Ranking *ranking)
{
    const Selection *selection = ranking->selection;
    write_run_summary(text, ranking->store, selection->typical);
    if (selection->experiments.count > 1)
        text_format(text, " (medians of %zu repeats)", selection->experiments.count);
    if (is_defined(selection->basis))
        text_format(text, ". Within %s", get(ranking->store, selection->basis, ATTR_name).string);
    double gain = 0, severity = 0;
    bool are_disjoint = true;
    EACH (finding, ranking->findings) {
        gain += (*finding)->gain;
        severity += (*finding)->severity;
        are_disjoint &= (*finding)->property->file->is_shipped;
    }
    if (severity > 1) { /* the medians of unlike repeats may add up to more than any one lost */
        gain /= severity;
        severity = 1;
    }
    if (ranking->findings.count) {
        text_add(text, are_disjoint ? ", " : ", the top finding: ");
        add_gain(text, are_disjoint ? gain : ranking->findings.items[0]->gain,
                 are_disjoint ? severity : ranking->findings.items[0]->severity);
        text_add(text, " lost");
    } else if (ranking->nr_evaluated == 0 || ranking->has_errors) {
        text_add(text,
                 ranking->has_errors ? ". No finding, but a property failed." : ". No property could be evaluated.");
    } else if (!selection_is_complete(selection, ranking->store)) {
        text_add(text, ". No finding in what was recorded.");
    } else {
        text_format(text,
                    ranking->is_narrowed ? ". None of the chosen properties costs %g%% or more."
                                         : ". No bottleneck found that costs %g%% or more.",
                    100 * ranking->threshold);
    }
}
