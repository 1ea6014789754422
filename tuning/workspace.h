/* A temporary folder, with two copies of the source root if there is something to build. */
#ifndef TUNING_WORKSPACE_H
#define TUNING_WORKSPACE_H

#include <time.h>

#include "base/diagnostics.h"
#include "base/intern.h"

typedef enum { SIDE_ORIGINAL, SIDE_EDITED, NR_SIDES } Side;

/* Set the first three. All paths are absolute. */
typedef struct {
    Interner *interner;
    Diagnostics *diagnostics;
    const char *root;
    const char *start;            /* the user's working folder */
    const char *folder;           /* NULL until it is made */
    const char *copies[NR_SIDES]; /* NULL without copies */
} Workspace;

/* These give false after an error. Copying also ends when a signal asks to stop. */
bool workspace_open(Workspace *workspace);
bool workspace_copy_root(Workspace *workspace);
/* Goes to the place in that copy that stands for the working folder. */
bool workspace_enter(const Workspace *workspace, Side side);
/* Replaces a file of the edited copy, so that a build sees it as new. */
bool workspace_write(const Workspace *workspace, const char *path, const Text *content);
/* A program, object or library below the user's own root that was written since then, or NULL. */
const char *built_in_root_since(const Workspace *workspace, struct timespec since);
/* Writes the user's root for that of a copy. */
void workspace_hide_copies(const Workspace *workspace, Text *text);
/* Returns to the working folder, and removes all. */
void workspace_close(Workspace *workspace);

#endif
