/* The report for a person at a terminal. */
#include <string.h>

#include "base/number.h"
#include "base/style.h"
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
        text_format(&line, "%s, ", finding->property->name.text);
        add_gain(&line, finding->gain, finding->severity);
        const char *name = string_or(get(page->ranking->store, finding->location, ATTR_name), "");
        if (!values_equal(finding->location, parent->location) &&
            !(finding->message && strstr(finding->message, name))) {
            text_add(&line, ", ");
            add_place(&line, page, finding->location);
        }
        text_add(&line, ": ");
        add_evidence(&line, page->ranking->store, finding);
        if (finding->hotspots.count && (list.count > 1 || !parent->hotspots.count)) {
            text_add(&line, " Code: ");
            add_hotspots(&line, page->places, finding, 1);
            text_add(&line, ".");
        }
        write_paragraph(page, "- ", indent + 2, &line);
        write_refinements(page, finding, indent < DEEPEST_INDENT ? indent + 2 : indent);
    }
    if (shown < list.count)
        text_format(page->out, "%*s- and %zu smaller parts\n", (int)indent, "", list.count - shown);
}

static void write_heading(const TextPage *page, const Finding *finding, size_t rank)
{
    style(page, STYLE_BOLD);
    text_format(page->out, "%zu. %s: ", rank, finding->property->name.text);
    style(page, finding->severity >= 0.1 ? STYLE_RED : STYLE_YELLOW);
    add_gain(page->out, finding->gain, finding->severity);
    style(page, STYLE_PLAIN);
    if (page->ranking->selection->experiments.count > 1) {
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

static void write_finding(const TextPage *page, const Finding *finding, size_t rank)
{
    Text *out = page->out, paragraph = {0};
    text_add_char(out, '\n');
    write_heading(page, finding, rank);
    text_add_char(out, '\n');
    if (is_defined(finding->location) &&
        !values_equal(finding->location, get(page->ranking->store, finding->experiment, ATTR_program))) {
        text_repeat(out, " ", INDENT);
        style(page, STYLE_CYAN);
        add_place(out, page, finding->location);
        style(page, STYLE_PLAIN);
        text_add_char(out, '\n');
    }
    const Span line = place_source_line(page->places, finding->location);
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
    write_thread_bars(out, page->ranking->store, finding->location, finding->experiment, "   ",
                      page->presentation.colour);
    write_refinements(page, finding, INDENT);
    if (best_advice(finding)) {
        text_add(&paragraph, best_advice(finding));
        write_paragraph(page, "Try: ", INDENT + 5, &paragraph);
    }
}

static size_t count_lines(const Text *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += text->bytes[i] == '\n';
    return count;
}

static void write_findings(const TextPage *page)
{
    const FindingList findings = page->ranking->findings;
    size_t full = 0;
    for (; full < findings.count &&
           (!page->presentation.is_brief || (full < FULL_FINDINGS && count_lines(page->out) < FULL_LINES));
         full++)
        write_finding(page, findings.items[full], full + 1);
    if (full == findings.count)
        return;
    text_add_char(page->out, '\n');
    size_t listed = full;
    for (; listed < findings.count && listed < full + SHORT_FINDINGS; listed++) {
        write_heading(page, findings.items[listed], listed + 1);
        if (is_defined(findings.items[listed]->location)) {
            text_add(page->out, ", ");
            add_place(page->out, page, findings.items[listed]->location);
        }
        text_add_char(page->out, '\n');
    }
    if (listed < findings.count)
        text_format(page->out, "There are %zu more. ", findings.count - listed);
    text_add(page->out, "--all prints every finding in full.\n");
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
    text_free(&line);
    const size_t nr_others = ranking->store->experiments.count - ranking->selection->experiments.count;
    if (nr_others)
        text_format(page->out,
                    "Not ranked: %zu experiment%s with another command or thread count; --experiment chooses.\n",
                    nr_others, nr_others == 1 ? "" : "s");
    EACH (experiment, ranking->selection->experiments)
        write_gaps(page->out, ranking->store, *experiment, page->presentation);
}

static void write_sentence(const TextPage *page, const char *lead, const char *sentence)
{
    text_add(page->out, lead);
    text_add_wrapped(page->out, sentence, strlen(lead), page->presentation.width);
}

static void write_comparison(const TextPage *page, const Comparison *comparison)
{
    write_sentence(page, "Baseline: ", comparison->summary);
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
    style(page, gate->outcome == GATE_PASSED ? STYLE_GREEN : STYLE_RED);
    text_format(page->out, "\nGate: %s", gate_outcome_names[gate->outcome]);
    style(page, STYLE_PLAIN);
    text_add_char(page->out, '\n');
    EACH (reason, gate->reasons)
        write_sentence(page, "   - ", *reason);
}

static void write_skipped(const TextPage *page)
{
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
        style(page, STYLE_DIM);
        write_paragraph(page, "Skipped ", strlen("Skipped "), &line);
        style(page, STYLE_PLAIN);
    }
}

void write_text_report(Text *out, const Report *report)
{
    const Ranking *ranking = report->ranking;
    const TextPage page = {out, ranking, report->places, report->presentation, report};
    write_headline(&page);
    if (report->comparison)
        write_comparison(&page, report->comparison);
    write_findings(&page);
    if (ranking->findings.count && (ranking->notes.count || ranking->skipped.count))
        text_add_char(out, '\n');
    EACH (note, ranking->notes) {
        Text line = {0};
        add_evidence(&line, page.ranking->store, *note);
        if ((*note)->advice)
            text_format(&line, " %s", (*note)->advice);
        write_paragraph(&page, "Note: ", strlen("Note: "), &line);
    }
    write_skipped(&page);
    if (report->gate.outcome != GATE_NONE)
        write_gate(&page, &report->gate);
}
