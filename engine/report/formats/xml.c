/* The XML report, which schemas/report.xsd describes. */
#include <math.h>

#include "base/xml_writer.h"
#include "engine/eval/describe.h"
#include "engine/report/review_wording.h"
#include "engine/report/wording.h"

static void write_words(XmlWriter *xml, const char *element, const char *words)
{
    if (!words)
        return;
    xml_open(xml, element);
    xml_text(xml, words);
    xml_close(xml);
}

static void write_location(XmlWriter *xml, Place place)
{
    xml_open(xml, "location");
    xml_attribute(xml, "file", place.file);
    if (place.line)
        xml_number(xml, "line", place.line);
    xml_attribute(xml, "function", place.function);
    xml_attribute(xml, "module", place.file ? NULL : place.module);
    xml_close(xml);
}

static void open_code(XmlWriter *xml, const char *element, const char *function, double seconds, Place place)
{
    xml_open(xml, element);
    xml_attribute(xml, "function", function);
    xml_number(xml, "seconds", seconds);
    xml_attribute(xml, "file", place.file);
    if (place.line)
        xml_number(xml, "line", place.line);
    xml_attribute(xml, "module", place.file ? NULL : place.module);
}

static void write_caller(XmlWriter *xml, Places *places, const Caller *caller)
{
    open_code(xml, "caller", caller->function, caller->seconds, place_of_caller(places, caller));
    EACH (outer, caller->through)
        write_caller(xml, places, outer);
    xml_close(xml);
}

static void write_review_attributes(XmlWriter *xml, const Report *report, const Finding *finding)
{
    const Difference *difference = difference_of(report->comparison, finding);
    const Waiver *waiver = covering_waiver(report, finding);
    if (report->ranking->selection->experiments.count > 1 && !finding->property->parents.count) {
        xml_number(xml, "least_gain_seconds", finding->least_gain);
        xml_number(xml, "most_gain_seconds", finding->most_gain);
    }
    xml_attribute(xml, "change", difference ? change_names[difference->change] : NULL);
    if (difference && difference->before) {
        xml_number(xml, "baseline_severity", difference->before->severity);
        xml_number(xml, "baseline_gain_seconds", difference->before->gain);
    }
    xml_attribute(xml, "waived", waiver ? waiver->reason : NULL);
}

static void write_findings(XmlWriter *xml, FindingList findings, const Report *report)
{
    Places *places = report->places;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = findings.items[i];
        xml_open(xml, "finding");
        xml_number(xml, "rank", (double)i + 1);
        xml_attribute(xml, "id", finding->id);
        xml_attribute(xml, "property", finding->property->name.text);
        xml_number(xml, "severity", finding->severity);
        xml_number(xml, "confidence", round(finding->confidence * 1000) / 1000);
        xml_number(xml, "gain_seconds", finding->gain);
        if (finding->parts.count)
            xml_number(xml, "places", (double)finding->nr_places);
        xml_attribute(xml, "aside", finding->is_aside ? "true" : NULL);
        write_review_attributes(xml, report, finding);
        if (is_defined(shown_location(places->store, finding)))
            write_location(xml, place_of(places, shown_location(places->store, finding)));
        for (size_t j = 0; !finding->parts.count && j < finding->property->parameters.count; j++) {
            Text value = {0};
            describe_value(&value, places->store, finding->arguments[j], FORMAT_EXACT);
            xml_open(xml, "argument");
            xml_attribute(xml, "name", finding->property->parameters.items[j]->name.text);
            xml_attribute(xml, "value", text_string(&value));
            xml_close(xml);
            text_free(&value);
        }
        write_words(xml, "message", finding->message);
        write_words(xml, "advice", finding->advice);
        write_words(xml, "caution", finding->caution);
        EACH (caller, finding->callers)
            write_caller(xml, places, caller);
        EACH (hotspot, finding->hotspots) {
            open_code(xml, "hotspot", hotspot->function, hotspot->seconds, place_of(places, hotspot->code));
            if (hotspot->caller.function)
                write_caller(xml, places, &hotspot->caller);
            xml_close(xml);
        }
        write_findings(xml, finding->refinements, report);
        xml_close(xml);
    }
}

static void open_cause(XmlWriter *xml, const char *element, const CauseTotal *cause)
{
    xml_open(xml, element);
    xml_attribute(xml, "property", cause->property->name.text);
    xml_number(xml, "severity", cause->severity);
    xml_number(xml, "gain_seconds", cause->gain);
}

static void write_causes(XmlWriter *xml, CauseList causes)
{
    EACH (cause, causes) {
        open_cause(xml, "cause", cause);
        xml_close(xml);
    }
}

static void write_forecast(XmlWriter *xml, Places *places, const Forecast *forecast)
{
    xml_open(xml, "prediction");
    xml_number(xml, "paying_threads", forecast->paying_threads);
    EACH (point, forecast->points) {
        xml_open(xml, "width");
        xml_number(xml, "threads", point->nr_threads);
        xml_attribute(xml, "modelled", point->is_modelled ? "true" : "false");
        xml_number(xml, "wall_seconds", point->seconds);
        xml_number(xml, "speed_up", point->speed_up);
        if (point->limit.property) {
            open_cause(xml, "limit", &point->limit);
            write_location(xml, place_of(places, point->limit_place));
            xml_close(xml);
        }
        write_causes(xml, point->causes);
        xml_close(xml);
    }
    xml_close(xml);
}

