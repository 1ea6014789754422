#include "engine/report/wording.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/eval/describe.h"

enum { LONGEST_COMMAND = 40, MOST_CAUSES = 6 };

/* A smaller cause would be shown as 0.0%. */
static const double LEAST_CAUSE = 0.0005;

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

Place place_of_caller(Places *places, const Caller *caller)
{
    const Place place = place_of(places, caller->call);
    return (Place){place.file, place.line, caller->function, NULL};
}

static void add_function(Text *text, const char *function, Place place)
{
    text_format(text, "%s ", function);
    if (place.file && place.line)
        text_format(text, "(%s:%d) ", path_basename(place.file), place.line);
}

void add_callers(Text *text, Places *places, CallerList callers, size_t most)
{
    for (size_t i = 0; i < callers.count && i < most; i++) {
        const Caller *caller = &callers.items[i];
        text_add(text, i ? ", " : "");
        add_function(text, caller->function, place_of_caller(places, caller));
        text_add_seconds(text, caller->seconds);
        if (caller->through.count) {
            text_add(text, " [through ");
            add_callers(text, places, caller->through, most);
            text_add(text, "]");
        }
    }
}

void add_hotspots(Text *text, Places *places, const Finding *finding, size_t most)
{
    for (size_t i = 0; i < finding->hotspots.count && i < most; i++) {
        const Hotspot *hotspot = &finding->hotspots.items[i];
        text_add(text, i ? ", " : "");
        add_function(text, hotspot->function, place_of(places, hotspot->code));
        if (hotspot->caller.function) {
            text_add(text, "from ");
            add_function(text, hotspot->caller.function, place_of_caller(places, &hotspot->caller));
        }
        text_add_seconds(text, hotspot->seconds);
    }
}

/* The refinement that describes most of the loss, or the largest of the gathered parts. */
static bool speaks_for(const Finding *part, const Finding *whole)
{
    return whole->parts.count ? part == whole->parts.items[0] : part->severity >= 0.5 * whole->severity;
}

const Finding *adviser(const Finding *finding)
{
    EACH (refinement, finding->refinements)
        if (speaks_for(*refinement, finding) && adviser(*refinement)->advice)
            return adviser(*refinement);
    return finding;
}

const char *advice_lead(const Finding *finding)
{
    return finding->parts.count ? "Try, on the largest: " : "Try: ";
}

Value shown_location(const Store *store, const Finding *finding)
{
    const Finding *part = located_part(store, finding);
    const bool has_own = is_defined(finding->location) &&
                         !values_equal(finding->location, get(store, finding->experiment, ATTR_program));
    return has_own || finding->parts.count || !speaks_for(part, finding) ? pointed_at(finding) : pointed_at(part);
}

FindingList in_reading_order(const Ranking *ranking)
{
    const size_t count = ranking->findings.count;
    const FindingList ordered = {allocate_zeroed(count + 1, sizeof(Finding *)), count, count};
    EACH (finding, ranking->findings)
        ordered.items[(*finding)->rank - 1] = *finding;
    return ordered;
}

bool is_notable(const Ranking *ranking, const Finding *finding)
{
    return finding->severity >= ranking->notable_severity && !finding->is_aside;
}

const Finding *located_part(const Store *store, const Finding *finding)
{
    if (is_defined(get(store, pointed_at(finding), ATTR_file)) || !finding->refinements.count)
        return finding;
    const Finding *part = located_part(store, finding->refinements.items[0]);
    return is_defined(get(store, pointed_at(part), ATTR_file)) ? part : finding;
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
    const double won = comparison->times.before - comparison->times.now;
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
        text_add(text, finding->parts.count ? " The largest is here: " : " ");
        add_evidence(text, store, located_part(store, finding));
    }
    if (finding->hotspots.count) {
        text_add(text, " The code behind it: ");
        add_hotspots(text, report->places, finding, 2);
        text_add(text, ".");
    }
    if (finding->callers.count) {
        text_add(text, " Its callers: ");
        add_callers(text, report->places, finding->callers, 2);
        text_add(text, ".");
    }
    if (adviser(finding)->advice)
        text_format(text, " %s%s", advice_lead(finding), adviser(finding)->advice);
    if (adviser(finding)->caution)
        text_format(text, " Caution: %s", adviser(finding)->caution);
}

void add_note(Text *text, const Store *store, const Finding *note)
{
    add_evidence(text, store, note);
    if (note->advice)
        text_format(text, " %s", note->advice);
    if (note->caution)
        text_format(text, " Caution: %s", note->caution);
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
        if (*store_parameters(store, experiment)) {
            text_add(out, " (");
            text_add_printable(out, store_parameters(store, experiment));
            text_add_char(out, ')');
        }
        text_add(out, ": ");
        arena_free(&arena);
    }
    text_add_seconds(out, number_or(get(store, experiment, ATTR_wall_time), 0));
    const double threads = number_or(get(store, experiment, ATTR_nr_threads), 1),
                 processes = number_or(get(store, experiment, ATTR_nr_processes), 1);
    text_format(out, " %s %.0f thread%s", is_true(get(store, experiment, ATTR_is_modelled)) ? "predicted for" : "on",
                threads, threads == 1 ? "" : "s");
    if (processes > 1)
        text_format(out, " in %.0f processes", processes);
}

/* Only the shipped properties promise to rank each second once. */
static bool are_disjoint(const Ranking *ranking)
{
    EACH (cause, ranking->causes)
        if (!cause->property->file->is_shipped)
            return false;
    return true;
}

