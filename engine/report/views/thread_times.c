#include "engine/report/views/thread_times.h"

#include <inttypes.h>
#include <math.h>

const char *const time_group_names[NR_TIME_GROUPS] = {"work",   "waiting", "runtime", "idle",
                                                      "no CPU", "probe",   "I/O",     "MPI"};

static void add_seconds(double *total, double seconds)
{
    *total = isnan(*total) ? seconds : isnan(seconds) ? *total : *total + seconds;
}

void group_times(const Store *store, Value sums, double seconds[NR_TIME_GROUPS])
{
    static const struct {
        AttributeId bucket;
        TimeGroup group;
    } buckets[] = {
#define X(name, group) {ATTR_##name, TIME_##group},
        MODEL_BUCKETS(X)
#undef X
    };
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        seconds[group] = NAN;
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        if (buckets[i].group != TIME_NOT_SHOWN)
            add_seconds(&seconds[buckets[i].group], number_or(get(store, sums, buckets[i].bucket), NAN));
    const double mpi_wait = fmin(number_or(get(store, sums, ATTR_mpi_wait), 0), seconds[TIME_MPI]);
    if (mpi_wait > 0) {
        add_seconds(&seconds[TIME_WAITING], mpi_wait);
        seconds[TIME_MPI] -= mpi_wait;
    }
}

double total_time(const double seconds[NR_TIME_GROUPS])
{
    double total = 0;
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        add_seconds(&total, seconds[group]);
    return total;
}

static int by_thread(const void *a, const void *b)
{
    const ThreadTimes *first = a, *second = b;
    return first->process != second->process ? ORDER(first->process, second->process)
                                             : ORDER(first->thread, second->thread);
}

ThreadTimesList thread_times(const Store *store, Value region, Value experiment)
{
    const bool is_program = values_equal(region, get(store, experiment, ATTR_program));
    const Value profile = get(store, experiment, ATTR_profile);
    ThreadTimesList list = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        if (!is_program && !values_equal(get(store, set_item(profile, i), ATTR_region), region))
            continue;
        const Value threads = get(store, set_item(profile, i), ATTR_thread_sums);
        for (size_t j = 0; j < set_count(threads); j++) {
            const Value sums = set_item(threads, j);
            PUSH(list, (ThreadTimes){.process = get(store, sums, ATTR_process).integer,
                                     .thread = get(store, sums, ATTR_thread).integer});
            group_times(store, sums, LAST(list).seconds);
        }
    }
    SORT(list, by_thread);
    size_t kept = 0;
    EACH (times, list) {
        if (kept == 0 || by_thread(times, &list.items[kept - 1]) != 0)
            list.items[kept++] = *times;
        else
            for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
                add_seconds(&list.items[kept - 1].seconds[group], times->seconds[group]);
    }
    list.count = kept;
    return list;
}

void text_add_thread(Text *text, const ThreadTimes *times, ThreadTimesList all)
{
    if (LAST(all).process != 0)
        text_format(text, "%" PRId64 ".", times->process);
    text_format(text, "%" PRId64, times->thread);
}
