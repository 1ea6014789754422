#include "engine/experiments/figures.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/table_file.h"
#include "engine/eval/selection.h"

enum { MOST_ROWS = 20000, MOST_COLUMNS = 200 };

typedef enum {
    COLUMN_REGION,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_EXPERIMENT,
    COLUMN_THREADS,
    COLUMN_PARAMETER,
    COLUMN_FIGURE
} ColumnRole;

typedef struct {
    Store *store;
    const char *path;
    Diagnostics *diagnostics;
    const TableCell *headings;
    VECTOR(ColumnRole) roles;
    ValueList regions;
} FigureJoin;

static Value named(const Store *store, Value set, const char *name)
{
    for (size_t i = 0; i < set_count(set); i++)
        if (same_ignoring_case(string_or(get(store, set_item(set, i), ATTR_name), ""), name))
            return set_item(set, i);
    return UNDEFINED;
}

static ColumnRole role_of(const Store *store, const char *heading)
{
    static const char *const keys[] = {"region", "file", "line", "experiment", "threads"};
    for (ColumnRole role = 0; role < COUNT_OF(keys); role++)
        if (same_ignoring_case(heading, keys[role]))
            return role;
    EACH (experiment, store->experiments)
        if (is_defined(named(store, get(store, *experiment, ATTR_run_parameters), heading)))
            return COLUMN_PARAMETER;
    return COLUMN_FIGURE;
}

/* NULL without such a column. */
static const char *cell_for(const FigureJoin *join, const TableRow *row, ColumnRole role)
{
    for (size_t i = 0; i < join->roles.count; i++)
        if (join->roles.items[i] == role)
            return row->cells.items[i].text;
    return NULL;
}

static bool read_headings(FigureJoin *join, const TableRow *row)
{
    join->headings = row->cells.items;
    EACH (heading, row->cells) {
        PUSH(join->roles, role_of(join->store, heading->text));
        for (const TableCell *earlier = join->headings; earlier < heading; earlier++) {
            if (*heading->text && same_ignoring_case(earlier->text, heading->text)) {
                diagnose_file(join->diagnostics, LEVEL_ERROR, join->path, row->line,
                              "two columns have the heading '%s'", heading->text);
                return false;
            }
        }
    }
    if (cell_for(join, row, COLUMN_REGION) || (cell_for(join, row, COLUMN_FILE) && cell_for(join, row, COLUMN_LINE)))
        return true;
    diagnose_file(join->diagnostics, LEVEL_ERROR, join->path, row->line,
                  "the first row needs the heading 'region', or 'file' and 'line'");
    return false;
}

/* An empty cell fits every experiment. */
static bool fits_experiment(const FigureJoin *join, const TableRow *row, size_t index)
{
    const Store *store = join->store;
    const Value experiment = store->experiments.items[index];
    for (size_t i = 0; i < join->roles.count; i++) {
        const ColumnRole role = join->roles.items[i];
        const TableCell cell = row->cells.items[i];
        const Value parameter = named(store, get(store, experiment, ATTR_run_parameters), join->headings[i].text),
                    text =
                        role == COLUMN_PARAMETER ? get(store, parameter, ATTR_text) : get(store, experiment, ATTR_name);
        const double number = role == COLUMN_EXPERIMENT
                                  ? (double)index + 1
                                  : number_or(role == COLUMN_THREADS ? get(store, experiment, ATTR_nr_threads)
                                                                     : get(store, parameter, ATTR_value),
                                              NAN);
        if (role >= COLUMN_EXPERIMENT && role <= COLUMN_PARAMETER && *cell.text && cell.number != number &&
            !same_ignoring_case(cell.text, string_or(text, "")))
            return false;
    }
    return true;
}

