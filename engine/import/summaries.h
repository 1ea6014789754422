/* Adds a region's nodes up by thread, with the idle workers that the tools leave out, and stores the summary. */
#ifndef ENGINE_IMPORT_SUMMARIES_H
#define ENGINE_IMPORT_SUMMARIES_H

#include "engine/import/placing.h"

typedef VECTOR(uint32_t) NumberList;

typedef struct {
    Store *store;
    CallTree *tree;
    bool has_teams;
    double wall_time;
    size_t nr_processes;
    NumberList *teams; /* by location: all of its process, in order */

    Map first_threads;      /* by process and thread */
    ThreadAccounts threads; /* of the present region */
    double *accounted;      /* by location, over all regions so far */
} Summariser;

/* Set the first seven, and call this first. */
void summariser_start(Summariser *summariser);
/* The program comes last, since it gets what is left. */
Value store_summary_of(Summariser *summariser, ImportedRegion *region);

#endif
