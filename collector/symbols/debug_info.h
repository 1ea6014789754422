/* What DWARF says about an address. */
#ifndef COLLECTOR_SYMBOLS_DEBUG_INFO_H
#define COLLECTOR_SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "collector/symbols/location.h"

typedef struct {
    Interner *interner;
    Arena *arena;
    Elf *elf; /* with the code, which a separate debug file lacks */
    Dwarf *dwarf;
    Dwarf_Addr bias;
    Map units;
} DebugInfo;

typedef enum { ADDRESS_OF_ENTRY, ADDRESS_OF_CALL, ADDRESS_OF_SAMPLE } AddressKind;

/* Fills in the places and the optimisation. The symbol at the address may be NULL. */
void debug_info_locate(DebugInfo *info, uint64_t address, AddressKind kind, const char *symbol, CodeLocation *location);

/*
 * A function that ends by jumping to the runtime leaves its own caller's return address, or its entry if the runtime
 * called it. Gives the address after that jump, or 0 if the address is a plain call's.
 */
uint64_t debug_info_real_call(DebugInfo *info, uint64_t address, bool is_entry);

#endif
