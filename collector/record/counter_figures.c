/* The counters of each region and thread. Like the buckets, they leave nested regions out. */
#include <string.h>

#include "collector/record/scribe.h"

typedef struct {
    double of[MOST_COUNTERS];
} Counts;

static const uint64_t ALL_THREADS = UINT64_MAX;

static void add_count(Scribe *scribe, Map *counts, const Construct *construct, uint64_t who, const Figures *figures)
{
    Counts *sum = map_get(counts, construct->index, who);
    if (!sum)
        map_put(counts, construct->index, who, sum = ARENA_NEW(scribe->arena, Counts));
    sum->of[figures->subject.words[0] % MOST_COUNTERS] += (double)figures->values[0];
}

static void put_counts(const Scribe *scribe, Value sums, const Counts *counts)
{
    const Settings *settings = &scribe->recording->settings;
    Value counters[MOST_COUNTERS];
    for (uint32_t i = 0; i < settings->nr_counters; i++) {
        counters[i] = add_object(scribe, "Counter");
        put_string(scribe->store, counters[i], "name", settings->counters[i]);
        put(scribe->store, counters[i], "value", float_value(counts ? counts->of[i] : 0));
    }
    put_set(scribe->store, sums, "counters", (ValueList){counters, settings->nr_counters, 0});
}

static void put_construct(const Scribe *scribe, const Map *counts, const Construct *construct)
{
    const Value summary = scribe->summaries[construct->index], threads = get(scribe->store, summary, "thread_sums");
    const Counts *total = map_get(counts, construct->index, ALL_THREADS);
    /* Counting begins only with the runtime, and a program that is killed leaves its last serial code uncounted. */
    if (!is_defined(summary) || (!total && strcmp(construct->kind, "serial") == 0))
        return;
    put_counts(scribe, get(scribe->store, summary, "sums"), total);
    for (size_t i = 0; i < set_count(threads); i++) {
        const Value thread = set_item(threads, i);
        const uint64_t who =
            get(scribe->store, thread, "process").bits << 32 | get(scribe->store, thread, "thread").bits;
        put_counts(scribe, thread, map_get(counts, construct->index, who));
    }
}

void put_counters(Scribe *scribe)
{
    if (!scribe->recording->settings.nr_counters || !scribe->run->processes.count)
        return;
    if (flags_of_any(scribe->run) & PROCESS_COUNTERS_FAILED) {
        add_remark(scribe,
                   "No counters were kept, since a thread could not read them: the program uses PAPI itself, "
                   "uses OpenMP after a fork, closes descriptors that it did not open, or has too few (ulimit -n).");
        return;
    }
    Map counts = {0};
    EACH (process, scribe->run->processes) {
        const uint64_t index = (uint64_t)(process - scribe->run->processes.items);
        EACH (tally, process->tallies) {
            const Context *context = context_of(scribe, process, tally->path);
            if (context && tally->figures.subject.kind == TALLY_COUNTER) {
                add_count(scribe, &counts, context->construct, ALL_THREADS, &tally->figures);
                add_count(scribe, &counts, context->construct, index << 32 | tally->thread, &tally->figures);
            }
        }
    }
    EACH (construct, scribe->placer.constructs.all)
        put_construct(scribe, &counts, *construct);
    put(scribe->store, scribe->experiment, "multiplexes_counters",
        bool_value(scribe->recording->settings.multiplexes_counters));
    map_free(&counts);
}
