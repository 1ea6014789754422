/* Rewrites a directive's lines, in the style of its file. */
#ifndef TUNING_EDITS_DIRECTIVE_TEXT_H
#define TUNING_EDITS_DIRECTIVE_TEXT_H

#include "tuning/edits/edits.h"

/* The text is the directive's lines with line feeds between them, perhaps after other edits. */
void edit_directive_text(Text *text, const Edit *edit);

#endif
