/* What DWARF says about an address. */
#ifndef COLLECTOR_SYMBOLS_DEBUG_INFO_H
#define COLLECTOR_SYMBOLS_DEBUG_INFO_H

#include "collector/symbols/compile_units.h"

typedef enum { ADDRESS_OF_ENTRY, ADDRESS_OF_CALL, ADDRESS_OF_SAMPLE } AddressKind;

/* Fills in the places and the optimisation. The symbol at the address may be NULL. */
void debug_info_locate(DebugInfo *info, uint64_t address, AddressKind kind, const char *symbol, CodeLocation *location);

#endif
