/* The writers of a tuning, and the words that they share. */
#ifndef TUNING_REPORT_TUNING_REPORT_H
#define TUNING_REPORT_TUNING_REPORT_H

#include "engine/report/report.h"
#include "tuning/edits/patch.h"
#include "tuning/tuning.h"

typedef struct {
    const Tuning *tuning;
    LineChangeList changes; /* of its result */
    const char *patch_path; /* where that was written, or NULL */
    Presentation presentation;
} TuningReport;

void write_tuning_text(Text *out, const TuningReport *report);
void write_tuning_json(Text *out, const TuningReport *report);
void write_tuning_markdown(Text *out, const TuningReport *report);
/* The lines in a block that GitHub and GitLab offer to apply, within a comment on the old ones. */
void write_suggestion(Text *out, const LineChange *change);

extern const char *const outcome_names[TRIAL_WON + 1];

void add_tuning_headline(Text *text, const Tuning *tuning);
/* As in: load_imbalance at solver.c:11 */
void add_lead_name(Text *text, const Lead *lead);
/* As in: 138 ms (120 ms to 160 ms) */
void add_won(Text *text, const Lead *lead);
/* As in: schedule(guided), since it took 104% of the original's time */
void add_trial(Text *text, const Trial *trial);
/* The findings for which no trial is known, as a sentence; nothing if there are none. */
void add_not_offered(Text *text, const Tuning *tuning);
/* As a shell reads it. */
void add_settings(Text *text, StringList environment);

#endif
