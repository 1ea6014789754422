/* Runs an old and a new version in turns, so that both meet the same drift of the machine. */
#ifndef COLLECTOR_LAUNCH_TURNS_H
#define COLLECTOR_LAUNCH_TURNS_H

#include "collector/launch/series.h"

typedef struct {
    Recording sides[2];                   /* the old and the new */
    double budget;                        /* in seconds; 0 to go by the first turn's length */
    size_t (*next_look)(size_t nr_turns); /* after how many turns to ask next; 0 for never again */
    bool (*is_decided)(void *context);    /* by the two profiles so far */
    void (*show_progress)(size_t turn, double spent, double budget);
    void *context;
} Turns;

/* Gives whether both profiles were written. A failed run ends all with an error, and with its status. */
bool run_in_turns(const Turns *turns, const HeldSignals *signals, CommandEnd *end);

#endif
