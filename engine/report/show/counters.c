#include <string.h>

#include "engine/report/show/parts.h"

static Value counters_of(const Store *store, Value summary)
{
    return get(store, get(store, summary, ATTR_sums), ATTR_counters);
}

static Value count_of(const Store *store, Value summary, const char *name)
{
    const Value counters = counters_of(store, summary);
    for (size_t i = 0; i < set_count(counters); i++)
        if (string_or(get(store, set_item(counters, i), ATTR_name), NULL) == name)
            return get(store, set_item(counters, i), ATTR_value);
    return UNDEFINED;
}

static StringList counter_names(const Store *store, ValueList summaries)
{
    StringList names = {0};
    Map seen = {0};
    EACH (summary, summaries) {
        const Value counters = counters_of(store, *summary);
        for (size_t i = 0; i < set_count(counters); i++) {
            const char *name = string_or(get(store, set_item(counters, i), ATTR_name), NULL);
            if (name && !map_get(&seen, key_of(name), 0))
                PUSH(names, name);
            map_put(&seen, key_of(name), 0, &seen);
        }
    }
    map_free(&seen);
    return names;
}

static void write_counts(Text *out, const Store *store, ValueList summaries, StringList names,
                         Presentation presentation)
{
    Grid grid = {.nr_columns = names.count + 1};
    EACH (name, names)
        text_add_printable(grid_cell(&grid, true), *name);
    text_add(grid_cell(&grid, false), "region");
    EACH (summary, summaries) {
        EACH (name, names)
            add_value_cell(&grid, store, count_of(store, *summary, *name), FORMAT_COUNT);
        text_add_printable(grid_cell(&grid, false), get(store, get(store, *summary, ATTR_region), ATTR_name).string);
    }
    write_section(out, "Counters (without nested regions and waiting)", &grid, presentation);
}

static Value value_of(Evaluator *evaluator, const Definition *metric, Value region, Value experiment)
{
    evaluator_restart(evaluator);
    return evaluate_function(evaluator, metric, (const Value[]){region, experiment});
}

static void write_rates(Text *out, Evaluator *evaluator, Value experiment, ValueList summaries, const File *metrics,
                        Presentation presentation)
{
    const Store *store = evaluator->store;
    const Value program = get(store, experiment, ATTR_program);
    VECTOR(const Definition *) rates = {0};
    EACH (metric, metrics->definitions)
        if ((*metric)->documentation && !name_is_internal((*metric)->name) && (*metric)->parameters.count == 2 &&
            is_defined(value_of(evaluator, *metric, program, experiment)))
            PUSH(rates, *metric);
    Grid grid = {.nr_columns = rates.count + 1};
    EACH (rate, rates)
        text_add(grid_cell(&grid, true), (*rate)->name.text);
    text_add(grid_cell(&grid, false), "region");
    for (size_t i = 0; i <= summaries.count && rates.count; i++) {
        const Value region = i ? get(store, summaries.items[i - 1], ATTR_region) : program;
        if (i && values_equal(region, program))
            continue;
        EACH (rate, rates)
            add_value_cell(&grid, store, value_of(evaluator, *rate, region, experiment),
                           format_of_unit((*rate)->type.unit));
        text_add_printable(grid_cell(&grid, false), i ? get(store, region, ATTR_name).string : "the whole run");
    }
    write_section(out, "Rates (each is an ASL function of r and e)", &grid, presentation);
    EACH (rate, rates) {
        text_format(out, "%s: ", (*rate)->name.text);
        text_add_printable_bytes(out, (*rate)->documentation, strcspn((*rate)->documentation, "\n"));
        text_add_char(out, '\n');
    }
    RELEASE(rates);
}

void write_counters(Text *out, Evaluator *evaluator, Value experiment, const File *metrics, Presentation presentation)
{
    ValueList summaries = summaries_by_work(evaluator->store, experiment, presentation);
    StringList names = counter_names(evaluator->store, summaries);
    if (names.count) {
        write_counts(out, evaluator->store, summaries, names, presentation);
        write_rates(out, evaluator, experiment, summaries, metrics, presentation);
    }
    RELEASE(names);
    RELEASE(summaries);
}
