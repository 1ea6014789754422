/* Finds the user's own code in a chain of calls that may begin in the system's libraries or headers. */
#ifndef COLLECTOR_RECORD_USER_CODE_H
#define COLLECTOR_RECORD_USER_CODE_H

#include "collector/record/scribe.h"

typedef struct {
    SourcePlace place;
    const CodeLocation *code; /* NULL if there is no such call */
} UserCode;

/* Passes over so many of the user's calls. The sites are return addresses, innermost first, and 0 where there is none.
 */
UserCode find_user_code(Scribe *scribe, const RecordedProcess *process, const Site *sites, size_t count,
                        size_t skipped);
/* As in "solver.c:12"; without debug information, a function or an address. */
const char *user_code_in_words(const Scribe *scribe, UserCode code);
/* A CodePlace, or undefined. */
Value add_code_place(const Scribe *scribe, UserCode code);

#endif
