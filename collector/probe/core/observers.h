/* Measurements beside time. Each hears when a thread passes from one row's time to another's. */
#ifndef COLLECTOR_PROBE_CORE_OBSERVERS_H
#define COLLECTOR_PROBE_CORE_OBSERVERS_H

#include "collector/probe/core/state.h"

typedef enum {
    MOMENT_WORKED, /* since the last moment, for the construct that it is still in */
    MOMENT_WAITED,
    MOMENT_INTERVAL_BEGINS, /* after waiting */
} Moment;

typedef void Observer(Thread *thread, Moment moment);

/* A thread passes a moment by while this word keeps its value, and so pays next to nothing for samples and I/O. */
typedef struct {
    const volatile uint64_t *word; /* NULL to have the next moment heard */
    uint64_t value;
} News;

extern PER_THREAD News news;
extern PER_THREAD int64_t unbilled_cost; /* the probe's, between moments; the next one charges it */
void observer_add(Observer *observer);   /* in a constructor; it hears every moment */
extern size_t nr_observers;
RARE int64_t observers_notify(Thread *thread, Moment moment);

static inline bool has_news(void)
{
    return !news.word || *news.word != news.value;
}

/* About once a millisecond, and for all threads at once: a team then waits for one reading, not for one of each. */
static inline bool is_reading_due(const Thread *thread, int64_t now)
{
    enum { INTERVAL_BITS = 20 };
    return now >> INTERVAL_BITS > thread->cpu.at >> INTERVAL_BITS;
}

/* Whether a moment has nothing to read or observe, as nearly all have. */
static inline bool is_quiet(const Thread *thread, int64_t now)
{
    return !is_reading_due(thread, now) && now > thread->cpu.at && !thread->works_long && !has_news();
}

/* Gives the time that it took, for the caller to charge. */
static inline int64_t observe(Thread *thread, Moment moment)
{
    return has_news() ? observers_notify(thread, moment) : 0;
}

#endif
