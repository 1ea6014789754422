/* Users' text in Markdown, as neither markup, nor a link, nor a mention. */
#ifndef ENGINE_REPORT_MARKDOWN_TEXT_H
#define ENGINE_REPORT_MARKDOWN_TEXT_H

#include "base/text.h"

/* Frees the text. */
void markdown_add_text(Text *out, Text *text);
/* The lead is markup. Ends the line. */
void markdown_add_line(Text *out, const char *lead, const char *sentence);

#endif
