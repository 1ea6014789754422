#include "engine/report/forecast_table.h"

#include "base/number.h"
#include "engine/report/wording.h"

const char *const forecast_columns[NR_FORECAST_COLUMNS] = {"threads", "time", "speed-up", "limited by"};

static void add_limit(Text *text, Places *places, const ForecastPoint *point)
{
    if (!point->limit.property) {
        text_add(text, "no finding");
        return;
    }
    const Place place = place_of(places, point->limit_place);
    text_add(text, point->limit.property->name.text);
    if (place.file && place.line) {
        text_add(text, " at ");
        text_add_printable(text, place.file);
        text_format(text, ":%d", place.line);
    }
    text_add(text, ", ");
    add_gain(text, point->limit.gain, point->limit.severity);
}

void add_forecast_cell(Text *text, Places *places, const ForecastPoint *point, size_t column)
{
    if (column == 0)
        text_format(text, "%s %d", point->is_modelled ? "predicted" : "measured", point->nr_threads);
    else if (column == 1)
        text_add_seconds(text, point->seconds);
    else if (column == 2)
        text_format(text, "%.1f", point->speed_up);
    else
        add_limit(text, places, point);
}

void add_paying_threads(Text *text, const Forecast *forecast)
{
    const ForecastPoint *next = NULL;
    EACH (point, forecast->points)
        next = !next && point->is_modelled && point->nr_threads > forecast->paying_threads ? point : next;
    if (!next)
        text_format(text, "%d threads are worth having; name further sizes to find where more stop paying.",
                    forecast->paying_threads);
    else if (forecast->paying_threads == 1)
        text_format(text, "Already %d threads hardly pay, against one.", next->nr_threads);
    else
        text_format(text, "Past %d threads, more of them hardly pay.", forecast->paying_threads);
}
