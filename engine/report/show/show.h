/* The plain profile: the region tree, the threads, and the run's metrics. */
#ifndef ENGINE_REPORT_SHOW_SHOW_H
#define ENGINE_REPORT_SHOW_SHOW_H

#include "engine/report/report.h"

/* The metrics are the file's documented functions of one Experiment. */
void write_profile_view(Text *out, Evaluator *evaluator, Value experiment, const File *metrics,
                        Presentation presentation);

/* Calls with less than that share of the time are left out. */
void write_top_down(Text *out, const Store *store, Value experiment, double least_share, Presentation presentation);
void write_bottom_up(Text *out, const Store *store, Value experiment, double least_share, Presentation presentation);
void write_pprof(Text *out, const Store *store, Value experiment); /* which is binary */
/* A line for each stack, with its milliseconds. False if there are no samples. */
bool write_folded_stacks(Text *out, const Store *store, Value experiment);

#endif
