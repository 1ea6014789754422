/* The XML report's content, as JSON. What does not apply is left out. */
#include "engine/report/formats/json.h"

#include <math.h>

#include "engine/eval/describe.h"
#include "engine/report/review_wording.h"

static void set_text(json_t *object, const char *key, const char *string)
{
    if (string)
        json_object_set_new(object, key, json_text(string));
}

static void set_figure(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_figure(number));
}

static json_t *json_of_sentences(StringList sentences)
{
    json_t *array = json_array();
    EACH (sentence, sentences)
        json_array_append_new(array, json_text(*sentence));
    return array;
}

static void set_place(json_t *object, Place place)
{
    set_text(object, "file", place.file);
    if (place.line)
        json_object_set_new(object, "line", json_integer(place.line));
    set_text(object, "function", place.function);
    set_text(object, "module", place.file ? NULL : place.module);
}

static json_t *json_of_callers(Places *places, CallerList callers)
{
    json_t *array = json_array();
    EACH (caller, callers) {
        json_t *object = json_object();
        set_place(object, place_of_caller(places, caller));
        set_figure(object, "seconds", caller->seconds);
        if (caller->through.count)
            json_object_set_new(object, "callers", json_of_callers(places, caller->through));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *json_of_hotspots(Places *places, HotspotList hotspots)
{
    json_t *array = json_array();
    EACH (hotspot, hotspots) {
        json_t *object = json_object();
        set_place(object, place_of(places, hotspot->code));
        set_figure(object, "seconds", hotspot->seconds);
        if (hotspot->caller.function)
            json_object_set_new(object, "callers", json_of_callers(places, (CallerList){&hotspot->caller, 1, 1}));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *json_of_identity(Places *places, const Finding *finding)
{
    json_t *object = json_pack("{ss ss}", "id", finding->id, "property", finding->property->name.text);
    set_figure(object, "severity", finding->severity);
    set_figure(object, "gain_seconds", finding->gain);
    const Value region = shown_location(places->store, finding);
    if (!is_defined(region))
        return object;
    json_t *location = json_object();
    set_text(location, "region",
             string_or(get(places->store, store_is(places->store, region, CLASS_Region) ? region : finding->location,
                           ATTR_name),
                       NULL));
    set_place(location, place_of(places, region));
    json_object_set_new(object, "location", location);
    return object;
}

static void add_review(json_t *object, const Report *report, const Finding *finding)
{
    const Difference *difference = difference_of(report->comparison, finding);
    const Waiver *waiver = covering_waiver(report, finding);
    if (report->ranking->selection->experiments.count > 1 && !finding->property->parents.count) {
        set_figure(object, "least_gain_seconds", finding->least_gain);
        set_figure(object, "most_gain_seconds", finding->most_gain);
    }
    set_text(object, "change", difference ? change_names[difference->change] : NULL);
    if (difference && difference->before) {
        set_figure(object, "baseline_severity", difference->before->severity);
        set_figure(object, "baseline_gain_seconds", difference->before->gain);
    }
    set_text(object, "waived", waiver ? waiver->reason : NULL);
}

static json_t *json_of_findings(const Report *report, FindingList findings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = findings.items[i];
        json_t *object = json_of_identity(report->places, finding), *arguments = json_object();
        json_object_set_new(object, "rank", json_integer((json_int_t)i + 1));
        set_figure(object, "confidence", round(finding->confidence * 1000) / 1000);
        if (finding->parts.count)
            json_object_set_new(object, "places", json_integer((json_int_t)finding->nr_places));
        if (finding->is_aside)
            json_object_set_new(object, "aside", json_true());
        add_review(object, report, finding);
        for (size_t j = 0; !finding->parts.count && j < finding->property->parameters.count; j++) {
            Text value = {0};
            describe_value(&value, report->ranking->store, finding->arguments[j], FORMAT_EXACT);
            json_object_set_new(arguments, finding->property->parameters.items[j]->name.text, json_take_text(&value));
        }
        json_object_set_new(object, "arguments", arguments);
        set_text(object, "message", finding->message);
        set_text(object, "advice", finding->advice);
        set_text(object, "caution", finding->caution);
        if (finding->callers.count)
            json_object_set_new(object, "callers", json_of_callers(report->places, finding->callers));
        json_object_set_new(object, "hotspots", json_of_hotspots(report->places, finding->hotspots));
        json_object_set_new(object, "findings", json_of_findings(report, finding->refinements));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *json_of_cause(const CauseTotal *cause)
{
    return json_pack("{ss so so}", "property", cause->property->name.text, "severity", json_figure(cause->severity),
                     "gain_seconds", json_figure(cause->gain));
}

static json_t *json_of_causes(CauseList causes)
{
    json_t *array = json_array();
    EACH (cause, causes)
        json_array_append_new(array, json_of_cause(cause));
    return array;
}

static json_t *json_of_forecast(Places *places, const Forecast *forecast)
{
    json_t *widths = json_array();
    EACH (point, forecast->points) {
        json_t *limit = point->limit.property ? json_of_cause(&point->limit) : NULL;
        if (limit)
            set_place(limit, place_of(places, point->limit_place));
        json_array_append_new(widths, json_pack("{si sb so so so* so}", "threads", point->nr_threads, "modelled",
                                                point->is_modelled, "wall_seconds", json_figure(point->seconds),
                                                "speed_up", json_figure(point->speed_up), "limit", limit, "causes",
                                                json_of_causes(point->causes)));
    }
    return json_pack("{si so}", "paying_threads", forecast->paying_threads, "widths", widths);
}

static json_t *json_of_experiment(const Ranking *ranking)
{
    const Store *store = ranking->store;
    const Selection *selection = ranking->selection;
    json_t *gaps = json_array();
    EACH (repeat, selection->experiments)
        for (size_t i = 0; i < set_count(get(store, *repeat, ATTR_gaps)); i++)
            json_array_append_new(gaps, json_text(set_item(get(store, *repeat, ATTR_gaps), i).string));
    json_t *object = json_pack("{so sI sI sb sI so}", "wall_seconds",
                               json_figure(number_or(get(store, selection->typical, ATTR_wall_time), 0)), "processes",
                               (json_int_t)get(store, selection->typical, ATTR_nr_processes).integer, "threads",
                               (json_int_t)get(store, selection->typical, ATTR_nr_threads).integer, "complete",
                               selection_is_complete(selection, store), "repeats",
                               (json_int_t)selection->experiments.count, "gaps", gaps);
    set_text(object, "command", string_or(get(store, selection->typical, ATTR_command), NULL));
    set_text(object, "basis", string_or(get(store, selection->basis, ATTR_name), NULL));
    set_figure(object, "lost_seconds", total_loss(ranking).gain);
    if (ranking->real_loss.nr_threads) {
        set_figure(object, "real_loss_seconds", ranking->real_loss.lost);
        set_figure(object, "explained_seconds", ranking->real_loss.explained);
    }
    if (is_true(get(store, selection->typical, ATTR_is_modelled)))
        json_object_set_new(object, "modelled", json_true());
    json_object_set_new(object, "causes", json_of_causes(ranking->causes));
    return object;
}

static json_t *json_of_changes(const Report *report, TimeChangeList changes)
{
    json_t *array = json_array();
    EACH (change, changes) {
        json_t *location = json_object();
        set_place(location, place_of_change(report, change));
        json_array_append_new(array, json_pack("{so so so so so*}", "name", json_text(change->name), "added_seconds",
                                               json_figure(change->now - change->before), "baseline_seconds",
                                               json_figure(change->before), "location", location, "no_longer_parallel",
                                               change->serial_line ? json_true() : NULL));
    }
    return array;
}

static json_t *json_of_verdict(const Report *report, const Judgement *times, TimeChangeList regions)
{
    json_t *object = json_pack("{so so so ss so so}", "wall_seconds", json_figure(times->wall_before),
                               "compared_seconds", json_figure(times->before), "won_seconds",
                               json_figure(times->before - times->now), "verdict", verdict_names[times->verdict],
                               "summary", json_text(times->summary), "regions", json_of_changes(report, regions));
    if (times->nr_pairs)
        json_object_set_new(object, "pairs", json_integer((json_int_t)times->nr_pairs));
    if (times->repeats_wanted)
        json_object_set_new(object, "repeats_wanted", json_integer((json_int_t)times->repeats_wanted));
    return object;
}

static json_t *json_of_comparison(const Report *report)
{
    const Comparison *comparison = report->comparison;
    json_t *fixed = json_array(), *object = json_of_verdict(report, &comparison->times, comparison->regions);
    EACH (difference, comparison->differences)
        if (difference->change == CHANGE_FIXED)
            json_array_append_new(fixed, json_of_identity(report->baseline_places, difference->before));
    json_object_update_new(object, json_pack("{so so so}", "functions", json_of_changes(report, comparison->functions),
                                             "mismatches", json_of_sentences(comparison->mismatches), "fixed", fixed));
    return object;
}

static json_t *json_of_others(const Report *report)
{
    json_t *array = json_array();
    EACH (other, report->others) {
        json_t *object = json_of_verdict(report, &other->times, other->regions);
        set_text(object, "name", other->name);
        json_array_append_new(array, object);
    }
    return array;
}

json_t *report_as_json(const Report *report)
{
    const Ranking *ranking = report->ranking;
    json_t *notes = json_array(), *skipped = json_array();
    EACH (note, ranking->notes) {
        json_t *object = json_pack("{ss}", "property", (*note)->property->name.text);
        set_text(object, "message", (*note)->message);
        set_text(object, "advice", (*note)->advice);
        set_text(object, "caution", (*note)->caution);
        json_array_append_new(notes, object);
    }
    EACH (entry, ranking->skipped)
        json_array_append_new(
            skipped, json_pack("{ss so}", "property", entry->property->name.text, "reason", json_text(entry->reason)));
    json_t *json =
        json_pack("{si so so so so}", "version", REPORT_FORMAT_VERSION, "experiment", json_of_experiment(ranking),
                  "findings", json_of_findings(report, ranking->findings), "notes", notes, "skipped", skipped);
    if (ranking->forecast.points.count)
        json_object_set_new(json, "prediction", json_of_forecast(report->places, &ranking->forecast));
    if (report->comparison)
        json_object_set_new(json, "baseline", json_of_comparison(report));
    if (report->others.count)
        json_object_set_new(json, "other_baselines", json_of_others(report));
    if (report->unpartnered.count)
        json_object_set_new(json, "not_compared", json_of_sentences(report->unpartnered));
    if (report->gate.outcome != GATE_NONE)
        json_object_set_new(json, "gate",
                            json_pack("{sb ss so}", "inconclusive", report->gate.is_inconclusive, "outcome",
                                      gate_outcome_names[report->gate.outcome], "reasons",
                                      json_of_sentences(report->gate.reasons)));
    return json;
}

void write_json_report(Text *out, const Report *report)
{
    text_add_json(out, report_as_json(report));
}
