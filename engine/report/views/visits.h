/* What the timelines need to know of a trace's visits. */
#ifndef ENGINE_REPORT_VIEWS_VISITS_H
#define ENGINE_REPORT_VIEWS_VISITS_H

#include "engine/eval/ranking.h"
#include "engine/report/views/thread_times.h"

/* Times are nanoseconds from the run's start. */
typedef struct {
    Value thread; /* undefined if there is no such slice */
    int64_t start, end;
} Slice;

typedef struct {
    Slice slice;
    Value awaited; /* a thread, or undefined */
} WorstInstance;

/* Of a visit or a segment of the critical path. */
Slice slice_of(const Store *store, Value object);
/* Of its time outside the visits within it. */
TimeGroup visit_group(const Store *store, Value visit);
/* As in: barrier of parallel for at solver.c:12 */
void add_visit_name(Text *text, const Store *store, Value visit);
/* What WORST gives, here or in a refinement; else the longest time that a thread spent in the region at once. */
WorstInstance worst_instance(const Store *store, const Finding *finding);

#endif
