/* A prediction's team sizes, in the words that all formats share. */
#ifndef ENGINE_REPORT_FORECAST_TABLE_H
#define ENGINE_REPORT_FORECAST_TABLE_H

#include "engine/report/report.h"

enum { NR_FORECAST_COLUMNS = 4 };

extern const char *const forecast_columns[NR_FORECAST_COLUMNS];

void add_forecast_cell(Text *text, Places *places, const ForecastPoint *point, size_t column);
/* Up to which size more threads pay, as a sentence. */
void add_paying_threads(Text *text, const Forecast *forecast);

#endif
