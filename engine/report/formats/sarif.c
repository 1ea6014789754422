/* SARIF 2.1.0, for code scanning. A refinement is no result of its own, since it is the same loss. */
#include <libxml/uri.h>
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "config.h"
#include "engine/report/review_wording.h"
#include "engine/report/wording.h"

typedef struct {
    const Report *report;
    json_t *rules, *results;
    StringList names; /* in the order of the rules */
} Log;

/* SARIF reads [x](y) in a message as a link, and {0} as a placeholder. */
static json_t *message_of(const char *words)
{
    Text text = {0};
    for (; *words; words++) {
        if (strchr("[]{}", *words))
            text_add_char(&text, (char)(strchr("[]", *words) ? '\\' : *words));
        text_add_char(&text, *words);
    }
    return json_pack("{so}", "text", json_take_text(&text));
}

static json_int_t rule_index(Log *log, const char *name, const char *help)
{
    for (size_t i = 0; i < log->names.count; i++)
        if (strcmp(log->names.items[i], name) == 0)
            return (json_int_t)i;
    help = help ? help : name;
    const size_t first_sentence = strcspn(help, ".");
    Text brief = {0};
    text_add_bytes(&brief, help, first_sentence + (help[first_sentence] == '.'));
    json_array_append_new(log->rules, json_pack("{ss so so so s{s[s]}}", "id", name, "shortDescription",
                                                message_of(text_string(&brief)), "fullDescription", message_of(help),
                                                "help", message_of(help), "properties", "tags", "performance"));
    text_free(&brief);
    PUSH(log->names, name);
    return (json_int_t)log->names.count - 1;
}

static json_t *artifact_of(const char *file)
{
    Text uri = {0};
    text_add(&uri, file[0] == '/' ? "file://" : "");
    xmlChar *escaped = xmlURIEscapeStr((const xmlChar *)file, (const xmlChar *)"/");
    text_add(&uri, (const char *)escaped);
    xmlFree(escaped);
    return json_pack("{so ss*}", "uri", json_take_text(&uri), "uriBaseId", file[0] == '/' ? NULL : "%SRCROOT%");
}

/* GitHub refuses a whole log in which one result has no file or no line. */
static json_t *locations_of(Places *places, const Finding *finding)
{
    const Value region = pointed_at(located_part(places->store, finding));
    const Place place = place_of(places, region);
    const Place anchor = anchor_of_place(places, place, finding->experiment);
    const char *name = place.function ? place.function : string_or(get(places->store, region, ATTR_name), "program");
    return json_pack("[{s[{so}] s{so s{si}}}]", "logicalLocations", "name", json_text(name), "physicalLocation",
                     "artifactLocation", artifact_of(anchor.file), "region", "startLine", anchor.line);
}

/* Takes the words. GitHub knows an alert again by primaryLocationLineHash alone. */
static json_t *add_result(Log *log, Places *places, const Finding *finding, const char *level, Text *words)
{
    json_t *result =
        json_pack("{ss sI ss so so s{ss ss+} s{so so so}}", "ruleId", finding->property->name.text, "ruleIndex",
                  rule_index(log, finding->property->name.text, finding->property->documentation), "level", level,
                  "message", message_of(text_string(words)), "locations", locations_of(places, finding),
                  "partialFingerprints", "aslcheckId/v1", finding->id, "primaryLocationLineHash", finding->id, ":1",
                  "properties", "severity", json_figure(finding->severity), "gainSeconds", json_figure(finding->gain),
                  "confidence", json_figure(round(finding->confidence * 1000) / 1000));
    text_free(words);
    if (log->report->waivers.count) /* either all results have this, or none */
        json_object_set_new(result, "suppressions", json_array());
    json_array_append_new(log->results, result);
    return result;
}

static void add_finding(Log *log, const Finding *finding)
{
    static const char *const states[] = {[CHANGE_NEW] = "new",
                                         [CHANGE_WORSE] = "updated",
                                         [CHANGE_UNCHANGED] = "unchanged",
                                         [CHANGE_BETTER] = "updated"};
    const Difference *difference = difference_of(log->report->comparison, finding);
    const Waiver *waiver = covering_waiver(log->report, finding);
    Text words = {0};
    add_whole_finding(&words, log->report, finding);
    json_t *result = add_result(log, log->report->places, finding,
                                is_notable(log->report->ranking, finding) ? "warning" : "note", &words);
    if (difference)
        json_object_set_new(result, "baselineState", json_string(states[difference->change]));
    if (waiver)
        json_object_set_new(result, "suppressions",
                            json_pack("[{ss so}]", "kind", "external", "justification", json_text(waiver->reason)));
}

static void add_fixed(Log *log, const Finding *finding)
{
    Text words = {0};
    text_add(&words, "Fixed: ");
    add_outcome_of_fix(&words, log->report->comparison, finding);
    json_t *result = add_result(log, log->report->baseline_places, finding, "none", &words);
    json_object_update_new(result, json_pack("{ss ss}", "kind", "pass", "baselineState", "absent"));
}

static void add_notice(Log *log, const ReviewNotice *notice)
{
    const Place anchor = anchor_of_place(log->report->places, notice->place, log->report->ranking->selection->typical);
    json_t *result =
        json_pack("{ss sI ss so s[{s{so s{si}}}] s{ss+} ss}", "ruleId", notice->kind, "ruleIndex",
                  rule_index(log, notice->kind, "What the comparison with the baseline has found."), "level", "warning",
                  "message", message_of(notice->words), "locations", "physicalLocation", "artifactLocation",
                  artifact_of(anchor.file), "region", "startLine", anchor.line, "partialFingerprints",
                  "primaryLocationLineHash", notice->id, ":1", "baselineState", "new");
    if (log->report->waivers.count)
        json_object_set_new(result, "suppressions", json_array());
    json_array_append_new(log->results, result);
}

static json_t *invocation_of(const Ranking *ranking)
{
    json_t *notifications = json_array();
    EACH (experiment, ranking->selection->experiments) {
        const Value gaps = get(ranking->store, *experiment, ATTR_gaps);
        for (size_t i = 0; i < set_count(gaps); i++)
            json_array_append_new(notifications, json_pack("{ss so}", "level", "warning", "message",
                                                           message_of(set_item(gaps, i).string)));
    }
    EACH (note, ranking->notes)
        if ((*note)->message)
            json_array_append_new(notifications,
                                  json_pack("{ss so}", "level", "note", "message", message_of((*note)->message)));
    return json_pack("{sb so}", "executionSuccessful",
                     selection_is_complete(ranking->selection, ranking->store) && !ranking->has_errors,
                     "toolExecutionNotifications", notifications);
}

void write_sarif_report(Text *out, const Report *report)
{
    Log log = {report, json_array(), .results = json_array()};
    EACH (finding, report->ranking->findings)
        add_finding(&log, *finding);
    for (size_t i = 0; report->comparison && i < report->comparison->differences.count; i++)
        if (report->comparison->differences.items[i].change == CHANGE_FIXED)
            add_fixed(&log, report->comparison->differences.items[i].before);
    const ReviewNotices notices = review_notices(report);
    EACH (notice, notices)
        add_notice(&log, notice);
    text_add_json(out, json_pack("{ss ss s[{s{s{ss ss so}} s[o] so}]}", "$schema",
                                 "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                                 "driver", "name", "aslcheck", "version", PACKAGE_VERSION, "rules", log.rules,
                                 "invocations", invocation_of(report->ranking), "results", log.results));
    RELEASE(log.names);
}
