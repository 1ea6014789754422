/* The report for a person at a terminal. */
#include <string.h>

#include "base/number.h"
#include "base/style.h"
#include "engine/report/forecast_table.h"
#include "engine/report/grid.h"
#include "engine/report/review_wording.h"
#include "engine/report/views/thread_bars.h"
#include "engine/report/wording.h"

enum {
    FULL_FINDINGS = 3,
    FULL_LINES = 24,
    SHORT_FINDINGS = 7,
    BRIEF_REFINEMENTS = 3,
    BRIEF_HOTSPOTS = 3,
    INDENT = 3,
    DEEPEST_INDENT = 20
};

typedef struct {
    Text *out;
    const Ranking *ranking;
    Places *places;
    Presentation presentation;
    const Report *report;
} TextPage;

static void style(const TextPage *page, Style style)
{
    text_style(page->out, page->presentation.colour, style);
}

/* Takes the paragraph, and leaves it empty. */
static void write_paragraph(const TextPage *page, const char *lead, size_t indent, Text *paragraph)
{
    text_repeat(page->out, " ", indent - utf8_count(lead, strlen(lead)));
    text_add(page->out, lead);
    text_add_wrapped(page->out, text_string(paragraph), indent, page->presentation.width);
    text_free(paragraph);
}

static void write_words(const TextPage *page, const char *lead, const char *words)
{
    if (!words)
        return;
    Text paragraph = {0};
    text_add(&paragraph, words);
    write_paragraph(page, lead, INDENT + strlen(lead), &paragraph);
}

static void add_place(Text *text, const TextPage *page, Value region)
{
    const Place place = place_of(page->places, region);
    const char *name = string_or(get(page->ranking->store, region, ATTR_name), "");
    text_add_printable(text, place.file ? place.file : name);
    if (place.file && place.line)
        text_format(text, ":%d", place.line);
    if (place.function && (place.file || !strstr(name, place.function))) {
        text_add(text, " in ");
        text_add_printable(text, place.function);
    }
}

static void write_refinements(const TextPage *page, const Finding *parent, size_t indent)
{
    const FindingList list = parent->refinements;
    const size_t shown =
        page->presentation.is_brief && list.count > BRIEF_REFINEMENTS + 1 ? BRIEF_REFINEMENTS : list.count;
    for (size_t i = 0; i < shown; i++) {
        const Finding *finding = list.items[i];
        Text line = {0};
        if (!parent->parts.count)
            text_format(&line, "%s, ", finding->property->name.text);
        add_gain(&line, finding->gain, finding->severity);
        const Difference *difference = difference_of(page->report->comparison, finding);
        if (difference && difference->change != CHANGE_UNCHANGED) {
            text_add(&line, ", ");
            add_change(&line, difference);
        }
        const Value place = pointed_at(finding);
        const char *name = string_or(get(page->ranking->store, place, ATTR_name), "");
        if (is_defined(place) && !values_equal(place, shown_location(page->ranking->store, parent)) &&
            !values_equal(place, parent->location) && !(finding->message && strstr(finding->message, name))) {
            text_add(&line, ", ");
            add_place(&line, page, place);
        }
        text_add(&line, ": ");
        const size_t start = line.length;
        add_evidence(&line, page->ranking->store, finding);
        const char *first_stop = strstr(line.bytes + start, ". ");
        if (first_stop && parent->parts.count && page->presentation.is_brief && i > 0)
            text_truncate(&line, (size_t)(first_stop - line.bytes) + 1);
        if (finding->hotspots.count && !finding->refinements.count && (list.count > 1 || !parent->hotspots.count)) {
            text_add(&line, " Code: ");
            add_hotspots(&line, page->places, finding, 1);
            text_add(&line, ".");
        }
        write_paragraph(page, "- ", indent + 2, &line);
        if (!parent->parts.count || !page->presentation.is_brief)
            write_refinements(page, finding, indent < DEEPEST_INDENT ? indent + 2 : indent);
    }
    const size_t nr_parts = parent->parts.count ? parent->nr_places : list.count;
    if (shown < nr_parts)
        text_format(page->out, "%*s- and %zu smaller parts\n", (int)indent, "", nr_parts - shown);
}

