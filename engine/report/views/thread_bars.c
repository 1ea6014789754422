#include "engine/report/views/thread_bars.h"

#include <math.h>

#include "base/number.h"
#include "base/style.h"
#include "engine/report/views/thread_times.h"

enum { BAR_CELLS = 20, MOST_ROWS = 4, MOST_COLUMNS = 32 };

static void write_row(Text *out, const ThreadTimes *times, ThreadTimesList all, double longest, bool colour)
{
    const double work = times->seconds[TIME_WORK], total = total_time(times->seconds);
    const size_t busy = (size_t)lround(BAR_CELLS * work / longest), whole = (size_t)lround(BAR_CELLS * total / longest);
    text_add(out, "thread ");
    text_add_thread(out, times, all);
    text_add(out, " ");
    text_style(out, colour, STYLE_GREEN);
    text_repeat(out, "\u2588", busy);
    text_style(out, colour, STYLE_RED);
    text_repeat(out, "\u2591", whole - busy);
    text_style(out, colour, STYLE_PLAIN);
    text_repeat(out, " ", BAR_CELLS - whole);
    const char *separator = " ";
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++) {
        if (group == TIME_WORK || times->seconds[group] >= 0.02 * longest) {
            text_format(out, "%s%s ", separator, time_group_names[group]);
            text_add_seconds(out, times->seconds[group]);
            separator = ", ";
        }
    }
    text_add_char(out, '\n');
}

/* For a wide team the bars stand upright, and neighbours share one if need be. */
static void write_columns(Text *out, ThreadTimesList all, double longest, bool colour)
{
    static const char *const heights[] = {"\u2581", "\u2582", "\u2583", "\u2584",
                                          "\u2585", "\u2586", "\u2587", "\u2588"};
    const size_t per_column = (all.count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    double least = INFINITY, most = 0;
    text_format(out, "%zu threads ", all.count);
    text_style(out, colour, STYLE_GREEN);
    for (size_t first = 0; first < all.count; first += per_column) {
        double work = 0;
        size_t count = 0;
        for (; count < per_column && first + count < all.count; count++) {
            const double seconds = all.items[first + count].seconds[TIME_WORK];
            work += seconds;
            least = fmin(least, seconds);
            most = fmax(most, seconds);
        }
        text_add(out, heights[lround(7 * fmin(work / (double)count / longest, 1))]);
    }
    text_style(out, colour, STYLE_PLAIN);
    text_add(out, " work ");
    text_add_seconds(out, least);
    text_add(out, " to ");
    text_add_seconds(out, most);
    text_add(out, " of ");
    text_add_seconds(out, longest);
    text_add_char(out, '\n');
}

void write_thread_bars(Text *out, const Store *store, Value region, Value experiment, const char *indent, bool colour)
{
    ThreadTimesList all = thread_times(store, region, experiment);
    const Value sums = get(store, store_summary(store, region, experiment), ATTR_sums);
    const bool is_program = values_equal(region, get(store, experiment, ATTR_program));
    double longest = 0, nested = is_program ? 0 : number_or(get(store, sums, ATTR_duration), 0), own = 0;
    bool has_work = true;
    EACH (times, all) {
        nested -= total_time(times->seconds);
        own += total_time(times->seconds) - (isnan(times->seconds[TIME_WAITING]) ? 0 : times->seconds[TIME_WAITING]);
        longest = fmax(longest, total_time(times->seconds));
        has_work &= !isnan(times->seconds[TIME_WORK]);
    }
    /* Where most of the work is in nested regions, the bars would show threads that do nothing. */
    const bool draws = has_work && !(nested > own) && !is_defined(get(store, region, ATTR_mpi_function)) &&
                       longest > 0 && longest < 1e300;
    for (size_t i = 0; draws && i < (all.count > MOST_ROWS ? 1 : all.count); i++) {
        text_add(out, indent);
        if (all.count > MOST_ROWS)
            write_columns(out, all, longest, colour);
        else
            write_row(out, &all.items[i], all, longest, colour);
    }
    RELEASE(all);
}
