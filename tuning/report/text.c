#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/style.h"
#include "tuning/report/tuning_report.h"

enum { OUTCOME_COLUMNS = 11 };

/* Empties the words. */
static void write_paragraph(Text *out, const TuningReport *report, const char *lead, Text *words)
{
    if (words->length) {
        text_add(out, lead);
        text_add_wrapped(out, text_string(words), strlen(lead), report->presentation.width);
    }
    text_free(words);
}

static void write_sentence(Text *out, const TuningReport *report, const char *lead, const char *sentence)
{
    Text words = {0};
    text_add(&words, sentence);
    write_paragraph(out, report, lead, &words);
}

static void write_lines(Text *out, const TuningReport *report, char mark, const char *at, const char *end)
{
    for (; at < end; at += strcspn(at, "\n") + 1) {
        text_style(out, report->presentation.colour, mark == '+' ? STYLE_GREEN : STYLE_RED);
        text_format(out, "  %c ", mark);
        text_add_printable_bytes(out, at, strcspn(at, "\n"));
        text_style(out, report->presentation.colour, STYLE_PLAIN);
        text_add_char(out, '\n');
    }
}

static void write_result(Text *out, const TuningReport *report)
{
    const Tuning *tuning = report->tuning;
    Text words = {0};
    EACH (change, report->changes) {
        const Source *source = change->file->code.source;
        text_format(&words, "%s:%d", change->file->path, change->line);
        write_paragraph(out, report, "", &words);
        write_lines(out, report, '-', source->text + source_line(source, (size_t)change->line).start,
                    source->text + source_line(source, (size_t)change->last_line).end);
        write_lines(out, report, '+', change->text, change->text + strlen(change->text));
    }
    if (report->changes.count && report->patch_path)
        text_format(&words, "These edits are in %s, for \"patch -p1\" at the source root.", report->patch_path);
    else if (report->changes.count)
        text_add(&words, "Your files are unchanged; --patch FILE writes these edits as a patch.");
    write_paragraph(out, report, "", &words);
    if (tuning->result.environment.count) {
        add_settings(&words, tuning->result.environment);
        text_add(out, "Run it with:\n  ");
        text_add_printable(out, text_string(&words));
        text_add_char(out, '\n');
        text_free(&words);
    }
    EACH (caution, tuning->result.cautions)
        write_sentence(out, report, "Caution: ", *caution);
    write_sentence(out, report, "", tuning->verification);
}

static void write_lead(Text *out, const TuningReport *report, const Lead *lead)
{
    Text words = {0};
    add_lead_name(&words, lead);
    text_add(&words, lead->promised ? ": promised " : ": ");
    if (lead->promised)
        text_add_seconds(&words, lead->promised);
    text_add(&words, lead->promised ? ", won " : "won ");
    add_won(&words, lead);
    text_add_char(out, '\n');
    write_paragraph(out, report, "", &words);
    EACH (trial, lead->trials) {
        char outcome[OUTCOME_COLUMNS + 1];
        snprintf(outcome, sizeof outcome, "  %-9s", outcome_names[trial->outcome]);
        add_trial(&words, trial);
        write_paragraph(out, report, outcome, &words);
    }
}

void write_tuning_text(Text *out, const TuningReport *report)
{
    const Tuning *tuning = report->tuning;
    Text words = {0};
    add_tuning_headline(&words, tuning);
    text_style(out, report->presentation.colour, STYLE_BOLD);
    write_paragraph(out, report, "", &words);
    text_style(out, report->presentation.colour, STYLE_PLAIN);
    EACH (gap, tuning->gaps)
        write_sentence(out, report, "", *gap);
    if (is_altered(&tuning->result)) {
        text_add_char(out, '\n');
        write_result(out, report);
    }
    EACH (lead, tuning->leads)
        write_lead(out, report, lead);
    add_not_offered(&words, tuning);
    text_add(out, words.length ? "\n" : "");
    write_paragraph(out, report, "", &words);
}
