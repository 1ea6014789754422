/* Each thread's times. Many processes are summed up, not listed. */
#include <math.h>

#include "engine/eval/statistics.h"
#include "engine/report/show/parts.h"
#include "engine/report/views/thread_times.h"

enum { MOST_LISTED = 16, NR_BUSIEST = 3 };

static int by_falling_work(const void *a, const void *b)
{
    const ThreadTimes *first = *(const ThreadTimes *const *)a, *second = *(const ThreadTimes *const *)b;
    const int order = ORDER(second->seconds[TIME_WORK], first->seconds[TIME_WORK]);
    return order ? order : ORDER(first, second);
}

static void add_times(Grid *grid, const double *seconds, const bool *is_shown)
{
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        if (is_shown[group])
            add_time_cell(grid, seconds[group]);
}

static void add_percentile(Grid *grid, ThreadTimesList threads, const bool *is_shown, const char *name, double percent)
{
    double seconds[NR_TIME_GROUPS];
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++) {
        SampleList samples = {0};
        EACH (times, threads)
            if (!isnan(times->seconds[group]))
                PUSH(samples, (Sample){times->seconds[group], 1});
        seconds[group] = samples.count ? samples_percentile(samples, percent) : NAN;
        RELEASE(samples);
    }
    text_add(grid_cell(grid, true), name);
    add_times(grid, seconds, is_shown);
}

void write_threads(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    ThreadTimesList threads = thread_times(store, get(store, experiment, ATTR_program), experiment);
    VECTOR(const ThreadTimes *) listed = {0};
    bool is_shown[NR_TIME_GROUPS] = {false};
    Grid grid = {.nr_columns = 1};
    EACH (times, threads) {
        PUSH(listed, times);
        for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
            is_shown[group] |= !isnan(times->seconds[group]);
    }
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        grid.nr_columns += is_shown[group];
    text_add(grid_cell(&grid, true), "thread");
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        if (is_shown[group])
            text_add(grid_cell(&grid, true), time_group_names[group]);
    const bool sums_up =
        presentation.is_brief && threads.count > MOST_LISTED && threads.items[0].process != LAST(threads).process;
    if (sums_up) {
        add_percentile(&grid, threads, is_shown, "minimum", 0);
        add_percentile(&grid, threads, is_shown, "median", 50);
        add_percentile(&grid, threads, is_shown, "maximum", 100);
        SORT(listed, by_falling_work);
        listed.count = NR_BUSIEST;
    }
    EACH (times, listed) {
        text_add_thread(grid_cell(&grid, true), *times, threads);
        add_times(&grid, (*times)->seconds, is_shown);
    }
    write_section(out, sums_up ? "Threads (and the three with most work; --all lists every one)" : "Threads", &grid,
                  presentation);
    RELEASE(listed);
    RELEASE(threads);
}
