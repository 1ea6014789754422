#include "engine/history/history_report.h"

#include "base/files.h"
#include "base/number.h"
#include "engine/report/answer.h"
#include "engine/report/formats/page.h"
#include "engine/report/grid.h"
#include "engine/report/wording.h"

enum { LATEST_VERSIONS = 10 };

static void add_version_name(Text *text, const Version *version)
{
    text_add(text, path_basename(version->file));
    if (version->commit)
        text_format(text, " (commit %.10s, %.10s)", version->commit, version->date);
    else
        text_format(text, " (%.10s)", version->date);
}

static void add_shift(Text *text, const Workload *workload, const Shift *shift)
{
    text_format(text,
                shift->kind == SHIFT_RECENT  ? "A change to %s times, too recent to call lasting, at "
                : shift->kind == SHIFT_CREEP ? "A creep to %s times from "
                                             : "A step to %s times at ",
                shift->after > shift->before ? "longer" : "shorter");
    add_version_name(text, &workload->versions.items[shift->first]);
    if (shift->kind == SHIFT_CREEP) {
        text_add(text, " until ");
        add_version_name(text, &workload->versions.items[shift->last]);
    }
    text_add(text, ": ");
    text_add_seconds(text, shift->before);
    text_add(text, " to ");
    text_add_seconds(text, shift->after);
    text_format(text, " (%+.0f%%)%s%s.", 100 * (shift->after / shift->before - 1), shift->culprit ? ", mostly in " : "",
                shift->culprit ? shift->culprit : "");
}

static const char *mark_of(const Workload *workload, size_t index)
{
    static const char *const KINDS[] = {[SHIFT_STEP] = "step", [SHIFT_CREEP] = "creep", [SHIFT_RECENT] = "recent"};
    EACH (shift, workload->shifts)
        if (shift->first == index)
            return KINDS[shift->kind];
    return "";
}

static void add_row(Grid *grid, const Version *version, const char *mark)
{
    text_add_printable(grid_cell(grid, false), version->date);
    Text commit = {0};
    text_format(&commit, "%.10s", version->commit ? version->commit : "");
    text_add_printable(grid_cell(grid, false), text_string(&commit));
    text_free(&commit);
    text_add_printable(grid_cell(grid, false), path_basename(version->file));
    text_add_seconds(grid_cell(grid, true), version->seconds);
    text_add(grid_cell(grid, false), mark);
    Text *cause = grid_cell(grid, false);
    if (version->causes.count) {
        text_format(cause, "%s ", version->causes.items->property->name.text);
        add_gain(cause, version->causes.items->gain, version->causes.items->severity);
    }
}

static void write_workload(Text *out, const Workload *workload, Presentation presentation)
{
    static const char *const columns[] = {"date", "commit", "profile", "time", "change", "largest cause"};
    const size_t count = workload->versions.count;
    text_add_printable(out, workload->name);
    text_format(out, ": %zu version%s\n", count, count == 1 ? "" : "s");
    EACH (shift, workload->shifts) {
        Text words = {0};
        add_shift(&words, workload, shift);
        text_add(out, "- ");
        text_add_wrapped(out, text_string(&words), 2, presentation.width);
        text_free(&words);
    }
    text_add(out, workload->shifts.count ? "\n"
                  : count < 6            ? "A lasting change takes six versions to show.\n\n"
                                         : "No lasting change was found.\n\n");
    Grid grid = {.nr_columns = COUNT_OF(columns)};
    size_t nr_shown = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_add(grid_cell(&grid, i == 3), columns[i]);
    for (size_t i = 0; i < count; i++) {
        const bool is_shown = !presentation.is_brief || !i || i + LATEST_VERSIONS >= count || *mark_of(workload, i) ||
                              *mark_of(workload, i + 1);
        if (is_shown)
            add_row(&grid, &workload->versions.items[i], mark_of(workload, i));
        nr_shown += is_shown;
    }
    grid_write(out, &grid);
    if (nr_shown < count)
        text_format(out, "--all prints the other %zu.\n", count - nr_shown);
}

void write_history_text(Text *out, const VersionHistory *history, Presentation presentation)
{
    EACH (workload, history->workloads) {
        text_add(out, workload == history->workloads.items ? "" : "\n");
        write_workload(out, workload, presentation);
    }
    text_disarm(out);
}

static double gain_of(const Version *version, const char *property)
{
    EACH (cause, version->causes)
        if (cause->property->name.text == property)
            return cause->gain;
    return 0;
}

/* In the order in which they first appear. The caller releases the list. */
static StringList all_causes(const VersionHistory *history)
{
    StringList names = {0};
    Map seen = {0};
    EACH (workload, history->workloads) {
        EACH (version, workload->versions) {
            EACH (cause, version->causes) {
                if (!map_get(&seen, key_of(cause->property), 0))
                    PUSH(names, cause->property->name.text);
                map_put(&seen, key_of(cause->property), 0, &seen);
            }
        }
    }
    map_free(&seen);
    return names;
}

void write_history_csv(Text *out, const VersionHistory *history, Presentation presentation)
{
    (void)presentation;
    StringList causes = all_causes(history);
    text_add(out, "workload,date,commit,profile,change,seconds");
    EACH (cause, causes)
        text_format(out, ",%s", *cause);
    EACH (workload, history->workloads) {
        EACH (version, workload->versions) {
            const char *words[] = {workload->name, version->date, version->commit ? version->commit : "", version->file,
                                   mark_of(workload, (size_t)(version - workload->versions.items))};
            text_add_char(out, '\n');
            for (size_t i = 0; i < COUNT_OF(words); i++) {
                add_csv_field(out, NULL, string_value(words[i]));
                text_add_char(out, ',');
            }
            text_add_number(out, version->seconds);
            EACH (cause, causes) {
                text_add_char(out, ',');
                text_add_number(out, gain_of(version, *cause));
            }
        }
    }
    text_add_char(out, '\n');
    RELEASE(causes);
}

static json_t *json_of_workload(const Workload *workload)
{
    json_t *versions = json_array(), *shifts = json_array();
    Text words = {0};
    EACH (version, workload->versions) {
        json_t *causes = json_object();
        EACH (cause, version->causes)
            json_object_set_new(causes, cause->property->name.text, json_figure(cause->gain));
        add_version_name(&words, version);
        json_array_append_new(versions, json_pack("{so so so so}", "name", json_take_text(&words), "date",
                                                  json_text(version->date), "seconds", json_figure(version->seconds),
                                                  "causes", causes));
    }
    EACH (shift, workload->shifts) {
        add_shift(&words, workload, shift);
        json_array_append_new(shifts, json_pack("{sI sI sb so}", "first", (json_int_t)shift->first, "last",
                                                (json_int_t)shift->last, "is_slower", shift->after > shift->before,
                                                "words", json_take_text(&words)));
    }
    return json_pack("{so so so}", "name", json_text(workload->name), "versions", versions, "shifts", shifts);
}

void write_history_html(Text *out, const VersionHistory *history, Presentation presentation)
{
    (void)presentation;
    json_t *workloads = json_array();
    EACH (workload, history->workloads)
        json_array_append_new(workloads, json_of_workload(workload));
    write_page(out, json_pack("{so}", "workloads", workloads), PAGE_OF_HISTORY);
}
