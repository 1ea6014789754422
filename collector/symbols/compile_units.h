/*
 * libdw's own searches miss much of OpenMP's code: clang writes no address table, and gcc nests an outlined function
 * in one whose addresses do not include it. So units and functions are searched here.
 */
#ifndef COLLECTOR_SYMBOLS_COMPILE_UNITS_H
#define COLLECTOR_SYMBOLS_COMPILE_UNITS_H

#include "collector/symbols/control_flow.h"
#include "collector/symbols/extents.h"
#include "collector/symbols/location.h"

typedef struct {
    Interner *interner;
    Arena *arena;
    Elf *elf; /* with the code, which a separate debug file lacks */
    Dwarf *dwarf;
    Dwarf_Addr bias;
    Map units, paths, machine_code, lines_with_code, inlined, calls;
} DebugInfo;

typedef struct {
    Dwarf_Die die;
    bool is_local; /* within another function, as a lambda is */
} Subprogram;

typedef struct CompileUnit {
    DebugInfo *info;
    Dwarf_Die die;
    const char *folder;
    bool is_fortran;
    Dwarf_Lines *lines;
    size_t nr_lines;
    VECTOR(Subprogram) functions;
    ExtentList function_extents;
    bool knows_definitions, knows_optimisation;
    VECTOR(SourcePlace) definitions; /* of the user's functions, in order */
    Optimisation optimisation;
} CompileUnit;

typedef struct {
    Dwarf_Addr address;
    SourcePlace place; /* with line 0 for the end of a sequence, and for code that no line accounts for */
} LineRow;

/* The stretch of one function's code around an address. */
typedef struct {
    CompileUnit *unit;
    Dwarf_Die *function;
    Dwarf_Addr start, end;
    bool is_outlined;
    const char *name; /* by the symbol table, or NULL */
} Range;

CompileUnit *unit_at(DebugInfo *info, Dwarf_Addr address); /* or NULL */
Range range_at(CompileUnit *unit, Dwarf_Addr address);     /* without a function if none is there */
/* Its addresses are DWARF's. It is empty if it cannot be read. */
CodeBytes code_section_at(Elf *elf, uint64_t address); /* empty if there is none */
MachineCode code_of(const Range *range);
Dwarf_Die *call_site_of(const Range *range, const Instruction *call); /* or NULL */
const char *string_attribute(Dwarf_Die *die, unsigned name);

LineRow line_row(const CompileUnit *unit, size_t index);
size_t first_row_from(const CompileUnit *unit, Dwarf_Addr address);
/* The last row at or before the address that has a line, and is in the given file if there is one. */
LineRow row_before(const CompileUnit *unit, Dwarf_Addr address, Dwarf_Addr lowest, const char *file);

/* Both add the innermost place first. */
void add_places(const Range *range, Dwarf_Addr address, PlaceList *places);
void add_place_of_entry(const Range *range, Dwarf_Addr address, PlaceList *places);
/* Where the innermost function at the address is defined, inlined or not. */
SourcePlace definition_at(const Range *range, Dwarf_Addr address);

void debug_info_free(DebugInfo *info);

#endif
