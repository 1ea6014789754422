/* Places the calls of the C library's threads, which come through headers and libraries more often than not. */
#ifndef COLLECTOR_CONSTRUCTS_THREAD_PLACES_H
#define COLLECTOR_CONSTRUCTS_THREAD_PLACES_H

#include "collector/constructs/constructs.h"
#include "collector/recording/run.h"

typedef struct {
    const CodeLocation *code;
    SourcePlace place;
} UsersCall;

/* The row's own site if that has a line of the user's, else the nearest such call on its heaviest stack. */
UsersCall users_call_of(Symbols *symbols, const RecordedProcess *process, uint64_t path, Site site);
/* The function that a role's threads run, or NULL. */
const char *function_of_role(Symbols *symbols, const RecordedProcess *process, const RowKey *role);
/* Whether that function is on the stack where a role does most of its work, in any kind of period. */
bool role_works_in(Symbols *symbols, const RecordedProcess *process, const RowKey *role, const char *function);
/* Notes whether a row's lock is the C library's, and the global that most of its waiting was for. */
void describe_lock(Symbols *symbols, const RecordedProcess *process, uint64_t path, Construct *lock);

#endif
