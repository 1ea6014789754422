/* A stripped module has no names for its functions, but its unwind table still says where each begins. */
#ifndef COLLECTOR_SYMBOLS_UNWIND_BOUNDS_H
#define COLLECTOR_SYMBOLS_UNWIND_BOUNDS_H

#include <libelf.h>
#include <stdint.h>

uint64_t function_start_by_unwind_table(Elf *elf, uint64_t address); /* or 0 */

#endif
