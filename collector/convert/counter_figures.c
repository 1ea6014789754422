/* The counters of each region and thread. Like the buckets, they leave nested regions out. */
#include <string.h>

#include "collector/convert/conversion.h"

typedef struct {
    double of[MOST_COUNTERS];
} CounterSums;

static const uint64_t ALL_THREADS = UINT64_MAX;

static void add_count(Conversion *conversion, Map *counts, const Construct *construct, uint64_t who,
                      const Figures *figures)
{
    CounterSums *sum = map_obtain(counts, construct->index, who, conversion->arena, sizeof *sum);
    sum->of[figures->subject.words[0] % MOST_COUNTERS] += (double)figures->values[0];
}

static void put_counts(const Conversion *conversion, Value sums, const CounterSums *counts)
{
    const ProbeSettings *settings = &conversion->recording->settings;
    Value counters[MOST_COUNTERS];
    for (uint32_t i = 0; i < settings->nr_counters; i++) {
        counters[i] = store_add(conversion->store, CLASS_Counter);
        put_string(conversion->store, counters[i], ATTR_name, settings->counters[i]);
        put(conversion->store, counters[i], ATTR_value, float_value(counts ? counts->of[i] : 0));
    }
    put_set(conversion->store, sums, ATTR_counters, (ValueList){counters, settings->nr_counters, 0});
}

static void put_construct(const Conversion *conversion, const Map *counts, const Construct *construct)
{
    const Account *account = &conversion->accounts[construct->index];
    const CounterSums *total = map_get(counts, construct->index, ALL_THREADS);
    /* Counting begins only with the runtime, and a program that is killed leaves its last serial code uncounted. */
    if (!is_defined(account->summary) || (!total && strcmp(construct->kind, "serial") == 0))
        return;
    put_counts(conversion, sums_of(conversion, construct->index), total);
    EACH (thread, account->threads)
        put_counts(conversion, (*thread)->stored,
                   map_get(counts, construct->index, (uint64_t)(*thread)->process << 32 | (*thread)->thread));
}

void put_counters(Conversion *conversion)
{
    if (!conversion->recording->settings.nr_counters || !conversion->run->processes.count)
        return;
    const uint32_t flags = flags_of_any(conversion->run);
    if (flags & PROCESS_COUNTERS_FAILED) {
        add_remark(conversion,
                   flags & PROCESS_LACKS_DESCRIPTORS
                       ? "No counters were kept, since they would take more than an eighth of the program's "
                         "descriptors, one for each event and thread. Raise ulimit -n, or count fewer events."
                   : flags & PROCESS_LACKS_STACK
                       ? "No counters were kept, since PAPI needs 128 KiB of each thread's stack. Raise OMP_STACKSIZE."
                       : "No counters were kept, since a thread could not read them: the program uses PAPI itself, "
                         "uses OpenMP after a fork, or closes descriptors that it did not open.");
        return;
    }
    Map counts = {0};
    EACH (process, conversion->run->processes) {
        const uint64_t index = (uint64_t)(process - conversion->run->processes.items);
        EACH (record, process->figures) {
            const CallPath *call_path = call_path_of(conversion, process, record->path);
            if (call_path && record->figures.subject.kind == FIGURES_COUNTER) {
                add_count(conversion, &counts, call_path->construct, ALL_THREADS, &record->figures);
                add_count(conversion, &counts, call_path->construct, index << 32 | record->thread, &record->figures);
            }
        }
    }
    EACH (construct, conversion->placer.constructs.all)
        put_construct(conversion, &counts, *construct);
    put(conversion->store, conversion->experiment, ATTR_multiplexes_counters,
        bool_value(conversion->recording->settings.multiplexes_counters));
    map_free(&counts);
}
