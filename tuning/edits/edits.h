/* Turns a trial's word, such as "schedule(guided)", into edits of the directives at a finding's place. */
#ifndef TUNING_EDITS_EDITS_H
#define TUNING_EDITS_EDITS_H

#include "collector/constructs/constructs.h"

typedef struct {
    const char *path; /* below the source root, with no link in it */
    Text saved;       /* its bytes, with their line ends; in the arena */
    SourceFile code;
} EditedFile;

typedef enum { EDIT_SET_CLAUSE, EDIT_UNSHARE, EDIT_REMOVE } EditKind;

typedef struct {
    const EditedFile *file;
    const Directive *directive;
    EditKind kind;
    const char *name;      /* of the clause, or of the variable that leaves the shared clause */
    const char *arguments; /* of the clause; may be empty */
} Edit;

typedef VECTOR(Edit) EditList;

/* Set the first two; the rest starts as zero. All that it makes lives in the interner's arena. */
typedef struct {
    Interner *interner;
    const char *root;
    Map files;
} Editor;

/* Adds the edits, or adds none and says why. The path is below the root. */
const char *plan_edit(Editor *editor, const char *path, int line, const char *word, EditList *edits);
/* Whether both decide the same thing, so that only one can be made. */
bool edits_collide(const Edit *a, const Edit *b);
void editor_free(Editor *editor);

#endif
