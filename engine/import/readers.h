/* One reader for each format, and their input. Each gives false after it has reported an error. */
#ifndef ENGINE_IMPORT_READERS_H
#define ENGINE_IMPORT_READERS_H

#include "engine/import/call_tree.h"

bool read_cube(CallTree *tree, const char *path);
bool read_tau(CallTree *tree, const char *path); /* a folder, or any file in it */
bool is_tau_name(const char *name);
bool read_ompp(CallTree *tree, const char *path);

/* trace/trace.c. The first makes an experiment of the trace, and the second adds it to the one that was recorded with
 * it. */
bool import_trace(Store *store, CallTree *tree, const char *anchor);
bool attach_trace(Store *store, CallTree *tree, const char *anchor, Value experiment);

/* input.c */
typedef struct {
    const char *file;
    Text text;
    size_t at, number; /* of the next line's start, and of the last that was given */
} Lines;

/* What packed bytes may expand to. */
size_t most_expanded(size_t packed);
/* Unpacks gzip. The caller frees the bytes, also after a failure. */
bool read_bytes(CallTree *tree, const char *path, Text *bytes);
bool read_lines(CallTree *tree, const char *path, Lines *lines);
/* Without white space around it. NULL at the end. */
char *next_line(Lines *lines);
StringList names_in_folder(CallTree *tree, const char *folder); /* in order */

#endif
