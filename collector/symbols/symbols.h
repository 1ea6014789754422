/* Addresses to files, lines and functions, through libdw. */
#ifndef COLLECTOR_SYMBOLS_SYMBOLS_H
#define COLLECTOR_SYMBOLS_SYMBOLS_H

#include "base/intern.h"
#include "base/vector.h"
#include "collector/tables/layout.h"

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

typedef struct Binary Binary;

/* Set the interner; the rest starts as zero. */
typedef struct {
    Interner *interner;
    Arena arena;
    VECTOR(Binary *) binaries;
    Map locations;
    StringList replaced; /* modules whose file is no longer the one that ran */
} Symbols;

/* The module may be NULL. */
const CodeLocation *locate(Symbols *symbols, const ModuleRecord *module, Site site);
/* The same for a call that may be the last thing that its function does, and so may be compiled as a jump. */
const CodeLocation *locate_last_call(Symbols *symbols, const ModuleRecord *module, Site site);
/* For a sample: no more than its function and places, and in the system's libraries no places. */
const CodeLocation *locate_sample(Symbols *symbols, const ModuleRecord *module, Site site);
/* For a construct whose place the program has told as LINE:FILE. The call lends what that leaves open. */
const CodeLocation *locate_told(Symbols *symbols, const char *place, const CodeLocation *call);
bool is_system_module(const char *path);
bool is_system_header(const char *file); /* or one of our own */
/* The linker's name for the function or global that holds this address, or NULL. */
const char *global_symbol(Symbols *symbols, const ModuleRecord *module, Site site);
bool is_fortran_module(Symbols *symbols, const ModuleRecord *module);
void symbols_free(Symbols *symbols);
bool is_static_executable(const char *path);
bool needs_library(const char *executable, const char *name_start);

#endif
