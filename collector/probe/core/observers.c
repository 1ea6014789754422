#include "collector/probe/core/observers.h"

#include <errno.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/observers/io/io.h"
#include "collector/probe/observers/samples/sampler.h"

enum { MOST_OBSERVERS = 4 };

static Observer *observers[MOST_OBSERVERS];
size_t nr_observers;
PER_THREAD News news;
PER_THREAD int64_t unbilled_cost;

void observer_add(Observer *observer)
{
    observers[nr_observers++] = observer;
}

int64_t observers_notify(Thread *thread, Moment moment)
{
    const int saved = errno;
    const int64_t start = clock_now();
    if (thread->member)
        frame_add_probe(thread, unbilled_cost);
    else
        thread->serial_probe += unbilled_cost;
    unbilled_cost = 0;
    const News samples = sampler_collect(thread, moment);
    news = nr_observers ? (News){0} : samples;
    io_collect(thread, moment);
    for (size_t i = 0; i < nr_observers; i++)
        observers[i](thread, moment);
    errno = saved;
    return clock_now() - start;
}
