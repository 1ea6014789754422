/* The XML report, which schemas/report.xsd describes. */
#include <math.h>

#include "base/xml_writer.h"
#include "engine/eval/describe.h"
#include "engine/report/report.h"

enum { REPORT_FORMAT_VERSION = 1 };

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

static void write_findings(XmlWriter *xml, FindingList findings, Places *places)
{
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = findings.items[i];
        xml_open(xml, "finding");
        xml_number(xml, "rank", (double)i + 1);
        xml_attribute(xml, "id", finding->id);
        xml_attribute(xml, "property", finding->property->name.text);
        xml_number(xml, "severity", finding->severity);
        xml_number(xml, "confidence", round(finding->confidence * 1000) / 1000);
        xml_number(xml, "gain_seconds", finding->gain);
        if (is_defined(finding->location))
            write_location(xml, place_of(places, finding->location));
        for (size_t j = 0; j < finding->property->parameters.count; j++) {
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
        write_findings(xml, finding->refinements, places);
        xml_close(xml);
    }
}

static void write_experiment(XmlWriter *xml, const Ranking *ranking)
{
    const Store *store = ranking->store;
    const Value experiment = ranking->selection->experiments.items[0];
    xml_open(xml, "experiment");
    xml_number(xml, "wall_seconds", number_or(get(store, experiment, "wall_time"), 0));
    xml_number(xml, "processes", number_or(get(store, experiment, "nr_processes"), 1));
    xml_number(xml, "threads", number_or(get(store, experiment, "nr_threads"), 1));
    xml_attribute(xml, "complete", selection_is_complete(ranking->selection, store) ? "true" : "false");
    xml_attribute(xml, "command", string_or(get(store, experiment, "command"), NULL));
    xml_attribute(xml, "basis", string_or(get(store, ranking->selection->basis, "name"), NULL));
    EACH (repeat, ranking->selection->experiments)
        for (size_t i = 0; i < set_count(get(store, *repeat, "gaps")); i++)
            write_words(xml, "gap", set_item(get(store, *repeat, "gaps"), i).string);
    xml_close(xml);
}

void write_xml_report(Text *out, const Ranking *ranking, Places *places, Presentation presentation)
{
    (void)presentation;
    XmlWriter xml = xml_begin(out);
    xml_open(&xml, "report");
    xml_number(&xml, "version", REPORT_FORMAT_VERSION);
    write_experiment(&xml, ranking);
    write_findings(&xml, ranking->findings, places);
    EACH (note, ranking->notes) {
        xml_open(&xml, "note");
        xml_attribute(&xml, "property", (*note)->property->name.text);
        xml_text(&xml, (*note)->message ? (*note)->message : "");
        if ((*note)->advice) {
            xml_text(&xml, " ");
            xml_text(&xml, (*note)->advice);
        }
        xml_close(&xml);
    }
    EACH (skipped, ranking->skipped) {
        xml_open(&xml, "skipped");
        xml_attribute(&xml, "property", skipped->property->name.text);
        xml_attribute(&xml, "reason", skipped->reason);
        xml_close(&xml);
    }
    xml_end(&xml);
}
