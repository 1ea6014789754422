/* How a profile names files: relative to the source root where it can, and never with a user's name. */
#ifndef ENGINE_PROFILE_SOURCE_PATHS_H
#define ENGINE_PROFILE_SOURCE_PATHS_H

#include "base/intern.h"
#include "base/source.h"

/* The absolute path of the given folder; with NULL, of the git top level, else of the working folder. */
const char *source_root(Interner *interner, const char *given);
/* The git top level above an absolute path, else that path. */
const char *source_root_around(Interner *interner, const char *start);
/* Replaces home folders by ~ and any other part of an absolute path that is the user's name by $USER. */
const char *hide_user(Interner *interner, const char *text);
/* Undoes hide_user for the present user. */
const char *reveal_user(Interner *interner, const char *path);
const char *line_digest(Interner *interner, Span line);
/* The digests of the first three lines of code among those, with blanks between. */
const char *code_digest(Interner *interner, const Source *source, int first_line, int last_line);

#endif