static bool add_to_summary(const FigureJoin *join, const TableRow *row, Value summary)
{
    Store *store = join->store;
    const Value earlier = get(store, summary, ATTR_joined_figures);
    ValueList figures = {0};
    for (size_t i = 0; i < set_count(earlier); i++)
        PUSH(figures, set_item(earlier, i));
    bool is_new = true;
    for (size_t i = 0; i < join->roles.count && is_new; i++) {
        const TableCell cell = row->cells.items[i];
        if (join->roles.items[i] != COLUMN_FIGURE || !*cell.text || !*join->headings[i].text)
            continue;
        is_new = !is_defined(named(store, earlier, join->headings[i].text));
        if (!is_new)
            diagnose_file(join->diagnostics, LEVEL_ERROR, join->path, row->line,
                          "'%s' has its '%s' from an earlier row already",
                          get(store, get(store, summary, ATTR_region), ATTR_name).string, join->headings[i].text);
        PUSH(figures, store_named_value(store, join->headings[i].text, cell.text, cell.number));
    }
    put_set(store, summary, ATTR_joined_figures, figures);
    RELEASE(figures);
    return is_new;
}

static bool join_row(const FigureJoin *join, const TableRow *row)
{
    Store *store = join->store;
    const char *name = cell_for(join, row, COLUMN_REGION);
    if (!name)
        name = intern_format(store->spec->interner, "%s:%s", cell_for(join, row, COLUMN_FILE),
                             cell_for(join, row, COLUMN_LINE));
    ValueList found = regions_named(store, join->regions, name);
    bool is_sound = found.count <= 1, is_used = false;
    if (!is_sound)
        diagnose_file(join->diagnostics, LEVEL_ERROR, join->path, row->line,
                      "'%s' names several regions, such as '%s' and '%s'", name,
                      get(store, found.items[0], ATTR_name).string, get(store, found.items[1], ATTR_name).string);
    for (size_t i = 0; is_sound && found.count && i < store->experiments.count; i++) {
        const Value summary = fits_experiment(join, row, i)
                                  ? store_summary(store, found.items[0], store->experiments.items[i])
                                  : UNDEFINED;
        store->owner = (uint32_t)i + 1;
        is_used |= is_defined(summary);
        is_sound = !is_defined(summary) || add_to_summary(join, row, summary);
    }
    store->owner = 0;
    if (is_sound && !is_used)
        diagnose_file(join->diagnostics, LEVEL_WARNING, join->path, row->line,
                      found.count ? "this row is not used, as no such run has '%s'"
                                  : "this row is not used, as the profile has no region '%s'",
                      name);
    RELEASE(found);
    return is_sound;
}

/* A column of texts is as it should be, but one text among numbers would go missing from a sum. */
static void warn_of_texts(const FigureJoin *join, TableRows rows, size_t column)
{
    const TableRow *text = NULL;
    bool has_number = false;
    for (const TableRow *row = &LAST(rows); row > rows.items; row--) {
        const TableCell cell = row->cells.items[column];
        has_number |= !isnan(cell.number);
        text = *cell.text && isnan(cell.number) ? row : text;
    }
    if (text && has_number)
        diagnose_file(join->diagnostics, LEVEL_WARNING, join->path, text->line, "'%s' under '%s' is no number",
                      text->cells.items[column].text, join->headings[column].text);
}

bool join_figures(Store *store, const char *path, Diagnostics *diagnostics)
{
    Arena arena = {0};
    TableRows rows = {0};
    const Source *source = source_read(&arena, path);
    if (!source)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "cannot read: %s", strerror(errno));
    bool is_joined = source && table_read(&arena, source, &rows, diagnostics);
    if (is_joined && (!rows.count || rows.count > MOST_ROWS || rows.items->cells.count > MOST_COLUMNS)) {
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "expected from 1 to %d rows, of at most %d cells", MOST_ROWS,
                      MOST_COLUMNS);
        is_joined = false;
    }
    FigureJoin join = {store, path, diagnostics, .roles = {0}};
    store_list(store, store_model_class(store, CLASS_Region), UNDEFINED, &join.regions);
    is_joined = is_joined && read_headings(&join, rows.items);
    for (size_t i = 0; is_joined && i < join.roles.count; i++)
        if (join.roles.items[i] == COLUMN_FIGURE)
            warn_of_texts(&join, rows, i);
    for (size_t i = 1; is_joined && i < rows.count; i++)
        is_joined = join_row(&join, &rows.items[i]);
    RELEASE(join.regions);
    RELEASE(join.roles);
    arena_free(&arena);
    return is_joined;
}
