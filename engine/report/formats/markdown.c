/* A short comment for a pull request. */
#include <string.h>

#include "engine/report/forecast_table.h"
#include "engine/report/markdown_text.h"
#include "engine/report/review_wording.h"
#include "engine/report/wording.h"

enum { MOST_ROWS = 10, MOST_DETAILS = 3 };

static void add_place(Text *out, Places *places, const Finding *finding)
{
    const Value region = pointed_at(located_part(places->store, finding));
    const Place place = place_of(places, region);
    Text text = {0};
    text_add(&text, place.file ? place.file : string_or(get(places->store, region, ATTR_name), "the whole run"));
    if (place.file && place.line)
        text_format(&text, ":%d", place.line);
    if (finding->parts.count)
        text_format(&text, " and %zu more", finding->nr_places - 1);
    markdown_add_text(out, &text);
}

static void write_table(Text *out, const Report *report)
{
    FindingList findings = in_reading_order(report->ranking);
    text_format(out, "\n| | finding | where | gain | confidence |%s\n|--:|---|---|--:|--:|%s\n",
                report->comparison ? " change |" : "", report->comparison ? "---|" : "");
    for (size_t i = 0; i < findings.count && i < MOST_ROWS; i++) {
        const Finding *finding = findings.items[i];
        text_format(out, "| %zu | `%s`%s | ", finding->rank, finding->property->name.text,
                    covering_waiver(report, finding) ? " (waived)" : "");
        add_place(out, report->places, finding);
        text_add(out, " | ");
        add_gain(out, finding->gain, finding->severity);
        text_format(out, " | %.2f |", finding->confidence);
        const Difference *difference = difference_of(report->comparison, finding);
        if (difference) {
            text_add(out, " ");
            add_change(out, difference);
            text_add(out, " |");
        }
        text_add_char(out, '\n');
    }
    if (findings.count > MOST_ROWS)
        text_format(out, "\nThere are %zu more.\n", findings.count - MOST_ROWS);
    text_add_char(out, '\n');
    for (size_t i = 0; i < findings.count && i < MOST_DETAILS && !findings.items[i]->is_aside; i++) {
        Text words = {0};
        add_whole_finding(&words, report, findings.items[i]);
        text_format(out, "%zu. ", findings.items[i]->rank);
        markdown_add_text(out, &words);
        text_add_char(out, '\n');
    }
    RELEASE(findings);
}

static void write_forecast(Text *out, Places *places, const Forecast *forecast)
{
    Text words = {0};
    for (size_t column = 0; column < NR_FORECAST_COLUMNS; column++)
        text_format(out, "%s %s |", column ? "" : "\n|", forecast_columns[column]);
    text_add(out, "\n|--:|--:|--:|---|");
    EACH (point, forecast->points) {
        for (size_t column = 0; column < NR_FORECAST_COLUMNS; column++) {
            text_add(out, column ? " " : "\n| ");
            add_forecast_cell(&words, places, point, column);
            markdown_add_text(out, &words);
            text_add(out, " |");
        }
    }
    text_add(out, "\n\n");
    add_paying_threads(out, forecast);
    text_add_char(out, '\n');
}

static void write_changes(Text *out, const Report *report, const char *lead, TimeChangeList changes)
{
    Text words = {0};
    add_time_changes(&words, report, changes, MOST_DETAILS);
    if (changes.count)
        markdown_add_line(out, lead, text_string(&words));
    text_free(&words);
}

static void write_other_configurations(Text *out, const Report *report)
{
    EACH (other, report->others) {
        Text words = {0};
        add_other_comparison(&words, report, other);
        markdown_add_line(out, "\n**Also:** ", text_string(&words));
        text_free(&words);
    }
    EACH (sentence, report->unpartnered)
        markdown_add_line(out, "\n**Not compared:** ", *sentence);
}

static void write_comparison(Text *out, const Report *report)
{
    const Comparison *comparison = report->comparison;
    markdown_add_line(out, "\n**Baseline:** ", comparison->times.summary);
    write_changes(out, report, "- Regions: ", comparison->regions);
    write_changes(out, report, "- Functions, over all threads: ", comparison->functions);
    EACH (mismatch, comparison->mismatches)
        markdown_add_line(out, "- Unlike: ", *mismatch);
    EACH (difference, comparison->differences) {
        if (difference->change != CHANGE_FIXED)
            continue;
        text_format(out, "- Fixed: `%s` at ", difference->before->property->name.text);
        add_place(out, report->baseline_places, difference->before);
        text_add(out, ": ");
        add_outcome_of_fix(out, comparison, difference->before);
        text_add_char(out, '\n');
    }
}

void write_markdown_report(Text *out, const Report *report)
{
    const Ranking *ranking = report->ranking;
    Text headline = {0};
    add_headline(&headline, ranking);
    text_add(&headline, ranking->real_loss.nr_threads ? ". " : "");
    add_real_loss(&headline, ranking);
    text_add(out, "**aslcheck:** ");
    markdown_add_text(out, &headline);
    text_add_char(out, '\n');
    add_causes(&headline, ranking);
    if (headline.length)
        markdown_add_line(out, "\n**By cause:** ", text_string(&headline));
    text_truncate(&headline, 0);
    add_lack_of_findings(&headline, ranking);
    if (headline.length)
        markdown_add_line(out, "\n", text_string(&headline));
    text_free(&headline);
    EACH (experiment, ranking->selection->experiments)
        for (size_t i = 0; i < set_count(get(ranking->store, *experiment, ATTR_gaps)); i++)
            markdown_add_line(out, "\n**Partial:** ", set_item(get(ranking->store, *experiment, ATTR_gaps), i).string);
    if (report->comparison)
        write_comparison(out, report);
    write_other_configurations(out, report);
    if (report->gate.outcome != GATE_NONE)
        text_format(out, "\n**Gate: %s**\n", gate_in_words(&report->gate));
    EACH (reason, report->gate.reasons)
        if (!report->comparison || *reason != report->comparison->times.summary)
            markdown_add_line(out, "- ", *reason);
    if (ranking->forecast.points.count)
        write_forecast(out, report->places, &ranking->forecast);
    if (ranking->findings.count)
        write_table(out, report);
    EACH (note, ranking->notes)
        if ((*note)->message)
            markdown_add_line(out, "\nNote: ", (*note)->message);
}
