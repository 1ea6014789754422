/* The MPI call sites, the longest first, and the bytes between ranks. */
#include <math.h>

#include "engine/eval/statistics.h"
#include "engine/report/show/parts.h"
#include "engine/report/views/traffic_matrix.h"

enum { BRIEF_SITES = 20, MOST_MATRIX_COLUMNS = 8 };

typedef struct {
    Value summary;
    double seconds;
} CallSite;

static int by_falling_time(const void *a, const void *b)
{
    const CallSite *first = a, *second = b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                             : ORDER(first->summary.bits, second->summary.bits);
}

static void add_ranks(Grid *grid, const Store *store, Value ranks)
{
    SampleList samples = {0};
    Value longest = UNDEFINED;
    for (size_t i = 0; i < set_count(ranks); i++) {
        PUSH(samples, (Sample){number_or(get(store, set_item(ranks, i), ATTR_seconds), 0), 1});
        if (LAST(samples).value > number_or(get(store, longest, ATTR_seconds), -1))
            longest = set_item(ranks, i);
    }
    for (int percent = 0; percent <= 100; percent += 50)
        add_time_cell(grid, samples.count ? samples_percentile(samples, percent) : NAN);
    add_value_cell(grid, store, get(store, longest, ATTR_rank), FORMAT_EXACT);
    RELEASE(samples);
}

void write_mpi_calls(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const char *const headings[] = {"time",    "of MPI", "waiting", "calls", "bytes",
                                           "minimum", "median", "maximum", "rank",  "call"};
    const Value profile = get(store, experiment, ATTR_profile);
    VECTOR(CallSite) sites = {0};
    double total = 0;
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i);
        if (!is_defined(get(store, get(store, summary, ATTR_region), ATTR_mpi_function)))
            continue;
        PUSH(sites, (CallSite){summary, number_or(get(store, get(store, summary, ATTR_mpi_calls), ATTR_seconds),
                                                  number_or(get(store, get(store, summary, ATTR_sums), ATTR_mpi), 0))});
        total += LAST(sites).seconds;
    }
    SORT(sites, by_falling_time);
    Grid grid = {.nr_columns = COUNT_OF(headings)};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        text_add(grid_cell(&grid, i + 1 < COUNT_OF(headings)), headings[i]);
    for (size_t i = 0; i < sites.count && (i < BRIEF_SITES || !presentation.is_brief); i++) {
        const Value summary = sites.items[i].summary;
        add_time_cell(&grid, sites.items[i].seconds);
        add_value_cell(&grid, store, float_value(sites.items[i].seconds / total), FORMAT_PERCENT);
        add_time_cell(&grid, number_or(get(store, get(store, summary, ATTR_sums), ATTR_mpi_wait), NAN));
        add_value_cell(&grid, store, get(store, summary, ATTR_nr_executions), FORMAT_COUNT);
        add_value_cell(&grid, store, get(store, get(store, summary, ATTR_mpi_calls), ATTR_nr_bytes), FORMAT_BYTES);
        add_ranks(&grid, store, get(store, summary, ATTR_rank_calls));
        text_add_printable(grid_cell(&grid, false), get(store, get(store, summary, ATTR_region), ATTR_name).string);
    }
    write_section(out, "MPI calls (the time on one rank from minimum to maximum, and the rank with that maximum)",
                  &grid, presentation);
    RELEASE(sites);
}

static void add_rank_range(Text *cell, const TrafficMatrix *matrix, size_t index)
{
    const size_t first = index * matrix->ranks_in_cell,
                 last = (index + 1 < matrix->size ? first + matrix->ranks_in_cell : matrix->nr_ranks) - 1;
    text_format(cell, "%zu", first);
    if (last > first)
        text_format(cell, "-%zu", last);
}

void write_mpi_traffic(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    Arena arena = {0};
    const TrafficMatrix matrix = traffic_matrix(&arena, store, experiment, MOST_MATRIX_COLUMNS);
    Grid grid = {.nr_columns = matrix.size + 1};
    text_add(grid_cell(&grid, true), "from \\ to");
    for (size_t i = 0; i < matrix.size; i++)
        add_rank_range(grid_cell(&grid, true), &matrix, i);
    for (size_t cell = 0; cell < matrix.size * matrix.size; cell++) {
        if (cell % matrix.size == 0)
            add_rank_range(grid_cell(&grid, true), &matrix, cell / matrix.size);
        add_value_cell(&grid, store, matrix.nr_messages[cell] > 0 ? float_value(matrix.bytes[cell]) : UNDEFINED,
                       FORMAT_BYTES);
    }
    write_section(out, "Messages between ranks, without collective and one-sided operations", &grid, presentation);
    arena_free(&arena);
}
