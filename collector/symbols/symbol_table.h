/* A module's symbols by address. libdw would read all of them for each address. */
#ifndef COLLECTOR_SYMBOLS_SYMBOL_TABLE_H
#define COLLECTOR_SYMBOLS_SYMBOL_TABLE_H

#include <elfutils/libdwfl.h>

#include "base/vector.h"

typedef struct {
    uint64_t start, size;
    const char *name;
    int rank; /* among the names of one address, the highest counts */
} SizedSymbol;

typedef struct {
    VECTOR(SizedSymbol) symbols;
    size_t nr_lookups;
} SymbolTable;

SymbolTable symbol_table_read(Arena *arena, Dwfl_Module *module);
/* In a stripped library the nearest symbol is mostly another function, so the address must lie within it. Or NULL. */
const SizedSymbol *symbol_around(SymbolTable *table, uint64_t address);

#endif
