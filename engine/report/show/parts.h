/* The sections of "aslcheck show", and what they share. */
#ifndef ENGINE_REPORT_SHOW_PARTS_H
#define ENGINE_REPORT_SHOW_PARTS_H

#include "engine/report/grid.h"
#include "engine/report/show/show.h"

static const double SMALLEST_BRIEF_SHARE = 0.001;

void write_title(Text *out, const char *title, Presentation presentation);
/* Writes and frees a table whose first row is headings, unless it has no other. */
void write_section(Text *out, const char *title, Grid *grid, Presentation presentation);
void add_time_cell(Grid *grid, double seconds); /* a dash for NAN */
void add_value_cell(Grid *grid, const Store *store, Value value, Format format);
/* The members of this set in the sums of every region. */
ValueList members_of_all(const Store *store, Value experiment, AttributeId attribute);
/* The experiment's summaries, with the most work first; if brief, without those that have next to none. */
ValueList summaries_by_work(const Store *store, Value experiment, Presentation presentation);

void write_threads(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_roles(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_mpi_calls(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_mpi_traffic(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_code(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_loops(Text *out, const Store *store, Value experiment, Presentation presentation);
void add_folded_frame(Text *stack, const char *name); /* a semicolon would part it */
bool write_folded_calls(Text *out, const Store *store, Value experiment);
void write_files(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_values(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_variables(Text *out, const Store *store, Value experiment, Presentation presentation);
void write_counters(Text *out, Evaluator *evaluator, Value experiment, const File *metrics, Presentation presentation);

#endif
