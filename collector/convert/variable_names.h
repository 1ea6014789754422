/* Names the variables that the processes recorded. Those of one name are one variable. */
#ifndef COLLECTOR_CONVERT_VARIABLE_NAMES_H
#define COLLECTOR_CONVERT_VARIABLE_NAMES_H

#include "collector/convert/user_code.h"

/* Fills the map with an interned name for each process and variable number. */
void name_variables(Conversion *conversion, Map *names);

#endif
