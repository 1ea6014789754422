/* What TAU's timers are, by their names. */
#ifndef ENGINE_IMPORT_TAU_TIMERS_H
#define ENGINE_IMPORT_TAU_TIMERS_H

#include "engine/import/call_tree.h"

typedef struct {
    Timer *timer;
    enum {
        TAU_PLAIN,
        TAU_OPARI,
        TAU_GENERIC /* OPARI's, for all constructs of a kind */,
        TAU_OMPT,
        TAU_OMPT_BARRIER
    } source;
    bool opens_team;
    double nr_calls;
    TreeNode *flat;
} TauTimer;

typedef VECTOR(TauTimer *) TauTimerList;

/* The name has no [THROTTLED] and no blanks at its end. */
TauTimer tau_timer(CallTree *tree, const char *name);
/* Once all are known and counted: finds the constructs that barriers close, and says what the timers cannot show. */
void tau_relate_timers(CallTree *tree, TauTimerList timers);

#endif
