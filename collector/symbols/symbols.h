/* Addresses to files, lines and functions, through libdw. */
#ifndef COLLECTOR_SYMBOLS_SYMBOLS_H
#define COLLECTOR_SYMBOLS_SYMBOLS_H

#include "collector/arch/code_bytes.h"
#include "collector/symbols/location.h"
#include "collector/tables/layout.h"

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
const char *address_in_words(Interner *interner, const char *module, uint64_t offset); /* as in libz.so+0x4970 */
/* A sample's function. One without a symbol goes by its module and start, in brackets. NULL without a module. */
const char *function_label(Interner *interner, const CodeLocation *code);
/* For a construct whose place the program has told as LINE:FILE. The call lends what that leaves open. */
const CodeLocation *locate_told(Symbols *symbols, const char *place, const CodeLocation *call);
bool is_system_module(const char *path);
bool is_system_header(const char *file); /* or one of our own */
/* The linker's name for the function or global that holds this address, or NULL. */
const char *global_symbol(Symbols *symbols, const ModuleRecord *module, Site site);
uint64_t offset_in_global(Symbols *symbols, const ModuleRecord *module, Site site);
bool is_function_start(Symbols *symbols, const ModuleRecord *module, Site site);
bool is_spinning_at(Symbols *symbols, const ModuleRecord *module, Site sample);
CodeBytes function_around(Symbols *symbols, const ModuleRecord *module, Site sample); /* empty if it is not known */
bool is_fortran_module(Symbols *symbols, const ModuleRecord *module);
void symbols_free(Symbols *symbols);

#endif
