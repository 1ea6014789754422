/* A table for a terminal: columns as wide as their cells. */
#ifndef ENGINE_REPORT_GRID_H
#define ENGINE_REPORT_GRID_H

#include "base/text.h"
#include "base/vector.h"

typedef struct {
    Text text;
    bool is_right_aligned;
} GridCell;

/* Set nr_columns; the rest starts as zero. Cells are added row by row. */
typedef struct {
    size_t nr_columns;
    VECTOR(GridCell) cells;
} Grid;

/* Adds an empty cell, to be filled with printable text before the next is added. */
Text *grid_cell(Grid *grid, bool is_right_aligned);
/* Writes the table and frees it. */
void grid_write(Text *out, Grid *grid);

#endif
