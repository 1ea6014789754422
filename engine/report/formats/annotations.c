/* The formats that put each finding beside its line: for editors, GitHub Actions and GitLab Code Quality. */
#include <string.h>

#include "base/json.h"
#include "engine/report/review_wording.h"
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

static void begin_line(Text *out, Place place)
{
    text_add_printable(out, place.file ? place.file : place.module ? place.module : "aslcheck");
    if (place.file && place.line)
        text_format(out, ":%d", place.line);
    text_add(out, ": warning: ");
}

void write_lines_report(Text *out, const Report *report)
{
    EACH (finding, report->ranking->findings) {
        begin_line(out, place_for(report, *finding));
        add_printable_finding(out, report, *finding);
        text_format(out, " [%s]\n", (*finding)->property->name.text);
    }
    const ReviewNotices notices = review_notices(report);
    EACH (notice, notices) {
        begin_line(out, notice->place);
        text_add_printable(out, notice->words);
        text_format(out, " [%s]\n", notice->kind);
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

static void write_command(Text *out, const char *level, Place place, const char *title, const char *words)
{
    text_format(out, "::%s ", level);
    if (place.file) {
        text_add(out, "file=");
        add_command_text(out, place.file, "%:,");
        text_format(out, ",line=%d,", place.line ? place.line : 1);
    }
    text_format(out, "title=%s::", title);
    add_command_text(out, words, "%");
    text_add_char(out, '\n');
}

/* GitHub shows only the first ten warnings of a step, so the comparison's come first. */
void write_github_report(Text *out, const Report *report)
{
    const ReviewNotices notices = review_notices(report);
    EACH (notice, notices)
        write_command(out, "warning", notice->place, notice->kind, notice->words);
    EACH (finding, report->ranking->findings) {
        Text words = {0};
        add_whole_finding(&words, report, *finding);
        write_command(
            out, is_notable(report->ranking, *finding) && !covering_waiver(report, *finding) ? "warning" : "notice",
            place_for(report, *finding), (*finding)->property->name.text, text_string(&words));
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

static json_t *gitlab_issue(const Report *report, Place place, const char *check, const char *id, const char *level,
                            const char *words)
{
    const Place anchor = anchor_of_place(report->places, place, report->ranking->selection->typical);
    return json_pack("{so ss ss ss s{so s{si}}}", "description", json_text(words), "check_name", check, "fingerprint",
                     id, "severity", level, "location", "path", json_text(anchor.file), "lines", "begin", anchor.line);
}

void write_gitlab_report(Text *out, const Report *report)
{
    json_t *issues = json_array();
    EACH (entry, report->ranking->findings) {
        const Finding *finding = *entry;
        const char *level = covering_waiver(report, finding) || !is_notable(report->ranking, finding) ? "info"
                            : finding->severity < report->ranking->major_severity                     ? "minor"
                                                                                                      : "major";
        Text words = {0};
        add_whole_finding(&words, report, finding);
        json_array_append_new(issues, gitlab_issue(report, place_for(report, finding), finding->property->name.text,
                                                   finding->id, level, text_string(&words)));
        text_free(&words);
    }
    const ReviewNotices notices = review_notices(report);
    EACH (notice, notices)
        json_array_append_new(issues,
                              gitlab_issue(report, notice->place, notice->kind, notice->id, "major", notice->words));
    text_add_json(out, issues);
}
