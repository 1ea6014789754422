#include "engine/report/show/parts.h"

#include <math.h>

#include "base/number.h"
#include "base/style.h"
#include "engine/eval/describe.h"

void write_title(Text *out, const char *title, Presentation presentation)
{
    text_add_char(out, '\n');
    text_style(out, presentation.colour, STYLE_BOLD);
    text_add(out, title);
    text_style(out, presentation.colour, STYLE_PLAIN);
    text_add_char(out, '\n');
}

void write_section(Text *out, const char *title, Grid *grid, Presentation presentation)
{
    Text unused = {0};
    const bool has_rows = grid->cells.count > grid->nr_columns;
    if (has_rows)
        write_title(out, title, presentation);
    grid_write(has_rows ? out : &unused, grid);
    text_free(&unused);
}

void add_time_cell(Grid *grid, double seconds)
{
    Text *cell = grid_cell(grid, true);
    if (isnan(seconds))
        text_add(cell, "-");
    else if (seconds == 0)
        text_add(cell, "0");
    else
        text_add_seconds(cell, seconds);
}

void add_value_cell(Grid *grid, const Store *store, Value value, Format format)
{
    if (is_defined(value))
        describe_value(grid_cell(grid, true), store, value, format);
    else
        text_add(grid_cell(grid, true), "-");
}

typedef struct {
    Value summary;
    double work;
} Weighed;

static int by_work(const void *a, const void *b)
{
    const Weighed *first = a, *second = b;
    return first->work != second->work ? ORDER(second->work, first->work)
                                       : ORDER(first->summary.bits, second->summary.bits);
}

ValueList summaries_by_work(const Store *store, Value experiment, Presentation presentation)
{
    const Value profile = get(store, experiment, ATTR_profile);
    const double least =
        presentation.is_brief ? SMALLEST_BRIEF_SHARE * number_or(get(store, experiment, ATTR_wall_time), 0) : 0;
    VECTOR(Weighed) all = {0};
    for (size_t i = 0; i < set_count(profile); i++)
        PUSH(all, (Weighed){set_item(profile, i),
                            number_or(get(store, get(store, set_item(profile, i), ATTR_sums), ATTR_work), least)});
    SORT(all, by_work);
    ValueList summaries = {0};
    EACH (entry, all)
        if (entry->work >= least)
            PUSH(summaries, entry->summary);
    RELEASE(all);
    return summaries;
}

ValueList members_of_all(const Store *store, Value experiment, AttributeId attribute)
{
    const Value profile = get(store, experiment, ATTR_profile);
    ValueList members = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value set = get(store, get(store, set_item(profile, i), ATTR_sums), attribute);
        for (size_t j = 0; j < set_count(set); j++)
            PUSH(members, set_item(set, j));
    }
    return members;
}

void write_values(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const AttributeId figures[] = {ATTR_count, ATTR_sum, ATTR_minimum, ATTR_maximum, ATTR_last};
    Grid grid = {.nr_columns = COUNT_OF(figures) + 2};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        text_add(grid_cell(&grid, true), attribute_names[figures[i]]);
    text_add(grid_cell(&grid, false), "value");
    text_add(grid_cell(&grid, false), "region");
    const Value profile = get(store, experiment, ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value values = get(store, set_item(profile, i), ATTR_values);
        for (size_t j = 0; j < set_count(values); j++) {
            for (size_t k = 0; k < COUNT_OF(figures); k++)
                add_value_cell(&grid, store, get(store, set_item(values, j), figures[k]),
                               k ? FORMAT_EXACT : FORMAT_COUNT);
            text_add_printable(grid_cell(&grid, false), string_or(get(store, set_item(values, j), ATTR_name), ""));
            text_add_printable(grid_cell(&grid, false),
                               get(store, get(store, set_item(profile, i), ATTR_region), ATTR_name).string);
        }
    }
    write_section(out, "Values", &grid, presentation);
}
