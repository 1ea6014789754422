/* A comment for a pull request. */
#include "engine/report/markdown_text.h"

#include <string.h>

#include "base/number.h"
#include "tuning/report/tuning_report.h"

/* The fence is longer than any row of its marks in the code. */
static void write_fenced(Text *out, const char *kind, const char *code)
{
    size_t length = 3;
    for (const char *at = code; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = strspn(at, "`") >= length ? strspn(at, "`") + 1 : length;
    text_repeat(out, "`", length);
    text_format(out, "%s\n", kind);
    while (*code) {
        const size_t size = strcspn(code, "\t\n");
        text_add_printable_bytes(out, code, size);
        text_add_char(out, (char)(code[size] ? code[size] : '\n'));
        code += size + (code[size] != '\0');
    }
    text_repeat(out, "`", length);
    text_add_char(out, '\n');
}

void write_suggestion(Text *out, const LineChange *change)
{
    write_fenced(out, "suggestion", change->text);
}

static void write_result(Text *out, const TuningReport *report)
{
    const Tuning *tuning = report->tuning;
    Text words = {0};
    EACH (change, report->changes) {
        text_format(&words, "%s:%d", change->file->path, change->line);
        if (change->last_line > change->line)
            text_format(&words, "-%d", change->last_line);
        text_add(out, *change->text ? "\nChange " : "\nRemove ");
        markdown_add_text(out, &words);
        text_add(out, ":\n\n");
        write_suggestion(out, change);
    }
    if (tuning->result.environment.count) {
        add_settings(&words, tuning->result.environment);
        text_add(out, "\nRun it with:\n\n");
        write_fenced(out, "sh", text_string(&words));
        text_free(&words);
    }
    EACH (caution, tuning->result.cautions)
        markdown_add_line(out, "\n**Caution:** ", *caution);
    markdown_add_line(out, "\n", tuning->verification);
}

static void write_table(Text *out, const Tuning *tuning)
{
    Text words = {0};
    text_add(out, "\n| finding | promised | won | trials |\n|---|--:|--:|---|\n");
    EACH (lead, tuning->leads) {
        text_add(out, "| ");
        add_lead_name(&words, lead);
        markdown_add_text(out, &words);
        text_add(out, " | ");
        if (lead->promised)
            text_add_seconds(out, lead->promised);
        text_add(out, " | ");
        add_won(out, lead);
        EACH (trial, lead->trials) {
            text_format(out, "%s**%s** ", trial == lead->trials.items ? " | " : "<br>", outcome_names[trial->outcome]);
            add_trial(&words, trial);
            markdown_add_text(out, &words);
        }
        text_add(out, " |\n");
    }
}

void write_tuning_markdown(Text *out, const TuningReport *report)
{
    const Tuning *tuning = report->tuning;
    Text words = {0};
    add_tuning_headline(&words, tuning);
    markdown_add_line(out, "### aslcheck tune\n\n", text_string(&words));
    EACH (gap, tuning->gaps)
        markdown_add_line(out, "\n", *gap);
    if (is_altered(&tuning->result))
        write_result(out, report);
    if (tuning->leads.count)
        write_table(out, tuning);
    text_truncate(&words, 0);
    add_not_offered(&words, tuning);
    if (words.length)
        markdown_add_line(out, "\n", text_string(&words));
    text_free(&words);
}
