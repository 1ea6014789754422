/* Plain threads: their roles, the calls in which they wait, and for how long how many of them ran. */
#include "base/number.h"
#include "engine/report/show/parts.h"
#include "engine/report/views/region_tree.h"

enum { BAR_CELLS = 30, BRIEF_WAITS = 8 };

static Grid headed_grid(const char *const *headings, size_t count)
{
    Grid grid = {.nr_columns = count};
    for (size_t i = 0; i < count; i++)
        text_add(grid_cell(&grid, i + 1 < count), headings[i]);
    return grid;
}

static void write_role_table(Text *out, const Store *store, Value profile, Presentation presentation)
{
    static const char *const headings[] = {"count", "from", "until", "CPU time", "waiting", "role"};
    static const AttributeId times[] = {ATTR_start, ATTR_end, ATTR_cpu_time, ATTR_waiting};
    Grid grid = headed_grid(headings, COUNT_OF(headings));
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i), role = get(store, summary, ATTR_role);
        if (!is_defined(role))
            continue;
        add_value_cell(&grid, store, get(store, summary, ATTR_nr_executions), FORMAT_COUNT);
        for (size_t j = 0; j < COUNT_OF(times); j++)
            add_value_cell(&grid, store, get(store, role, times[j]), FORMAT_TIME);
        Text *name = grid_cell(&grid, false);
        text_add_printable(name, get(store, get(store, summary, ATTR_region), ATTR_name).string);
        if (is_defined(get(store, role, ATTR_name))) {
            text_add(name, ", named ");
            text_add_printable(name, get(store, role, ATTR_name).string);
        }
    }
    write_section(out, "Plain threads by role", &grid, presentation);
}

typedef struct {
    Value summary;
    double seconds;
} WaitingCall;

static int by_seconds(const void *a, const void *b)
{
    const WaitingCall *first = a, *second = b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                             : ORDER(first->summary.bits, second->summary.bits);
}

static void write_waits(Text *out, const Store *store, Value profile, Presentation presentation)
{
    static const char *const headings[] = {"count", "time in it", "call"};
    VECTOR(WaitingCall) calls = {0};
    for (size_t i = 0; i < set_count(profile); i++)
        if (number_or(get(store, set_item(profile, i), ATTR_time_in_call), 0) > 0)
            PUSH(calls, (WaitingCall){set_item(profile, i), get(store, set_item(profile, i), ATTR_time_in_call).real});
    SORT(calls, by_seconds);
    Grid grid = headed_grid(headings, COUNT_OF(headings));
    for (size_t i = 0; i < calls.count && (i < BRIEF_WAITS || !presentation.is_brief); i++) {
        add_value_cell(&grid, store, get(store, calls.items[i].summary, ATTR_nr_executions), FORMAT_COUNT);
        add_time_cell(&grid, calls.items[i].seconds);
        add_region_label(grid_cell(&grid, false), store, get(store, calls.items[i].summary, ATTR_region));
    }
    write_section(out, "Where they wait (a loss only while a CPU is idle)", &grid, presentation);
    RELEASE(calls);
}

static void write_concurrency(Text *out, const Store *store, Value levels, Presentation presentation)
{
    static const char *const headings[] = {"running", "time", "share", ""};
    double whole = 0;
    for (size_t i = 0; i < set_count(levels); i++)
        whole += number_or(get(store, set_item(levels, i), ATTR_seconds), 0);
    Grid grid = headed_grid(headings, COUNT_OF(headings));
    for (size_t i = 0; i < set_count(levels) && whole > 0; i++) {
        const double seconds = number_or(get(store, set_item(levels, i), ATTR_seconds), 0);
        if (presentation.is_brief && seconds < SMALLEST_BRIEF_SHARE * whole)
            continue;
        add_value_cell(&grid, store, get(store, set_item(levels, i), ATTR_nr_running), FORMAT_COUNT);
        add_time_cell(&grid, seconds);
        text_add_percent(grid_cell(&grid, true), seconds / whole);
        text_repeat(grid_cell(&grid, false), "\u2588", (size_t)(BAR_CELLS * seconds / whole + 0.5));
    }
    write_section(out, "How many threads ran at once", &grid, presentation);
}

void write_roles(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    write_role_table(out, store, get(store, experiment, ATTR_profile), presentation);
    write_waits(out, store, get(store, experiment, ATTR_profile), presentation);
    write_concurrency(out, store, get(store, experiment, ATTR_concurrency), presentation);
}
