/* The formats that put each finding beside its line: for editors, GitHub Actions and GitLab Code Quality. */
#include <string.h>

#include "base/json.h"
#include "engine/report/wording.h"

static Place place_for(const Report *report, const Finding *finding)
{
    return place_of(report->places, pointed_at(located_part(report->ranking->store, finding)));
}

static void add_printable_finding(Text *out, const Report *report, const Finding *finding)
{
    Text words = {0};
    add_whole_finding(&words, report, finding);
    text_add_printable(out, text_string(&words));
    text_free(&words);
}

void write_lines_report(Text *out, const Report *report)
{
    EACH (finding, report->ranking->findings) {
        const Place place = place_for(report, *finding);
        text_add_printable(out, place.file ? place.file : place.module ? place.module : "aslcheck");
        if (place.file && place.line)
            text_format(out, ":%d", place.line);
        text_add(out, ": warning: ");
        add_printable_finding(out, report, *finding);
        text_format(out, " [%s]\n", (*finding)->property->name.text);
    }
    if (!selection_is_complete(report->ranking->selection, report->ranking->store))
        text_add(out, "aslcheck: warning: the profile is partial\n");
}

/* The runner also acts on "##[" anywhere in a line, so that is broken up. */
static void add_command_text(Text *out, const char *string, const char *special)
{
    Text printable = {0};
    text_add_printable(&printable, string);
    for (const char *at = text_string(&printable); *at; at++)
        text_format(out, strchr(special, *at) ? "%%%02X" : starts_with(at, "#[") ? "%c " : "%c", *at);
    text_free(&printable);
}

void write_github_report(Text *out, const Report *report)
{
    EACH (entry, report->ranking->findings) {
        const Finding *finding = *entry;
        const Place place = place_for(report, finding);
        text_add(out, is_notable(finding) && !covering_waiver(report, finding) ? "::warning " : "::notice ");
        if (place.file) {
            text_add(out, "file=");
            add_command_text(out, place.file, "%:,");
            text_format(out, ",line=%d,", place.line ? place.line : 1);
        }
        text_format(out, "title=%s::", finding->property->name.text);
        Text words = {0};
        add_whole_finding(&words, report, finding);
        add_command_text(out, text_string(&words), "%");
        text_add_char(out, '\n');
        text_free(&words);
    }
    if (!selection_is_complete(report->ranking->selection, report->ranking->store))
        text_add(out, "::warning title=aslcheck::The profile is partial.\n");
    for (size_t i = 0; report->gate.outcome > GATE_PASSED && i < report->gate.reasons.count; i++) {
        text_format(out, "::error title=aslcheck gate %s::", gate_outcome_names[report->gate.outcome]);
        add_command_text(out, report->gate.reasons.items[i], "%");
        text_add_char(out, '\n');
    }
}

void write_gitlab_report(Text *out, const Report *report)
{
    json_t *issues = json_array();
    EACH (entry, report->ranking->findings) {
        const Finding *finding = *entry;
        const Place place = anchor_of_place(report->places, place_for(report, finding), finding->experiment);
        const char *level = covering_waiver(report, finding) || !is_notable(finding) ? "info"
                            : finding->severity < 4 * NOTABLE_SEVERITY               ? "minor"
                                                                                     : "major";
        Text words = {0};
        add_whole_finding(&words, report, finding);
        json_array_append_new(issues, json_pack("{so ss ss ss s{so s{si}}}", "description", json_take_text(&words),
                                                "check_name", finding->property->name.text, "fingerprint", finding->id,
                                                "severity", level, "location", "path", json_text(place.file), "lines",
                                                "begin", place.line));
    }
    text_add_json(out, issues);
}
