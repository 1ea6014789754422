/*
 * Chooses the intervals in which pages are sampled, within a budget. The intervals that follow the same fork or barrier
 * are a series. Its first is sampled, and then ever fewer, each standing for those since the one before.
 */
#include "collector/probe/core/figures.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/observers/memory/memory.h"

enum {
    NR_SERIES = 4096,
    MOST_WINDOWS = 1024,
    USUAL_PERCENT = 3,  /* of the time so far */
    URGENT_PERCENT = 6, /* for first touches, and for a series that has no sample yet */
    ALLOWANCE = 1500 * MICROSECOND,
};

typedef struct {
    uint64_t key;
    int64_t count, covered;
    int64_t next_try; /* since counting the pages has its cost too */
} Series;

static Series all_series[NR_SERIES];
static Window windows[MOST_WINDOWS];
static SpinLock deciding;
static _Atomic int64_t spent;

void note_spending(int64_t cost)
{
    atomic_fetch_add_explicit(&spent, cost, memory_order_relaxed);
}

void spend(int64_t cost)
{
    unbilled_cost += cost;
    note_spending(cost);
}

bool can_afford_pages(size_t count, bool is_urgent)
{
    const int64_t elapsed = clock_now() - process_first_reading().at;
    const int64_t budget = is_urgent ? elapsed * URGENT_PERCENT / 100 + ALLOWANCE : elapsed * USUAL_PERCENT / 100;
    return atomic_load_explicit(&spent, memory_order_relaxed) + 2 * (int64_t)count * fault_cost <= budget;
}

size_t affordable_stride(size_t nr_pages, bool is_urgent)
{
    for (size_t stride = 1; stride <= WIDEST_STRIDE; stride *= 2)
        if (can_afford_pages(nr_pages / stride, is_urgent))
            return stride;
    return 0;
}

static Series *series_of(uint64_t key)
{
    for (uint64_t i = 0; i < NR_SERIES; i++) {
        Series *series = &all_series[(key + i) % NR_SERIES];
        series->key = series->key ? series->key : key;
        if (series->key == key)
            return series;
    }
    return NULL;
}

/* The master waits for this like any member, so its last barrier is still the one that began the interval. */
static void decide(const Member *member, Window *window)
{
    const Team *team = member->team;
    const Member *master = member->ordinal == team->first_ordinal ? NULL : team->master;
    Series *series =
        series_of(mix(mix(team->group.path, member->strand.team_size), master ? master->barrier_site + 1 : 0) | 1);
    window->weight = 0;
    window->series = series ? series->key : 0;
    pages_watch_new_blocks();
    if (!series || ++series->count <= series->covered + series->covered / 2)
        return;
    const int64_t start = clock_now();
    if (start < series->next_try)
        return;
    size_t nr_open = 0, nr_closed = 0;
    pages_count(&nr_open, &nr_closed);
    const size_t stride =
        can_afford_pages(nr_closed, !series->covered) ? affordable_stride(nr_open + nr_closed, !series->covered) : 0;
    if (stride)
        pages_close(stride);
    note_spending(clock_now() - start);
    series->next_try = stride ? 0 : start + (start - process_first_reading().at) / 32;
    if (!stride)
        return;
    window->weight = series->count - series->covered;
    series->covered = series->count;
}

/* One for each outermost team, of which each thread that forks has one for good. NULL if there are too many. */
static Window *window_of(const Team *team)
{
    for (size_t i = 0; i < MOST_WINDOWS; i++) {
        const Team *owner = windows[i].team;
        if (owner == team ||
            (!owner && (atomic_compare_exchange_strong(&windows[i].team, &owner, team) || owner == team)))
            return &windows[i];
    }
    return NULL;
}

void window_enter(Thread *thread)
{
    const Member *member = member_of(thread);
    Window *window = member->team->outer ? NULL : window_of(member->team);
    /* The first member to get here closes the pages, and no other may run ahead of that. */
    if (window && window->ordinal < member->ordinal) {
        spin_lock(&deciding);
        if (window->ordinal < member->ordinal) {
            decide(member, window);
            window->ordinal = member->ordinal;
        }
        spin_unlock(&deciding);
    }
    Figures *figures =
        window && member->strand.index == 0 ? figures_for(thread, (Subject){FIGURES_WINDOWS, {window->series}}) : NULL;
    if (figures) {
        figures->values[WINDOW_INTERVALS]++;
        figures->values[WINDOW_COVERED] += window->weight;
    }
}

const Window *present_window(void)
{
    const Member *member = outermost_member(this_thread ? member_of(this_thread) : NULL);
    const Window *window = member ? window_of(member->team) : NULL;
    return window && window->ordinal == member->ordinal && window->weight ? window : NULL;
}