static void write_experiment(XmlWriter *xml, const Ranking *ranking)
{
    const Store *store = ranking->store;
    const Value experiment = ranking->selection->typical;
    xml_open(xml, "experiment");
    xml_number(xml, "wall_seconds", number_or(get(store, experiment, ATTR_wall_time), 0));
    xml_number(xml, "processes", number_or(get(store, experiment, ATTR_nr_processes), 1));
    xml_number(xml, "threads", number_or(get(store, experiment, ATTR_nr_threads), 1));
    xml_attribute(xml, "complete", selection_is_complete(ranking->selection, store) ? "true" : "false");
    xml_number(xml, "repeats", (double)ranking->selection->experiments.count);
    xml_attribute(xml, "command", string_or(get(store, experiment, ATTR_command), NULL));
    xml_attribute(xml, "basis", string_or(get(store, ranking->selection->basis, ATTR_name), NULL));
    xml_attribute(xml, "modelled", is_true(get(store, experiment, ATTR_is_modelled)) ? "true" : NULL);
    xml_number(xml, "lost_seconds", total_loss(ranking).gain);
    if (ranking->real_loss.nr_threads) {
        xml_number(xml, "real_loss_seconds", ranking->real_loss.lost);
        xml_number(xml, "explained_seconds", ranking->real_loss.explained);
    }
    EACH (repeat, ranking->selection->experiments)
        for (size_t i = 0; i < set_count(get(store, *repeat, ATTR_gaps)); i++)
            write_words(xml, "gap", set_item(get(store, *repeat, ATTR_gaps), i).string);
    write_causes(xml, ranking->causes);
    xml_close(xml);
}

static void write_changes(XmlWriter *xml, const Report *report, const char *element, TimeChangeList changes)
{
    EACH (change, changes) {
        xml_open(xml, element);
        xml_attribute(xml, "name", change->name);
        xml_number(xml, "added_seconds", change->now - change->before);
        xml_number(xml, "baseline_seconds", change->before);
        xml_attribute(xml, "no_longer_parallel", change->serial_line ? "true" : NULL);
        write_location(xml, place_of_change(report, change));
        xml_close(xml);
    }
}

static void open_verdict(XmlWriter *xml, const char *element, const Judgement *times)
{
    xml_open(xml, element);
    xml_number(xml, "wall_seconds", times->wall_before);
    xml_number(xml, "compared_seconds", times->before);
    xml_number(xml, "won_seconds", times->before - times->now);
    xml_attribute(xml, "verdict", verdict_names[times->verdict]);
    if (times->nr_pairs)
        xml_number(xml, "pairs", (double)times->nr_pairs);
    if (times->repeats_wanted)
        xml_number(xml, "repeats_wanted", (double)times->repeats_wanted);
}

static void write_other_configurations(XmlWriter *xml, const Report *report)
{
    EACH (other, report->others) {
        open_verdict(xml, "other_baseline", &other->times);
        xml_attribute(xml, "name", other->name);
        write_changes(xml, report, "region", other->regions);
        xml_close(xml);
    }
    EACH (sentence, report->unpartnered)
        write_words(xml, "not_compared", *sentence);
}

static void write_comparison(XmlWriter *xml, const Report *report)
{
    const Comparison *comparison = report->comparison;
    open_verdict(xml, "baseline", &comparison->times);
    EACH (mismatch, comparison->mismatches)
        write_words(xml, "mismatch", *mismatch);
    EACH (difference, comparison->differences) {
        if (difference->change != CHANGE_FIXED)
            continue;
        xml_open(xml, "fixed");
        xml_attribute(xml, "id", difference->before->id);
        xml_attribute(xml, "property", difference->before->property->name.text);
        xml_number(xml, "severity", difference->before->severity);
        xml_number(xml, "gain_seconds", difference->before->gain);
        if (is_defined(difference->before->location))
            write_location(xml, place_of(report->baseline_places, difference->before->location));
        xml_close(xml);
    }
    write_changes(xml, report, "region", comparison->regions);
    write_changes(xml, report, "function", comparison->functions);
    xml_close(xml);
}

static void write_gate(XmlWriter *xml, const Gate *gate)
{
    xml_open(xml, "gate");
    xml_attribute(xml, "outcome", gate_outcome_names[gate->outcome]);
    xml_attribute(xml, "inconclusive", gate->is_inconclusive ? "true" : NULL);
    EACH (reason, gate->reasons)
        write_words(xml, "reason", *reason);
    xml_close(xml);
}

void write_xml_report(Text *out, const Report *report)
{
    const Ranking *ranking = report->ranking;
    XmlWriter xml = xml_begin(out);
    xml_open(&xml, "report");
    xml_number(&xml, "version", REPORT_FORMAT_VERSION);
    write_experiment(&xml, ranking);
    write_findings(&xml, ranking->findings, report);
    EACH (note, ranking->notes) {
        xml_open(&xml, "note");
        xml_attribute(&xml, "property", (*note)->property->name.text);
        Text words = {0};
        add_note(&words, ranking->store, *note);
        xml_text(&xml, text_string(&words));
        text_free(&words);
        xml_close(&xml);
    }
    EACH (skipped, ranking->skipped) {
        xml_open(&xml, "skipped");
        xml_attribute(&xml, "property", skipped->property->name.text);
        xml_attribute(&xml, "reason", skipped->reason);
        xml_close(&xml);
    }
    if (ranking->forecast.points.count)
        write_forecast(&xml, report->places, &ranking->forecast);
    if (report->comparison)
        write_comparison(&xml, report);
    write_other_configurations(&xml, report);
    if (report->gate.outcome != GATE_NONE)
        write_gate(&xml, &report->gate);
    xml_end(&xml);
}
