/* Adds the rows of all processes to the accounts of their constructs. */
#ifndef COLLECTOR_CONVERT_ROWS_H
#define COLLECTOR_CONVERT_ROWS_H

#include "collector/convert/conversion.h"

void account_rows(Conversion *conversion);

#endif
