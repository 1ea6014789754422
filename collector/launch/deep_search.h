/* Runs the command in turns with the variations that the properties ask for, within a budget of time. */
#ifndef COLLECTOR_LAUNCH_DEEP_SEARCH_H
#define COLLECTOR_LAUNCH_DEEP_SEARCH_H

#include "collector/launch/series.h"

typedef VECTOR(Recording) RecordingList;

typedef struct {
    double budget; /* in seconds; 0 to go by the first run's length */
    /* Reads the profile so far, and adds a varied copy of the recording for each new wish. False after an error. */
    bool (*ask)(void *context, const Recording *recording, RecordingList *variations);
    void (*show_progress)(size_t run, double spent, double budget, const char *variation); /* NULL for none */
    void *context;
} DeepSearch;

/* Gives whether the profile was written. The end is that of the last unvaried run. */
bool run_search(RunSeries *series, const DeepSearch *search, CommandEnd *end);

#endif
