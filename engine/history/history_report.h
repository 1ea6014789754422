/* The writers of a history. */
#ifndef ENGINE_HISTORY_HISTORY_REPORT_H
#define ENGINE_HISTORY_HISTORY_REPORT_H

#include "engine/history/history.h"
#include "engine/report/report.h"

void write_history_text(Text *out, const VersionHistory *history, Presentation presentation);
void write_history_csv(Text *out, const VersionHistory *history, Presentation presentation);
void write_history_html(Text *out, const VersionHistory *history, Presentation presentation);

#endif
