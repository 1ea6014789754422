/* Reads lines from the standard input: through libedit, with history and completion, where there is a terminal. */
#ifndef CLI_LINE_EDITOR_H
#define CLI_LINE_EDITOR_H

#include "engine/api/analysis.h"

typedef struct LineEditor LineEditor;

LineEditor *line_editor_open(aslcheck_analysis *analysis, bool is_interactive);
/* Appends the next line, without its end. False at the end of the input. */
bool line_editor_read(LineEditor *editor, const char *prompt, Text *line);
void line_editor_close(LineEditor *editor);

#endif
