/* The report for a person at a terminal. */
#include <string.h>

#include "base/number.h"
#include "base/style.h"
#include "engine/eval/describe.h"
#include "engine/report/report.h"
#include "engine/report/thread_bars.h"

enum {
    FULL_FINDINGS = 3,
    FULL_LINES = 24,
    SHORT_FINDINGS = 7,
    BRIEF_REFINEMENTS = 3,
    INDENT = 3,
    LONGEST_COMMAND = 40,
    DEEPEST_INDENT = 20
};

typedef struct {
    Text *out;
    const Ranking *ranking;
    Places *places;
    Presentation presentation;
} Page;

static void style(const Page *page, Style style)
{
    text_style(page->out, page->presentation.colour, style);
}

/* Takes the paragraph, and leaves it empty. */
static void write_paragraph(const Page *page, const char *lead, size_t indent, Text *paragraph)
{
    text_repeat(page->out, " ", indent - utf8_count(lead, strlen(lead)));
    text_add(page->out, lead);
    text_add_wrapped(page->out, text_string(paragraph), indent, page->presentation.width);
    text_free(paragraph);
}

static void add_gain(Text *text, double gain, double severity)
{
    text_add_seconds(text, gain);
    text_add(text, " (");
    text_add_percent(text, severity);
    text_add(text, ")");
}

static void add_place(Text *text, const Page *page, Value region)
{
    const Place place = place_of(page->places, region);
    const char *name = string_or(get(page->ranking->store, region, "name"), "");
    text_add_printable(text, place.file ? place.file : name);
    if (place.file && place.line)
        text_format(text, ":%d", place.line);
    if (place.function && (place.file || !strstr(name, place.function))) {
        text_add(text, " in ");
        text_add_printable(text, place.function);
    }
}

/* A property without a MESSAGE is told apart by its arguments. */
static void add_evidence(Text *text, const Page *page, const Finding *finding)
{
    if (finding->message)
        text_add(text, finding->message);
    else
        describe_binding(text, page->ranking->store, finding->property, finding->arguments);
}

static void write_refinements(const Page *page, const Finding *parent, size_t indent)
{
    const FindingList list = parent->refinements;
    const size_t shown =
        page->presentation.is_brief && list.count > BRIEF_REFINEMENTS + 1 ? BRIEF_REFINEMENTS : list.count;
    for (size_t i = 0; i < shown; i++) {
        const Finding *finding = list.items[i];
        Text line = {0};
        text_format(&line, "%s, ", finding->property->name.text);
        add_gain(&line, finding->gain, finding->severity);
        const char *name = string_or(get(page->ranking->store, finding->location, "name"), "");
        if (!values_equal(finding->location, parent->location) &&
            !(finding->message && strstr(finding->message, name))) {
            text_add(&line, ", ");
            add_place(&line, page, finding->location);
        }
        text_add(&line, ": ");
        add_evidence(&line, page, finding);
        write_paragraph(page, "- ", indent + 2, &line);
        write_refinements(page, finding, indent < DEEPEST_INDENT ? indent + 2 : indent);
    }
    if (shown < list.count)
        text_format(page->out, "%*s- and %zu smaller parts\n", (int)indent, "", list.count - shown);
}

/* The advice of the closest description that still covers most of the loss. */
static const char *best_advice(const Finding *finding)
{
    EACH (refinement, finding->refinements)
        if ((*refinement)->severity >= 0.5 * finding->severity && best_advice(*refinement))
            return best_advice(*refinement);
    return finding->advice;
}

static void write_heading(const Page *page, const Finding *finding, size_t rank)
{
    style(page, STYLE_BOLD);
    text_format(page->out, "%zu. %s: ", rank, finding->property->name.text);
    style(page, finding->severity >= 0.1 ? STYLE_RED : STYLE_YELLOW);
    add_gain(page->out, finding->gain, finding->severity);
    style(page, STYLE_PLAIN);
    text_format(page->out, ", confidence %.2f", finding->confidence);
}

