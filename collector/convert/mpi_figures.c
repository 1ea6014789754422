/* The MPI calls of each site and rank. */
#include "collector/convert/conversion.h"

#include <sched.h>

#include "engine/accounting/traffic.h"

static Calls calls_of(const FiguresRecord *record, const CallPath *path, uint32_t process)
{
    Calls calls = {path, process, record->thread, .subject.words = {record->figures.subject.words[0]}};
    calls.subject.awaited %= NR_AWAITED;
    for (MpiValue value = 0; value < NR_MPI_VALUES; value++)
        calls.of[value] = (double)record->figures.values[value];
    return calls;
}

void account_mpi_waits(Conversion *conversion)
{
    const RecordedRun *run = conversion->run;
    CallList all = {0};
    int nr_ranks = 1;
    bool spans_nodes = false;
    for (uint32_t i = 0; i < run->processes.count; i++) {
        const RecordedProcess *process = &run->processes.items[i];
        nr_ranks = process->nr_ranks > nr_ranks ? process->nr_ranks : nr_ranks;
        spans_nodes |= process->node != run->processes.items[0].node;
        EACH (record, process->figures) {
            const CallPath *path = record->figures.subject.kind == FIGURES_MPI
                                       ? map_get(&conversion->paths_of_rows, i, record->path)
                                       : NULL;
            if (path && path->construct->mpi_function)
                PUSH(all, calls_of(record, path, i));
        }
    }
    estimate_waiting(all, &conversion->recording->network, (uint32_t)nr_ranks, spans_nodes);
    conversion->mpi_calls = arena_allocate(conversion->arena, conversion->nr_constructs * sizeof(CallList));
    EACH (calls, all) {
        if (calls->wait > 0)
            account_add(&conversion->threads, conversion->paths[calls->path->index], calls->process, calls->thread,
                        &(Sums){.of[METRIC_mpi_wait] = floor(calls->wait)});
        PUSH_IN(conversion->arena, conversion->mpi_calls[calls->path->construct->index], *calls);
    }
    RELEASE(all);
}

static Value add_calls(Conversion *conversion, const Calls *first, const Calls *end)
{
    Calls sum = {0};
    double waits[NR_AWAITED] = {0}, nr_failed = 0;
    for (const Calls *calls = first; calls < end; calls++) {
        for (MpiValue value = 0; value < NR_MPI_VALUES; value++)
            sum.of[value] += calls->of[value];
        sum.certain_wait += calls->certain_wait;
        sum.possible_wait += calls->possible_wait;
        waits[calls->subject.awaited] += calls->wait;
        nr_failed += calls->subject.awaited == AWAITS_IN_VAIN ? calls->of[CALLS_COUNT] : 0;
    }
    const struct {
        AttributeId name;
        double value;
    } counts[] = {{ATTR_nr_calls, sum.of[CALLS_COUNT]},
                  {ATTR_nr_messages, sum.of[CALLS_MESSAGES]},
                  {ATTR_nr_bytes, sum.of[CALLS_BYTES]},
                  {ATTR_bytes_completed, sum.of[CALLS_BYTES_COMPLETED]},
                  {ATTR_bytes_under_way, sum.of[CALLS_BYTES_UNDER_WAY]},
                  {ATTR_nr_failed_tests, nr_failed}},
      times[] = {
          {ATTR_seconds, sum.of[CALLS_TIME]},
          {ATTR_wait_for_sender, waits[AWAITS_SENDER] + waits[AWAITS_PARTNERS]},
          {ATTR_wait_for_receiver, waits[AWAITS_RECEIVER]},
          {ATTR_wait_for_group, waits[AWAITS_GROUP] + waits[AWAITS_ROOT] + waits[AWAITS_AS_ROOT] + waits[AWAITS_END]},
          {ATTR_wait_for_root, waits[AWAITS_ROOT]},
          {ATTR_wait_at_root, waits[AWAITS_AS_ROOT]},
          {ATTR_certain_wait, sum.certain_wait},
          {ATTR_possible_wait, sum.possible_wait},
          {ATTR_polling, waits[AWAITS_IN_VAIN]},
      };
    const Value object = store_add(conversion->store, CLASS_MpiCalls);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        put(conversion->store, object, counts[i].name, count_value(counts[i].value));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        put(conversion->store, object, times[i].name, seconds_value(times[i].value));
    return object;
}

static void put_site(Conversion *conversion, Value summary, CallList all)
{
    ValueList ranks = {0};
    for (const Calls *first = all.items, *end = first; first < all.items + all.count; first = end) {
        while (end < all.items + all.count && end->process == first->process)
            end++;
        PUSH(ranks, add_calls(conversion, first, end));
        put(conversion->store, LAST(ranks), ATTR_rank,
            int_value(conversion->run->processes.items[first->process].rank));
    }
    put_set(conversion->store, summary, ATTR_rank_calls, ranks);
    put(conversion->store, summary, ATTR_mpi_calls, add_calls(conversion, all.items, all.items + all.count));
    RELEASE(ranks);
}

static void put_ranks(Conversion *conversion)
{
    ValueList ranks = {0};
    for (size_t i = 0; i < conversion->run->processes.count; i++) {
        const RecordedProcess *process = &conversion->run->processes.items[i];
        const int nr_cpus = CPU_COUNT_S(sizeof process->cpus, (const cpu_set_t *)process->cpus);
        if (!process->nr_ranks)
            continue;
        PUSH(ranks, store_add(conversion->store, CLASS_MpiRank));
        put(conversion->store, LAST(ranks), ATTR_rank, int_value(process->rank));
        put(conversion->store, LAST(ranks), ATTR_process, int_value((int64_t)i));
        put(conversion->store, LAST(ranks), ATTR_nr_threads, int_value(conversion->timeline.processes[i].width));
        put(conversion->store, LAST(ranks), ATTR_nr_cpus, nr_cpus ? int_value(nr_cpus) : UNDEFINED);
    }
    if (ranks.count)
        put_set(conversion->store, conversion->experiment, ATTR_ranks, ranks);
    RELEASE(ranks);
}

static void put_mpi_traffic(const Conversion *conversion)
{
    TrafficList all = {0};
    EACH (process, conversion->run->processes)
        EACH (record, process->figures)
            if (record->figures.subject.kind == FIGURES_TRAFFIC &&
                record->figures.subject.words[0] <= (uint64_t)process->nr_ranks)
                PUSH(all, (Traffic){process->rank, (int64_t)record->figures.subject.words[0] - 1,
                                    (double)record->figures.values[0], (double)record->figures.values[1]});
    if (conversion->uses_mpi)
        store_traffic(conversion->store, conversion->experiment, all);
    RELEASE(all);
}

void put_mpi_calls(Conversion *conversion)
{
    for (size_t i = 0; i < conversion->nr_constructs; i++)
        if (conversion->mpi_calls[i].count && is_defined(conversion->accounts[i].summary))
            put_site(conversion, conversion->accounts[i].summary, conversion->mpi_calls[i]);
    put_ranks(conversion);
    put_mpi_traffic(conversion);
}
