/* A stripped module has no names for its functions, but its unwind table still says where each begins. */
#ifndef COLLECTOR_SYMBOLS_UNWIND_BOUNDS_H
#define COLLECTOR_SYMBOLS_UNWIND_BOUNDS_H

#include <libelf.h>
#include <stdint.h>

typedef struct {
    uint64_t start; /* 0 if it is not known */
    uint64_t end;   /* the next one's start; for the last, UINT64_MAX */
} FunctionBounds;

FunctionBounds function_by_unwind_table(Elf *elf, uint64_t address);

#endif
