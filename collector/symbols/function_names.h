/* From a linker's symbol to the name that a programmer wrote. */
#ifndef COLLECTOR_SYMBOLS_FUNCTION_NAMES_H
#define COLLECTOR_SYMBOLS_FUNCTION_NAMES_H

#include <stdbool.h>

#include "base/intern.h"

/*
 * Without parameters, template arguments and the compilers' suffixes, so that all clones of a function have one name.
 * For an outlined function that is the function around it; NULL if the symbol does not say which.
 */
const char *function_name(Interner *interner, const char *symbol);
/* Fortran ignores the case of names, and flang gives the program's in capitals. */
const char *in_lower_case(Interner *interner, const char *name);
bool is_outlined_symbol(const char *symbol);

#endif
