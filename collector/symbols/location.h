/* What is known of an address in the code. */
#ifndef COLLECTOR_SYMBOLS_LOCATION_H
#define COLLECTOR_SYMBOLS_LOCATION_H

#include <stdbool.h>

#include "base/intern.h"
#include "base/vector.h"

typedef struct {
    const char *file; /* absolute, unless the binary does not say from where */
    int line;
    const char *function; /* or NULL */
} SourcePlace;

typedef VECTOR(SourcePlace) PlaceList;

typedef enum { OPTIMISATION_UNKNOWN, OPTIMISATION_OFF, OPTIMISATION_ON } Optimisation;

/* How the code gets to a call. gfortran gives no line to calls of procedures that it knows by an interface. */
typedef struct {
    SourcePlace procedure; /* its first line; without a function if it is outlined */
    int last_line;         /* of the procedure's lines, the one that ran last before; or 0 */
    size_t nr_like_calls;  /* of the same function, since then */
} Approach;

typedef struct {
    const char *module; /* its path, or NULL */
    int64_t module_time;
    uint64_t offset;
    const char *function;    /* from the symbol table, or NULL */
    uint64_t function_start; /* of a sample without a symbol, by the unwind table; or 0 */
    bool is_outlined;
    PlaceList places; /* the innermost inlined function first; none without debug information */
    Optimisation optimisation;
    bool is_gnu;   /* compiled by gcc, g++ or gfortran */
    bool is_flang; /* or by another Fortran compiler on LLVM */
    /* For gcc's calls, which may have no line of their own: the code that one lets into, and that which jumps to it. */
    bool has_own_line;
    PlaceList entered, origins;
    Approach approach;              /* in Fortran */
    const struct CompileUnit *unit; /* or NULL */
} CodeLocation;

/* Whether the location's compile unit has any code from those lines. */
bool has_code_in_lines(const CodeLocation *location, const char *file, int first, int last);

#endif
