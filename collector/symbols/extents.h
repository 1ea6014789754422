/* DWARF's entries by the addresses that they cover. libdw would walk through all of them for each address. */
#ifndef COLLECTOR_SYMBOLS_EXTENTS_H
#define COLLECTOR_SYMBOLS_EXTENTS_H

#include <elfutils/libdw.h>

#include "base/vector.h"

enum { DEEPEST_SCOPE = 128 };

typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die die;
} Extent;

typedef VECTOR(Extent) ExtentList;

void add_extents(Arena *arena, ExtentList *list, Dwarf_Die *die);
/* What is inlined into the scope itself, and not into other inlined code. */
void add_inlined_extents(Arena *arena, ExtentList *list, Dwarf_Die *scope);
/* All call sites within the scope. Each covers the first or the last byte of its instruction. */
void add_call_extents(Arena *arena, ExtentList *list, Dwarf_Die *scope);
void sort_extents(ExtentList list);
Extent *extent_at(ExtentList sorted, Dwarf_Addr address); /* or NULL */

#endif
