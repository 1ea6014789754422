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

typedef struct {
    const char *module; /* its path, or NULL */
    int64_t module_time;
    uint64_t offset;
    const char *function; /* from the symbol table, or NULL */
    PlaceList places;     /* the innermost inlined function first; none without debug information */
    Optimisation optimisation;
    bool is_gnu; /* compiled by gcc, g++ or gfortran */
    /* For gcc's calls, which may have no line of their own: the code that one lets into, and that which jumps to it. */
    bool has_own_line;
    PlaceList entered, origins;
} CodeLocation;

#endif
