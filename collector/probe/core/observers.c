#include "collector/probe/core/observers.h"

#include <errno.h>

enum { MOST_OBSERVERS = 16 };

static const Observer *chosen[MOST_OBSERVERS + 1];
PER_THREAD News news;
PER_THREAD int64_t unbilled_cost, time_to_draw, certain_time;
bool observes_all_moments, observes_events;

#define CALL_EACH(hook, ...)                                              \
    for (const Observer *const *observer = chosen; *observer; observer++) \
        if ((*observer)->hook)                                            \
    (*observer)->hook(__VA_ARGS__)

static void choose(void)
{
    for (size_t i = 0, count = 0; i < observer_list_length && count < MOST_OBSERVERS; i++) {
        const Observer *observer = observer_list[i];
        if (!observer->is_wanted || !observer->is_wanted(process_settings()))
            continue;
        chosen[count++] = observer;
        observes_all_moments |= observer->needs_all_moments;
        observes_events |= observer->on_event != NULL;
    }
    news.word = NULL; /* this thread may have passed a moment while there were none */
}

void observers_choose(void)
{
    static SpinLock choosing;
    static _Atomic bool has_chosen;
    if (has_chosen || !process_read_settings())
        return;
    spin_lock(&choosing);
    if (!has_chosen)
        choose();
    has_chosen = true;
    spin_unlock(&choosing);
}

void observers_start(Startup startup)
{
    DEFER_CANCELLATION;
    CALL_EACH(start, startup);
}

/* The cost may stem from an earlier frame. What this one is too short to hold waits for a later moment. */
static void bill_probe_cost(Thread *thread, int64_t now)
{
    const Frame *top = thread->top;
    const bool is_bounded = thread->strand && top->kind != FRAME_BARRIER && top->kind != FRAME_BASE;
    thread_add_probe(thread, take(&unbilled_cost, is_bounded ? now - top->start - top->nested : unbilled_cost));
}

int64_t observers_notify(Thread *thread, Moment moment)
{
    static const uint64_t no_news;
    DEFER_CANCELLATION;
    const int saved = errno;
    const int64_t start = clock_now();
    thread->is_in_runtime = true;
    bill_probe_cost(thread, start);
    news = (News){&no_news, &no_news, 0};
    CALL_EACH(on_moment, thread, moment);
    if (observes_all_moments)
        news.word = NULL;
    errno = saved;
    return clock_now() - start;
}

void observers_pass_event(Thread *thread, const Event *event, bool repeats)
{
    CALL_EACH(on_event, thread, event, repeats);
}

void observers_pass_charge(Thread *thread, const Charge *charge)
{
    if (!certain_time)
        time_to_draw = certain_time = INT64_MAX / 2;
    DEFER_CANCELLATION;
    CALL_EACH(on_charge, thread, charge);
}

void observers_after_unload(void)
{
    CALL_EACH(after_unload, );
}

void observers_end_thread(void)
{
    news.word = NULL;
    DEFER_CANCELLATION;
    CALL_EACH(end_thread, );
}

void observers_after_fork(void)
{
    news.word = NULL;
    CALL_EACH(after_fork, );
}

void observers_finish(Thread *thread)
{
    CALL_EACH(finish, thread);
}