static void write_heading(const TextPage *page, const Finding *finding)
{
    style(page, STYLE_BOLD);
    text_format(page->out, "%zu. %s: ", finding->rank, finding->property->name.text);
    style(page, finding->severity >= 0.1 ? STYLE_RED : STYLE_YELLOW);
    add_gain(page->out, finding->gain, finding->severity);
    style(page, STYLE_PLAIN);
    if (page->ranking->selection->experiments.count > 1 && finding->most_gain > 1.001 * finding->least_gain) {
        text_add(page->out, ", from ");
        text_add_seconds(page->out, finding->least_gain);
        text_add(page->out, " to ");
        text_add_seconds(page->out, finding->most_gain);
    }
    text_format(page->out, ", confidence %.2f", finding->confidence);
    const Difference *difference = difference_of(page->report->comparison, finding);
    if (difference) {
        text_add(page->out, ", ");
        add_change(page->out, difference);
    }
}

static void write_finding(const TextPage *page, const Finding *finding)
{
    Text *out = page->out, paragraph = {0};
    const Value location = shown_location(page->ranking->store, finding);
    text_add_char(out, '\n');
    write_heading(page, finding);
    text_add_char(out, '\n');
    if (is_defined(location) && !values_equal(location, get(page->ranking->store, finding->experiment, ATTR_program))) {
        text_repeat(out, " ", INDENT);
        style(page, STYLE_CYAN);
        add_place(out, page, location);
        style(page, STYLE_PLAIN);
        text_add_char(out, '\n');
    }
    const Span line = place_source_line(page->places, location);
    if (line.source) {
        text_format(out, "%*s| ", INDENT, "");
        text_add_span(out, line, page->presentation.width - INDENT - 5);
        text_add_char(out, '\n');
    }
    add_evidence(&paragraph, page->ranking->store, finding);
    write_paragraph(page, "", INDENT, &paragraph);
    if (finding->hotspots.count) {
        add_hotspots(&paragraph, page->places, finding, page->presentation.is_brief ? BRIEF_HOTSPOTS : SIZE_MAX);
        write_paragraph(page, "Code: ", INDENT + 6, &paragraph);
    }
    if (finding->callers.count) {
        add_callers(&paragraph, page->places, finding->callers,
                    page->presentation.is_brief ? BRIEF_HOTSPOTS : SIZE_MAX);
        write_paragraph(page, "Callers: ", INDENT + strlen("Callers: "), &paragraph);
    }
    write_thread_bars(out, page->ranking->store, finding->location, finding->experiment, "   ",
                      page->presentation.colour);
    write_refinements(page, finding, INDENT);
    write_words(page, advice_lead(finding), adviser(finding)->advice);
    write_words(page, "Caution: ", adviser(finding)->caution);
}

static size_t count_lines(const Text *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += text->bytes[i] == '\n';
    return count;
}

static void write_aside(const TextPage *page, const Finding *finding)
{
    Text line = {0};
    text_format(&line, "%zu. %s: ", finding->rank, finding->property->name.text);
    add_gain(&line, finding->gain, finding->severity);
    text_add(&line, ". ");
    add_evidence(&line, page->ranking->store, finding->parts.count ? finding->parts.items[0] : finding);
    write_paragraph(page, "", 0, &line);
}

