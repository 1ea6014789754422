/* What a program's file tells of whether and how it can be recorded. */
#ifndef COLLECTOR_SYMBOLS_EXECUTABLES_H
#define COLLECTOR_SYMBOLS_EXECUTABLES_H

#include "base/intern.h"

/* All is false for a script, and for a file that cannot be read. */
typedef struct {
    bool is_binary, is_static, is_set_id;
    bool needs_mpi, needs_runtime; /* as shared libraries; the latter is OpenMP's */
} Executable;

/* As a shell would, on the PATH; else the name itself. */
const char *find_executable(Interner *interner, const char *name);
Executable inspect_executable(const char *path);
/* Whether an OpenMP runtime is linked into it, even if it is stripped. This reads all its constants. */
bool has_runtime_linked_in(const char *path);

#endif
