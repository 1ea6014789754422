#include <string.h>

#include "engine/report/show/parts.h"

enum { BRIEF_FILES = 8, NR_COLUMNS = 7 };

static const struct {
    const char *heading;
    AttributeId attribute;
    Format format;
} columns[NR_COLUMNS] = {
    {"reads", ATTR_nr_reads, FORMAT_COUNT},   {"read", ATTR_bytes_read, FORMAT_BYTES},
    {"writes", ATTR_nr_writes, FORMAT_COUNT}, {"written", ATTR_bytes_written, FORMAT_BYTES},
    {"opens", ATTR_nr_opens, FORMAT_COUNT},   {"seeks", ATTR_nr_seeks, FORMAT_COUNT},
    {"syncs", ATTR_nr_syncs, FORMAT_COUNT},
};

typedef struct {
    const char *name;
    double seconds, figures[NR_COLUMNS];
} FileTotal;

static int by_seconds(const void *a, const void *b)
{
    const FileTotal *first = *(FileTotal *const *)a, *second = *(FileTotal *const *)b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                             : strcmp(first->name, second->name);
}

static void add_calls(FileTotal *total, const Store *store, Value calls)
{
    static const AttributeId times[] = {ATTR_read_time, ATTR_write_time, ATTR_open_time, ATTR_seek_time,
                                        ATTR_sync_time};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        total->seconds += number_or(get(store, calls, times[i]), 0);
    for (size_t i = 0; i < NR_COLUMNS; i++)
        total->figures[i] += number_or(get(store, calls, columns[i].attribute), 0);
}

void write_files(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    ValueList all = members_of_all(store, experiment, ATTR_files);
    Arena arena = {0};
    Map by_name = {0};
    VECTOR(FileTotal *) totals = {0};
    EACH (calls, all) {
        const char *name = string_or(get(store, *calls, ATTR_name), "");
        FileTotal *total = map_get(&by_name, key_of(name), 0);
        if (!total) {
            map_put(&by_name, key_of(name), 0, total = arena_copy(&arena, &(FileTotal){.name = name}, sizeof *total));
            PUSH_IN(&arena, totals, total);
        }
        add_calls(total, store, *calls);
    }
    SORT(totals, by_seconds);
    Grid grid = {.nr_columns = NR_COLUMNS + 2};
    text_add(grid_cell(&grid, true), "time");
    for (size_t i = 0; i < NR_COLUMNS; i++)
        text_add(grid_cell(&grid, true), columns[i].heading);
    text_add(grid_cell(&grid, false), "file");
    for (size_t row = 0; row < totals.count && (row < BRIEF_FILES || !presentation.is_brief); row++) {
        add_time_cell(&grid, totals.items[row]->seconds);
        for (size_t i = 0; i < NR_COLUMNS; i++)
            add_value_cell(&grid, store, float_value(totals.items[row]->figures[i]), columns[i].format);
        text_add_printable(grid_cell(&grid, false), totals.items[row]->name);
    }
    write_section(out, "Files (system calls)", &grid, presentation);
    RELEASE(all);
    map_free(&by_name);
    arena_free(&arena);
}