CauseTotal total_loss(const Ranking *ranking)
{
    if (!are_disjoint(ranking))
        return ranking->causes.items[0];
    CauseTotal total = {0};
    EACH (cause, ranking->causes) {
        total.gain += cause->gain;
        total.severity += cause->severity;
    }
    /* The medians of unlike repeats may add up to more than any one lost. */
    return total.severity > 1 ? (CauseTotal){NULL, 1, total.gain / total.severity} : total;
}

void add_headline(Text *text, const Ranking *ranking)
{
    const Selection *selection = ranking->selection;
    write_run_summary(text, ranking->store, selection->typical);
    if (selection->experiments.count > 1)
        text_format(text, " (medians of %zu repeats)", selection->experiments.count);
    if (is_defined(selection->basis))
        text_format(text, ". Within %s", get(ranking->store, selection->basis, ATTR_name).string);
    const CauseTotal lost = total_loss(ranking);
    if (lost.severity < LEAST_CAUSE)
        return;
    text_add(text, lost.property ? ", the largest cause: " : ", ");
    add_gain(text, lost.gain, lost.severity);
    text_add(text, " lost");
}

void add_real_loss(Text *text, const Ranking *ranking)
{
    const RealLoss real = ranking->real_loss;
    const double share = real.lost / number_or(get(ranking->store, ranking->selection->typical, ATTR_wall_time), 1);
    if (!real.nr_threads)
        return;
    text_format(text, real.nr_threads == 1 ? "Against one thread " : "Against %d threads ", real.nr_threads);
    if (share < LEAST_CAUSE) {
        text_add(text, "nothing is lost.");
        return;
    }
    text_add(text, "the real loss is ");
    add_gain(text, real.lost, share);
    text_add(text, ", and the findings explain ");
    text_add_percent(text, real.explained / real.lost);
    text_add(text, " of that.");
    if (real.placed.gain < 0.05 * real.lost)
        return;
    text_format(text, " %s places another ", real.placed.property->name.text);
    text_add_percent(text, real.placed.gain / real.lost);
    text_add(text, ", without a cause.");
}

void add_causes(Text *text, const Ranking *ranking)
{
    size_t listed = 0, nr_others = 0;
    EACH (cause, ranking->causes) {
        if (cause->severity < LEAST_CAUSE)
            break;
        if (listed == MOST_CAUSES) {
            nr_others++;
            continue;
        }
        text_format(text, "%s%s ", listed++ ? ", " : "", cause->property->name.text);
        add_gain(text, cause->gain, cause->severity);
    }
    if (nr_others)
        text_format(text, ", and %zu smaller", nr_others);
}

void add_lack_of_findings(Text *text, const Ranking *ranking)
{
    if (ranking->findings.count)
        return;
    if (ranking->nr_evaluated == 0 && ranking->nr_evaluated_notes && !ranking->skipped.count && !ranking->has_errors)
        text_add(text, ranking->notes.count ? "Only notes were asked for, so nothing is ranked."
                                            : "Only notes were asked for, and none holds.");
    else if (ranking->nr_evaluated == 0 || ranking->has_errors)
        text_add(text, ranking->has_errors ? "No finding, but a property failed." : "No property could be evaluated.");
    else if (!selection_is_complete(ranking->selection, ranking->store))
        text_add(text, "No finding in what was recorded.");
    else
        text_format(text,
                    ranking->is_narrowed ? "None of the chosen properties costs %g%% or more."
                    : total_loss(ranking).severity >= fmax(ranking->threshold, ranking->notable_severity)
                        ? "No single finding costs %g%% or more; --threshold shows smaller ones."
                        : "No bottleneck found that costs %g%% or more.",
                    100 * ranking->threshold);
}

/* A reason ends with the option that mends it, in brackets. */
static const char *option_of(const Skipped *skipped)
{
    const char *bracket = strstr(skipped->reason, "(--");
    return bracket ? bracket + 1 : NULL;
}

/* How much of the loss a skipped property could have explained further. */
static double promise_of(const Ranking *ranking, const Skipped *skipped)
{
    double severity = 0;
    EACH (parent, skipped->property->parents)
        EACH (cause, ranking->causes)
            severity += cause->property == *parent ? cause->severity : 0;
    return severity >= ranking->notable_severity ? severity : 0;
}

static bool is_first_with_option(const Ranking *ranking, const Skipped *skipped)
{
    const Skipped *first = ranking->skipped.items;
    while (first->reason != skipped->reason)
        first++;
    return first == skipped && option_of(skipped);
}

/* One property stands for each option that was not used. */
void add_skipped(Text *text, const Ranking *ranking)
{
    enum { LONGEST_NAMES = 30 };
    const Skipped *next = ranking->skipped.items;
    EACH (skipped, ranking->skipped)
        if (option_of(skipped) && (!option_of(next) || promise_of(ranking, skipped) > promise_of(ranking, next)))
            next = skipped;
    const size_t start = text->length;
    size_t nr_named = 1;
    text_add(text, next->property->name.text);
    EACH (skipped, ranking->skipped) {
        if (skipped->reason != next->reason && is_first_with_option(ranking, skipped) &&
            text->length - start < LONGEST_NAMES) {
            text_format(text, ", %s", skipped->property->name.text);
            nr_named++;
        }
    }
    const char *option = option_of(next);
    if (nr_named < ranking->skipped.count)
        text_format(text, " and %zu more (--all).", ranking->skipped.count - nr_named);
    else if (!option)
        text_format(text, ": %s.", next->reason);
    else
        text_add(text, ".");
    if (option)
        text_format(text, " Try %.*s.", (int)strcspn(option, ")"), option);
}
