/* The parts of a for or do loop that has a counter. */
#ifndef COLLECTOR_CONSTRUCTS_COUNTED_LOOPS_H
#define COLLECTOR_CONSTRUCTS_COUNTED_LOOPS_H

#include "collector/constructs/tokens.h"

typedef struct {
    const char *counter;          /* NULL if the loop was not understood */
    CodeTokens first, last, step; /* the step is empty if it is 1 */
    bool counts_down, includes_last;
    CodeTokens body, after;
} CountedLoop;

/* The loop with which the code begins. */
CountedLoop read_loop(const Source *source, CodeTokens code);

#endif