static void write_findings(const TextPage *page)
{
    FindingList findings = in_reading_order(page->ranking);
    const bool is_brief = page->presentation.is_brief;
    size_t nr_main = findings.count, full = 0;
    while (is_brief && nr_main && findings.items[nr_main - 1]->is_aside)
        nr_main--;
    while (full < nr_main && (!is_brief || (full < FULL_FINDINGS && count_lines(page->out) < FULL_LINES)))
        write_finding(page, findings.items[full++]);
    if (full < findings.count)
        text_add_char(page->out, '\n');
    size_t listed = full;
    for (; listed < nr_main && listed < full + SHORT_FINDINGS; listed++) {
        const Finding *finding = findings.items[listed];
        write_heading(page, finding);
        if (finding->parts.count) {
            text_format(page->out, ", in %zu places", finding->nr_places);
        } else if (is_defined(shown_location(page->ranking->store, finding))) {
            text_add(page->out, ", ");
            add_place(page->out, page, shown_location(page->ranking->store, finding));
        }
        text_add_char(page->out, '\n');
    }
    if (listed < nr_main)
        text_format(page->out, "There are %zu more. ", nr_main - listed);
    if (full < nr_main)
        text_add(page->out, "--all prints every finding in full.\n");
    for (size_t i = nr_main; i < findings.count; i++)
        write_aside(page, findings.items[i]);
    RELEASE(findings);
}

void write_gaps(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const char LEAD[] = "Partial: ";
    const Value gaps = get(store, experiment, ATTR_gaps);
    const size_t count = set_count(gaps) ? set_count(gaps) : !is_true(get(store, experiment, ATTR_complete));
    for (size_t i = 0; i < count; i++) {
        text_style(out, presentation.colour, STYLE_YELLOW);
        text_add(out, LEAD);
        text_style(out, presentation.colour, STYLE_PLAIN);
        text_add_wrapped(out,
                         set_count(gaps) ? set_item(gaps, i).string : "Part of the run is missing from the profile.",
                         strlen(LEAD), presentation.width);
    }
}

static void write_headline(const TextPage *page)
{
    const Ranking *ranking = page->ranking;
    Text line = {0};
    add_headline(&line, ranking);
    style(page, STYLE_BOLD);
    text_add_printable(page->out, text_string(&line));
    style(page, STYLE_PLAIN);
    text_add_char(page->out, '\n');
    text_truncate(&line, 0);
    add_real_loss(&line, ranking);
    if (line.length)
        write_paragraph(page, "", 0, &line);
    add_causes(&line, ranking);
    if (line.length)
        write_paragraph(page, "By cause: ", strlen("By cause: "), &line);
    add_lack_of_findings(&line, ranking);
    if (line.length)
        write_paragraph(page, "", 0, &line);
    text_free(&line);
    size_t nr_others = ranking->store->experiments.count - ranking->selection->experiments.count;
    EACH (experiment, ranking->store->experiments)
        nr_others -= nr_others && is_defined(get(ranking->store, *experiment, ATTR_further_run));
    if (nr_others && !ranking->forecast.points.count)
        text_format(
            page->out,
            "Not ranked: %zu experiment%s with another command, thread count or setting; --experiment chooses.\n",
            nr_others, nr_others == 1 ? "" : "s");
    EACH (experiment, ranking->selection->experiments)
        write_gaps(page->out, ranking->store, *experiment, page->presentation);
}

static void write_sentence(const TextPage *page, const char *lead, const char *sentence)
{
    text_add(page->out, lead);
    text_add_wrapped(page->out, sentence, strlen(lead), page->presentation.width);
}

static void write_forecast(const TextPage *page, const Forecast *forecast)
{
    Grid grid = {.nr_columns = NR_FORECAST_COLUMNS};
    for (size_t column = 0; column < NR_FORECAST_COLUMNS; column++)
        text_add(grid_cell(&grid, column + 1 < NR_FORECAST_COLUMNS), forecast_columns[column]);
    EACH (point, forecast->points)
        for (size_t column = 0; column < NR_FORECAST_COLUMNS; column++)
            add_forecast_cell(grid_cell(&grid, column + 1 < NR_FORECAST_COLUMNS), page->places, point, column);
    text_add_char(page->out, '\n');
    grid_write(page->out, &grid);
    Text line = {0};
    add_paying_threads(&line, forecast);
    write_paragraph(page, "", 0, &line);
}

