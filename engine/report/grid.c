#include "engine/report/grid.h"

Text *grid_cell(Grid *grid, bool is_right_aligned)
{
    PUSH(grid->cells, (GridCell){.is_right_aligned = is_right_aligned});
    return &LAST(grid->cells).text;
}

static size_t width_of(const GridCell *cell)
{
    return utf8_count(cell->text.bytes, cell->text.length);
}

void grid_write(Text *out, Grid *grid)
{
    size_t *widths = allocate_zeroed(grid->nr_columns, sizeof *widths);
    for (size_t i = 0; i < grid->cells.count; i++)
        if (width_of(&grid->cells.items[i]) > widths[i % grid->nr_columns])
            widths[i % grid->nr_columns] = width_of(&grid->cells.items[i]);
    size_t blanks = 0; /* held back, so that no line ends in any */
    for (size_t i = 0; i < grid->cells.count; i++) {
        GridCell *cell = &grid->cells.items[i];
        const size_t padding = widths[i % grid->nr_columns] - width_of(cell);
        if (cell->text.length) {
            text_repeat(out, " ", blanks + (cell->is_right_aligned ? padding : 0));
            text_add(out, cell->text.bytes);
            blanks = cell->is_right_aligned ? 2 : padding + 2;
        } else {
            blanks += padding + 2;
        }
        if ((i + 1) % grid->nr_columns == 0) {
            text_add_char(out, '\n');
            blanks = 0;
        }
        text_free(&cell->text);
    }
    free(widths);
    RELEASE(grid->cells);
}
