/* A CSV file as spreadsheets save it: with commas, semicolons or tabs, and with a decimal point or comma. */
#ifndef BASE_TABLE_FILE_H
#define BASE_TABLE_FILE_H

#include "base/diagnostics.h"

typedef struct {
    const char *text;
    double number; /* NAN if it is none */
} TableCell;

typedef struct {
    size_t line;
    VECTOR(TableCell) cells; /* one for each heading */
} TableRow;

/* The first row has the headings. Empty rows are left out. */
typedef VECTOR(TableRow) TableRows;

/* False after an error. */
bool table_read(Arena *arena, const Source *source, TableRows *rows, Diagnostics *diagnostics);

#endif
