/* Edits as changed lines, as whole files and as a patch. All keep the line ends that a file has. */
#ifndef TUNING_EDITS_PATCH_H
#define TUNING_EDITS_PATCH_H

#include "tuning/edits/edits.h"

typedef struct {
    const EditedFile *file;
    int line, last_line;
    const char *text; /* that takes their place, with a line feed after each line */
} LineChange;

typedef VECTOR(LineChange) LineChangeList;

/* By file and line, in the interner's arena. Of edits that collide, the first counts. */
LineChangeList changes_of(Interner *interner, EditList edits);
void write_changed_file(Text *out, const EditedFile *file, LineChangeList changes);
/* A unified diff for "patch -p1". */
void write_patch(Text *out, LineChangeList changes);

#endif