static void write_finding(const Page *page, const Finding *finding, size_t rank)
{
    Text *out = page->out, paragraph = {0};
    text_add_char(out, '\n');
    write_heading(page, finding, rank);
    text_add_char(out, '\n');
    if (is_defined(finding->location) &&
        !values_equal(finding->location, get(page->ranking->store, finding->experiment, "program"))) {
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
    add_evidence(&paragraph, page, finding);
    write_paragraph(page, "", INDENT, &paragraph);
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

static void write_findings(const Page *page)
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

void write_run_summary(Text *out, const Store *store, Value experiment)
{
    const char *command = string_or(get(store, experiment, "command"), NULL);
    if (command) {
        Arena arena = {0};
        const Source *source = source_from_bytes(&arena, "", command, strlen(command));
        text_add_span(out, (Span){source, 0, source->length}, LONGEST_COMMAND);
        text_add(out, ": ");
        arena_free(&arena);
    }
    text_add_seconds(out, number_or(get(store, experiment, "wall_time"), 0));
    const double threads = number_or(get(store, experiment, "nr_threads"), 1),
                 processes = number_or(get(store, experiment, "nr_processes"), 1);
    text_format(out, " on %.0f thread%s", threads, threads == 1 ? "" : "s");
    if (processes > 1)
        text_format(out, " in %.0f processes", processes);
}

void write_gaps(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const char LEAD[] = "Partial: ";
    const Value gaps = get(store, experiment, "gaps");
    const size_t count = set_count(gaps) ? set_count(gaps) : !is_true(get(store, experiment, "complete"));
    for (size_t i = 0; i < count; i++) {
        text_style(out, presentation.colour, STYLE_YELLOW);
        text_add(out, LEAD);
        text_style(out, presentation.colour, STYLE_PLAIN);
        text_add_wrapped(out,
                         set_count(gaps) ? set_item(gaps, i).string : "Part of the run is missing from the profile.",
                         strlen(LEAD), presentation.width);
    }
}

/* Only the shipped properties promise to rank each second once, so only their gains are added. */
static void write_headline(const Page *page)
{
    const Ranking *ranking = page->ranking;
    const Selection *selection = ranking->selection;
    Text line = {0};
    write_run_summary(&line, ranking->store, selection->experiments.items[0]);
    if (selection->experiments.count > 1)
        text_format(&line, " (the first of %zu repeats; findings are medians)", selection->experiments.count);
    if (is_defined(selection->basis))
        text_format(&line, ". Within %s", get(ranking->store, selection->basis, "name").string);
    double gain = 0, severity = 0;
    bool are_disjoint = true;
    EACH (finding, ranking->findings) {
        gain += (*finding)->gain;
        severity += (*finding)->severity;
        are_disjoint &= (*finding)->property->file->is_shipped;
    }
    if (ranking->findings.count) {
        text_add(&line, are_disjoint ? ", " : ", the top finding: ");
        add_gain(&line, are_disjoint ? gain : ranking->findings.items[0]->gain,
                 are_disjoint ? severity : ranking->findings.items[0]->severity);
        text_add(&line, " lost");
    } else if (ranking->nr_evaluated == 0 || ranking->has_errors) {
        text_add(&line,
                 ranking->has_errors ? ". No finding, but a property failed." : ". No property could be evaluated.");
    } else if (!selection_is_complete(selection, ranking->store)) {
        text_add(&line, ". No finding in what was recorded.");
    } else {
        text_format(&line,
                    ranking->is_narrowed ? ". None of the chosen properties costs %g%% or more."
                                         : ". No bottleneck found that costs %g%% or more.",
                    100 * ranking->threshold);
    }
    style(page, STYLE_BOLD);
    text_add_printable(page->out, text_string(&line));
    style(page, STYLE_PLAIN);
    text_add_char(page->out, '\n');
    text_free(&line);
    const size_t nr_others = ranking->store->experiments.count - selection->experiments.count;
    if (nr_others)
        text_format(page->out,
                    "Not ranked: %zu experiment%s with another command or thread count; --experiment chooses.\n",
                    nr_others, nr_others == 1 ? "" : "s");
    EACH (experiment, selection->experiments)
        write_gaps(page->out, ranking->store, *experiment, page->presentation);
}

static void write_skipped(const Page *page)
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

void write_text_report(Text *out, const Ranking *ranking, Places *places, Presentation presentation)
{
    const Page page = {out, ranking, places, presentation};
    write_headline(&page);
    write_findings(&page);
    if (ranking->findings.count && (ranking->notes.count || ranking->skipped.count))
        text_add_char(out, '\n');
    EACH (note, ranking->notes) {
        Text line = {0};
        add_evidence(&line, &page, *note);
        if ((*note)->advice)
            text_format(&line, " %s", (*note)->advice);
        write_paragraph(&page, "Note: ", strlen("Note: "), &line);
    }
    write_skipped(&page);
}