static void write_changes(const TextPage *page, const char *lead, TimeChangeList changes)
{
    Text line = {0};
    text_add(&line, lead);
    add_time_changes(&line, page->report, changes, page->presentation.is_brief ? BRIEF_HOTSPOTS : SIZE_MAX);
    if (changes.count)
        write_paragraph(page, "", INDENT, &line);
    text_free(&line);
}

static void write_other_configurations(const TextPage *page)
{
    Text line = {0};
    EACH (other, page->report->others) {
        add_other_comparison(&line, page->report, other);
        write_paragraph(page, "Also: ", strlen("Also: "), &line);
    }
    EACH (sentence, page->report->unpartnered)
        write_sentence(page, "Not compared: ", *sentence);
}

static void write_comparison(const TextPage *page, const Comparison *comparison)
{
    write_sentence(page, "Baseline: ", comparison->times.summary);
    write_changes(page, "Regions: ", comparison->regions);
    write_changes(page, "Functions, over all threads: ", comparison->functions);
    EACH (mismatch, comparison->mismatches)
        write_sentence(page, "Unlike: ", *mismatch);
    EACH (difference, comparison->differences) {
        if (difference->change != CHANGE_FIXED)
            continue;
        const char *region = string_or(get(comparison->baseline->store, difference->before->location, ATTR_name), NULL);
        Text line = {0};
        text_format(&line, "%s%s%s: ", difference->before->property->name.text, region ? " in " : "",
                    region ? region : "");
        add_outcome_of_fix(&line, comparison, difference->before);
        write_paragraph(page, "Fixed: ", strlen("Fixed: "), &line);
    }
}

static void write_gate(const TextPage *page, const Gate *gate)
{
    style(page, gate->outcome != GATE_PASSED ? STYLE_RED : gate->is_inconclusive ? STYLE_YELLOW : STYLE_GREEN);
    text_format(page->out, "\nGate: %s", gate_in_words(gate));
    style(page, STYLE_PLAIN);
    text_add_char(page->out, '\n');
    EACH (reason, gate->reasons)
        write_sentence(page, "   - ", *reason);
}

static void write_skipped_line(const TextPage *page, Text *line)
{
    style(page, STYLE_DIM);
    write_paragraph(page, "Skipped ", strlen("Skipped "), line);
    style(page, STYLE_PLAIN);
}

static void write_skipped(const TextPage *page)
{
    if (page->presentation.is_brief && page->ranking->skipped.count) {
        Text line = {0};
        add_skipped(&line, page->ranking);
        write_skipped_line(page, &line);
        return;
    }
    const Skipped *all = page->ranking->skipped.items;
    EACH (skipped, page->ranking->skipped) {
        const Skipped *first = all;
        while (first->reason != skipped->reason)
            first++;
        if (first != skipped)
            continue;
        Text line = {0};
        EACH (other, page->ranking->skipped)
            if (other->reason == skipped->reason)
                text_format(&line, "%s%s", other == skipped ? "" : ", ", other->property->name.text);
        text_format(&line, ": %s.", skipped->reason);
        write_skipped_line(page, &line);
    }
}

void write_text_report(Text *out, const Report *report)
{
    const Ranking *ranking = report->ranking;
    const TextPage page = {out, ranking, report->places, report->presentation, report};
    write_headline(&page);
    if (report->comparison)
        write_comparison(&page, report->comparison);
    write_other_configurations(&page);
    if (ranking->forecast.points.count)
        write_forecast(&page, &ranking->forecast);
    write_findings(&page);
    if (ranking->findings.count && (ranking->notes.count || ranking->skipped.count))
        text_add_char(out, '\n');
    EACH (note, ranking->notes) {
        Text line = {0};
        add_note(&line, ranking->store, *note);
        write_paragraph(&page, "Note: ", strlen("Note: "), &line);
    }
    write_skipped(&page);
    if (report->gate.outcome != GATE_NONE)
        write_gate(&page, &report->gate);
}
