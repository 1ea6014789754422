/*
 * An observer measures something beside time. It hears of the moments at which a thread passes from one row's time to
 * another's, and adds what it has found to figures.h. observer_list.c has a line for each.
 */
#ifndef COLLECTOR_PROBE_CORE_OBSERVERS_H
#define COLLECTOR_PROBE_CORE_OBSERVERS_H

#include "collector/probe/core/off_cpu.h"

typedef enum {
    MOMENT_WORKED, /* since the last moment, for the construct that it is still in */
    MOMENT_WAITED,
    MOMENT_INTERVAL_BEGINS, /* after waiting */
} Moment;

typedef struct {
    bool is_command;  /* the launcher started this process itself */
    bool has_runtime; /* of OpenMP, as opposed to none or one that it loads later */
} Startup;

typedef enum {
    CHARGE_HERE,      /* waiting or overhead, in the call that the thread is in */
    CHARGE_FOR_PLACE, /* no time, but a stack by which to place a call that comes through a library */
    CHARGE_AT_JOIN,   /* the same at its team's end */
    CHARGE_IO,        /* without a thread or a row, which the next moment tells */
    CHARGE_SERIAL_CODE,
} ChargeKind;

/* Time that has just gone to a row. */
typedef struct {
    ChargeKind kind;
    uint64_t path;
    int64_t time;
} Charge;

/* All but the first may be NULL. Another library's constructor may use OpenMP, so moments can come before the start. */
typedef struct {
    bool (*is_wanted)(const ProbeSettings *settings);
    bool needs_all_moments; /* else it hears only those that have news */
    void (*start)(Startup startup);
    void (*on_moment)(Thread *thread, Moment moment);
    /* With repeats, it is a failed test that follows the last one at once. */
    void (*on_event)(Thread *thread, const Event *event, bool repeats);
    void (*on_charge)(Thread *thread, const Charge *charge); /* of all serial code, and of the rest as drawn */
    void (*after_unload)(void);                              /* of a library */
    void (*end_thread)(void);
    void (*after_fork)(void); /* in the child */
    void (*finish)(Thread *thread);
} Observer;

/* An entry is empty where a build of the probe lacks that observer. */
extern const Observer *const observer_list[];
extern const size_t observer_list_length;

/* A thread passes a moment by while these words keep their sum, and so pays next to nothing for samples and I/O. */
typedef struct {
    const volatile uint64_t *volatile word; /* NULL to have the next moment heard */
    const volatile uint64_t *other_word;
    uint64_t sum;
} News;

extern PER_THREAD News news;
extern PER_THREAD int64_t unbilled_cost; /* the probe's, between moments; the next one charges it */
/* A charge is drawn once so much time has been charged, or if it is that long by itself. An observer sets both. */
extern PER_THREAD int64_t time_to_draw, certain_time;
extern bool observes_all_moments, observes_events;

void observers_choose(void); /* before the others; only the first call counts */
void observers_start(Startup startup);
RARE int64_t observers_notify(Thread *thread, Moment moment);
RARE void observers_pass_event(Thread *thread, const Event *event, bool repeats);
RARE void observers_pass_charge(Thread *thread, const Charge *charge);
void observers_after_unload(void);
void observers_end_thread(void);
void observers_after_fork(void);
void observers_finish(Thread *thread);

static inline bool has_news(void)
{
    const volatile uint64_t *word = news.word; /* once, as a signal handler's I/O may clear it */
    return !word || *word + *news.other_word != news.sum;
}

/* At a moment, each for one word that now has that value. */
static inline void news_watch(const volatile uint64_t *word, uint64_t value)
{
    news.word = word;
    news.sum += value;
}

static inline void news_watch_also(const volatile uint64_t *word, uint64_t value)
{
    news.other_word = word;
    news.sum += value;
}

/* Whether a moment has nothing to read or observe, as nearly all have. */
static inline bool is_quiet(const Thread *thread, int64_t now)
{
    return !is_reading_due(thread, now) && now > thread->cpu.last.at && !thread->cpu.works_long && !has_news();
}

/* Gives the time that it took, for the caller to charge. */
static inline int64_t observe(Thread *thread, Moment moment)
{
    return has_news() ? observers_notify(thread, moment) : 0;
}

/*
 * Before a call of the runtime, and with MOMENT_WAITED after it, so that samples in what it calls in the C library are
 * not taken for the program's.
 */
static inline void observe_around_runtime(Thread *thread, Moment moment)
{
    if (thread && has_news() && !observes_all_moments)
        thread_add_probe(thread, observers_notify(thread, moment));
}

static inline void observe_event(Thread *thread, EventKind kind, int64_t time, uint64_t subject, uint64_t detail,
                                 uint64_t number)
{
    if (observes_events)
        observers_pass_event(thread, &(Event){(uint8_t)kind, 0, (uint32_t)number, time, subject, detail, 0, 0}, false);
}

static inline void observe_charge(Thread *thread, ChargeKind kind, uint64_t path, int64_t time)
{
    if ((time_to_draw -= time) <= 0 || time >= certain_time)
        observers_pass_charge(thread, &(Charge){kind, path, time});
}

static inline void observe_place_if_new(Thread *thread, const Row *row, bool is_new)
{
    if (is_new)
        observers_pass_charge(thread, &(Charge){CHARGE_FOR_PLACE, row->key.path, 0});
}

/* A test of a lock or a request. */
static inline void observe_failed_test(Thread *thread, const Row *row, int64_t start, int64_t end, bool repeats)
{
    if (observes_events)
        observers_pass_event(thread, &(Event){EVENT_SPAN, 0, 1, start, row->key.path, (uint64_t)end, 0, 0}, repeats);
}

#endif
