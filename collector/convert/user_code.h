/* Finds the user's own code in a chain of calls that may begin in the system's libraries or headers. */
#ifndef COLLECTOR_CONVERT_USER_CODE_H
#define COLLECTOR_CONVERT_USER_CODE_H

#include "collector/convert/conversion.h"

typedef struct {
    SourcePlace place;
    const CodeLocation *code; /* NULL if there is no such call */
} UserCode;

/* Passes over so many of the user's calls. The sites are return addresses, innermost first, or 0 for none. */
UserCode find_user_code(Conversion *conversion, const RecordedProcess *process, const Site *sites, size_t count,
                        size_t skipped);
/* As in "solver.c:12"; without debug information, a function or an address. */
const char *user_code_in_words(const Conversion *conversion, UserCode code);
/* A CodePlace, or undefined. */
Value add_code_place(const Conversion *conversion, UserCode code);
/* Of that class or a subclass. With a file, it gets what reports need to quote its line. */
Value add_quotable_place(Conversion *conversion, ClassId class, SourcePlace place);

/* variable_names.c: fills the map with an interned name for each process and variable number. */
void name_variables(Conversion *conversion, Map *names);
const char *name_of_global(Conversion *conversion, const ModuleRecord *module, Site address);

#endif
