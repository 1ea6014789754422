/* Paths, and output files that appear whole or not at all. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/diagnostics.h"
#include "base/intern.h"

const char *path_basename(const char *path);
const char *path_folder(Interner *interner, const char *path);
/* The path as seen from folder (if it is relative), without "." and ".." parts. Touches no file. */
const char *path_join(Interner *interner, const char *folder, const char *path);
/* The rest of path below folder, or path itself if it lies elsewhere. */
const char *path_below(const char *folder, const char *path);
/* Whether one path is the end of the other, as solver.c is of src/solver.c. */
bool paths_agree(const char *a, const char *b);
const char *temporary_folder(void);
/* A new, empty file in that folder, whose name ends in .xml; or NULL, with errno set. */
const char *temporary_xml_file(Interner *interner);
/* Absolute and without links; NULL if there is no such file. */
const char *path_resolved(Interner *interner, const char *path);
bool path_exists(const char *path);
bool same_file(const char *a, const char *b);

/* Reports now what would keep output_write from working, and leaves nothing behind. */
bool output_check(const char *path, Diagnostics *diagnostics);
/* Replaces the file only once the new one is whole. A name that ends in .gz is compressed. */
bool output_write(const char *path, const Text *content, Diagnostics *diagnostics);

#endif
