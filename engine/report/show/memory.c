#include "engine/report/show/parts.h"

enum { BRIEF_VARIABLES = 8 };

/* The variable with the most transfers among those not yet shown. */
static size_t next_busiest(const Store *store, Value variables, const bool *is_shown)
{
    size_t busiest = 0;
    double most = -1;
    for (size_t i = 0; i < set_count(variables); i++) {
        const double count = number_or(get(store, set_item(variables, i), ATTR_nr_transfers), 0);
        if (!is_shown[i] && count > most) {
            most = count;
            busiest = i;
        }
    }
    return busiest;
}

void write_variables(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const struct {
        const char *heading;
        AttributeId attribute;
    } columns[] = {{"accesses", ATTR_nr_accesses},
                   {"remote", ATTR_nr_remote_accesses},
                   {"transfers", ATTR_nr_transfers},
                   {"remote", ATTR_nr_remote_transfers},
                   {"samples", ATTR_nr_samples}};
    Grid grid = {.nr_columns = COUNT_OF(columns) + 2};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_add(grid_cell(&grid, true), columns[i].heading);
    text_add(grid_cell(&grid, false), "variable");
    text_add(grid_cell(&grid, false), "region");
    ValueList summaries = summaries_by_work(store, experiment, presentation);
    EACH (summary, summaries) {
        const Value variables = get(store, get(store, *summary, ATTR_sums), ATTR_accessed_variables);
        bool *is_shown = allocate_zeroed(set_count(variables) + 1, sizeof *is_shown);
        for (size_t row = 0; row < set_count(variables) && (row < BRIEF_VARIABLES || !presentation.is_brief); row++) {
            const size_t next = next_busiest(store, variables, is_shown);
            is_shown[next] = true;
            for (size_t i = 0; i < COUNT_OF(columns); i++)
                add_value_cell(&grid, store, get(store, set_item(variables, next), columns[i].attribute), FORMAT_COUNT);
            text_add_printable(grid_cell(&grid, false),
                               string_or(get(store, set_item(variables, next), ATTR_var_name), ""));
            text_add_printable(grid_cell(&grid, false),
                               row ? "" : get(store, get(store, *summary, ATTR_region), ATTR_name).string);
        }
        free(is_shown);
    }
    RELEASE(summaries);
    const bool is_modelled = is_true(get(store, get(store, experiment, ATTR_system), ATTR_has_modelled_nodes));
    write_section(out, is_modelled ? "Variables (on modelled NUMA nodes)" : "Variables", &grid, presentation);
}
