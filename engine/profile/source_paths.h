/* How a profile names files: relative to the source root where it can, and never with a user's name. */
#ifndef ENGINE_PROFILE_SOURCE_PATHS_H
#define ENGINE_PROFILE_SOURCE_PATHS_H

#include "base/intern.h"
#include "base/source.h"

/* The absolute path of the given folder; with NULL, of the git top level, else of the working folder. */
const char *source_root(Interner *interner, const char *given);
/* Replaces home folders by ~ and any other part of an absolute path that is the user's name by $USER. */
const char *hide_user(Interner *interner, const char *text);
/* Undoes hide_user for the present user. */
const char *reveal_user(Interner *interner, const char *path);
const char *line_digest(Interner *interner, Span line);

#endif
