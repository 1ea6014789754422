#include "base/table_file.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "base/number.h"

static const char DIGITS[] = "0123456789";

typedef struct {
    Arena *arena;
    TableRows *rows;
    TableRow row;
    size_t line;
} TableReader;

static void take_cell(void *bytes, size_t length, void *context)
{
    TableReader *reader = context;
    PUSH_IN(reader->arena, reader->row.cells,
            (TableCell){arena_string(reader->arena, bytes ? bytes : "", length), NAN});
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    TableReader *reader = context;
    while (reader->row.cells.count && !*LAST(reader->row.cells).text)
        reader->row.cells.count--;
    reader->row.line = reader->line;
    if (reader->row.cells.count)
        PUSH_IN(reader->arena, *reader->rows, reader->row);
    reader->row = (TableRow){0};
}

/* The first that stands between headings. A comma may be a part of one, as in "time, s;calls". */
static char separator_in(const char *text)
{
    bool is_quoted = false;
    for (text += strspn(text, "\n"); *text && (is_quoted || *text != '\n'); text++) {
        is_quoted ^= *text == '"';
        if (!is_quoted && (*text == ';' || *text == '\t'))
            return *text;
    }
    return ',';
}

static bool split_rows(TableReader *reader, const Source *source, Diagnostics *diagnostics)
{
    /* Excel reads and writes such a first line. */
    const bool names_separator = starts_with(source->text, "sep=") && source_line(source, 1).end == strlen("sep=;");
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser,
                  (unsigned char)(names_separator ? source->text[strlen("sep=")] : separator_in(source->text)));
    size_t line = names_separator;
    while (!csv_error(&parser) && ++line <= source->line_starts.count) {
        const Span span = source_line(source, line);
        const size_t length = span.end - span.start + (span.end < source->length);
        reader->line = length ? line : reader->line;
        csv_parse(&parser, source->text + span.start, length, take_cell, end_row, reader);
    }
    const bool is_whole = !csv_error(&parser) && csv_fini(&parser, take_cell, end_row, reader) == 0;
    if (!is_whole)
        diagnose_file(diagnostics, LEVEL_ERROR, source->name, reader->line,
                      "a quote is out of place or not closed; put such a cell in quotes, and double those within it");
    csv_free(&parser);
    return is_whole;
}

/* Of "1,234,567" and its like: the length of the part whose digits are grouped by that character, or 0. */
static size_t grouped_length(const char *text, char mark)
{
    const char *at = text + (*text == '-' || *text == '+');
    const size_t leading = strspn(at, DIGITS);
    if (leading < 1 || leading > 3 || *at == '0' || at[leading] != mark)
        return 0;
    for (at += leading; *at == mark && strspn(at + 1, DIGITS) == 3;)
        at += 4;
    return *at == mark ? 0 : (size_t)(at - text);
}

/* A blank of any width or an apostrophe, with three digits after it, can only part thousands. */
static size_t gap_length(const char *at)
{
    static const char *const gaps[] = {" ", "\u00a0", "\u202f", "'", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (starts_with(at, gaps[i]) && strspn(at + strlen(gaps[i]), DIGITS) == 3)
            return strlen(gaps[i]);
    return 0;
}

/* NAN if the text is no number with that decimal mark. */
static double number_with(const char *text, char decimal_mark)
{
    const char group_mark = decimal_mark == '.' ? ',' : '.';
    const size_t grouped = grouped_length(text, group_mark);
    Text plain = {0};
    for (size_t i = 0; text[i]; i++) {
        i += i && strchr(DIGITS, text[i - 1]) ? gap_length(text + i) : 0;
        if (text[i] != group_mark || i >= grouped)
            text_add_char(&plain, (char)(text[i] == decimal_mark ? '.' : text[i] == group_mark ? '?' : text[i]));
    }
    double number = NAN;
    const char *rest = scan_number(text_string(&plain), &number);
    rest = rest ? rest + strspn(rest, " ") : "?";
    number = strcmp(rest, "%") == 0 ? number / 100 : *rest ? NAN : number;
    text_free(&plain);
    return number;
}

/* "1,234" can be read in two ways, so the file's other numbers decide. Without them a point is taken as usual. */
static bool read_numbers(const Source *source, TableRows rows, bool may_group_by_points, Diagnostics *diagnostics)
{
    const TableCell *only_with[2] = {NULL, NULL}, *doubtful = NULL;
    size_t lines[2] = {0, 0}, doubtful_line = 0;
    for (size_t i = 1; i < rows.count; i++) {
        EACH (cell, rows.items[i].cells) {
            const double with_point = number_with(cell->text, '.'), with_comma = number_with(cell->text, ',');
            const int side = isnan(with_point);
            if (isnan(with_point) != isnan(with_comma) && !only_with[side]) {
                only_with[side] = cell;
                lines[side] = rows.items[i].line;
            } else if (!doubtful && islessgreater(with_point, with_comma) &&
                       (may_group_by_points || strchr(cell->text, ','))) {
                doubtful = cell;
                doubtful_line = rows.items[i].line;
            }
        }
    }
    if (only_with[0] && only_with[1]) {
        diagnose_file(diagnostics, LEVEL_ERROR, source->name, lines[1],
                      "'%s' has a decimal comma, but '%s' in line %zu has a decimal point", only_with[1]->text,
                      only_with[0]->text, lines[0]);
        return false;
    }
    if (doubtful && !only_with[0] && !only_with[1]) {
        diagnose_file(diagnostics, LEVEL_ERROR, source->name, doubtful_line,
                      "'%s' may have three decimals or a separator of thousands", doubtful->text);
        diagnose_hint(diagnostics,
                      "save the numbers without such separators, and with more or fewer decimals than three");
        return false;
    }
    EACH (row, rows)
        EACH (cell, row->cells)
            cell->number = number_with(cell->text, only_with[1] ? ',' : '.');
    return true;
}

bool table_read(Arena *arena, const Source *source, TableRows *rows, Diagnostics *diagnostics)
{
    if (strlen(source->text) < source->length) {
        diagnose_file(diagnostics, LEVEL_ERROR, source->name, 0, "this is no text file; save the sheet as CSV");
        return false;
    }
    if (!split_rows(&(TableReader){arena, rows, .line = 1}, source, diagnostics))
        return false;
    EACH (row, *rows) {
        if (row->cells.count > rows->items->cells.count) {
            diagnose_file(diagnostics, LEVEL_ERROR, source->name, row->line,
                          "this row has %zu cells, but there are %zu headings", row->cells.count,
                          rows->items->cells.count);
            diagnose_hint(diagnostics, "the headings must be the first row, with no title above them; and a cell that "
                                       "holds the separator, as a decimal comma may, needs quotes");
            return false;
        }
        while (row->cells.count < rows->items->cells.count)
            PUSH_IN(arena, row->cells, (TableCell){"", NAN});
    }
    return read_numbers(source, *rows, separator_in(source->text) == ';', diagnostics);
}
