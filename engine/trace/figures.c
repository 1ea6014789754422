/* Adds what the trace knows of waiting to the profile's summaries. */
#include "engine/trace/trace.h"

/* The second half of a key, beside the summary. */
static const uint64_t WHOLE = UINT64_MAX, OF_PROCESS = NONE;

typedef struct {
    TraceCell sum;
    int64_t nr_teams;
    bool may_block;
} CellTotal;

typedef struct {
    Store *store;
    const Events *events;
    Arena arena;
    Map totals;
} WaitWriter;

static CellTotal *total_for(WaitWriter *writer, Value summary, uint64_t who)
{
    CellTotal *total = map_obtain(&writer->totals, summary.bits, who, &writer->arena, sizeof *total);
    return total;
}

static void add_cell(TraceCell *sum, const TraceCell *cell)
{
    sum->exclusive += cell->exclusive;
    sum->passed_on += cell->passed_on;
    sum->induced += cell->induced;
    sum->critical += cell->critical;
    sum->unexplained += cell->unexplained;
    sum->doubtful += cell->doubtful;
    sum->nr_failures += cell->nr_failures;
    sum->nr_messages += cell->nr_messages;
    sum->bytes += cell->bytes;
    for (Reason reason = 0; reason < NR_REASONS; reason++)
        sum->waits[reason] += cell->waits[reason];
}

static Value summary_at(const WaitWriter *writer, uint32_t node)
{
    return writer->events->tree->summaries[node];
}

static void add_up(WaitWriter *writer)
{
    const Events *events = writer->events;
    EACH (cell, events->cells) {
        const TraceThread *thread = &events->threads.items[cell->thread];
        const uint64_t process = (uint64_t)thread->process << 32,
                       keys[] = {WHOLE, process | OF_PROCESS, process | thread->number};
        for (size_t i = 0; thread->is_counted && i < COUNT_OF(keys); i++)
            add_cell(&total_for(writer, summary_at(writer, cell->node), keys[i])->sum, cell);
    }
    EACH (part, events->parts)
        if (part->master == part->visit)
            total_for(writer, summary_at(writer, cell_of(events, part->visit)->node), WHOLE)->nr_teams++;
    bool *is_seen = allocate_zeroed(events->cells.count, sizeof *is_seen);
    for (uint32_t i = 0; i < events->visits.count; i++) {
        if (!is_seen[events->visits.items[i].cell])
            total_for(writer, summary_at(writer, cell_of(events, i)->node), WHOLE)->may_block |=
                usage_of(events, i) == USAGE_MPI_BLOCKING;
        is_seen[events->visits.items[i].cell] = true;
    }
    free(is_seen);
}

static int64_t mpi_wait_of(const TraceCell *sum)
{
    int64_t wait = 0;
    for (Reason reason = 0; reason < FOR_THREAD; reason++)
        wait += sum->waits[reason];
    return wait;
}

/* A partner that has begun may yet have no CPU, so what the profile took for waiting stays in doubt. */
static double doubt_about(const Store *store, Value calls, const TraceCell *sum)
{
    const double estimate = number_or(get(store, calls, ATTR_wait_for_sender), 0) +
                            number_or(get(store, calls, ATTR_wait_for_receiver), 0) +
                            number_or(get(store, calls, ATTR_wait_for_group), 0);
    return fmax((double)(sum->unexplained + sum->doubtful), 1e9 * estimate - (double)mpi_wait_of(sum)) / 1e9;
}

static void put_calls(Store *store, Value calls, const TraceCell *sum, bool is_recorded)
{
    const int64_t *waits = sum->waits;
    put(store, calls, ATTR_possible_wait, float_value(doubt_about(store, calls, sum)));
    put(store, calls, ATTR_wait_for_sender, seconds_value((double)waits[FOR_SENDER]));
    put(store, calls, ATTR_wait_for_receiver, seconds_value((double)waits[FOR_RECEIVER]));
    put(store, calls, ATTR_wait_for_group,
        seconds_value((double)(waits[FOR_GROUP] + waits[FOR_ROOT] + waits[AS_ROOT])));
    put(store, calls, ATTR_wait_for_root, seconds_value((double)waits[FOR_ROOT]));
    put(store, calls, ATTR_wait_at_root, seconds_value((double)waits[AS_ROOT]));
    put(store, calls, ATTR_certain_wait, seconds_value((double)(mpi_wait_of(sum) - waits[BY_POLLING])));

    if (is_recorded)
        return;
    put(store, calls, ATTR_polling, seconds_value((double)waits[BY_POLLING]));
    put(store, calls, ATTR_nr_failed_tests, int_value(sum->nr_failures));
    put(store, calls, ATTR_nr_messages, int_value(sum->nr_messages));
    put(store, calls, ATTR_nr_bytes, int_value(sum->bytes));
    put(store, calls, ATTR_bytes_completed, int_value(sum->bytes));
}

static void put_sums(Store *store, Value sums, const TraceCell *sum, bool has_mpi_wait, bool is_recorded)
{
    if (has_mpi_wait)
        put(store, sums, ATTR_mpi_wait, seconds_value((double)mpi_wait_of(sum)));
    if (is_recorded)
        return;
    put(store, sums, ATTR_passed_on_wait, seconds_value((double)sum->passed_on));
    put(store, sums, ATTR_induced_wait, seconds_value((double)sum->induced));
}

/* Gives whether it is an MPI site whose calls have waited only for partners that the trace shows. */
static bool put_summary(WaitWriter *writer, Value summary, bool is_recorded)
{
    Store *store = writer->store;
    const CellTotal *total = total_for(writer, summary, WHOLE);
    const Value calls = get(store, summary, ATTR_mpi_calls), threads = get(store, summary, ATTR_thread_sums),
                ranks = get(store, summary, ATTR_rank_calls);
    const bool is_explained = is_defined(calls) && 20 * total->sum.unexplained <= total->sum.exclusive;
    const bool has_mpi_wait = is_explained && (!is_recorded || (total->may_block && !writer->events->is_cut));
    put(store, summary, ATTR_critical_path_time, seconds_value((double)total->sum.critical));
    /* The call tree counts a team's executions on first threads only, but any thread may lead one. */
    if (!is_recorded && total->nr_teams)
        put(store, summary, ATTR_nr_executions, int_value(total->nr_teams));
    put_sums(store, get(store, summary, ATTR_sums), &total->sum, has_mpi_wait, is_recorded);
    for (size_t i = 0; i < set_count(threads); i++) {
        const Value sums = set_item(threads, i);
        const uint64_t who = get(store, sums, ATTR_process).bits << 32 | (uint32_t)get(store, sums, ATTR_thread).bits;
        put_sums(store, sums, &total_for(writer, summary, who)->sum, has_mpi_wait, is_recorded);
    }
    if (has_mpi_wait)
        put_calls(store, calls, &total->sum, is_recorded);
    for (size_t i = 0; has_mpi_wait && i < set_count(ranks); i++)
        put_calls(store, set_item(ranks, i),
                  &total_for(writer, summary, get(store, set_item(ranks, i), ATTR_rank).bits << 32 | OF_PROCESS)->sum,
                  is_recorded);
    return has_mpi_wait && total->may_block;
}

typedef struct {
    Value summary, region, arrival;
    uint32_t thread;
    int64_t time;
} WaitCause;

static int by_falling_time(const void *a, const void *b)
{
    const WaitCause *first = *(WaitCause *const *)a, *second = *(WaitCause *const *)b;
    int order = ORDER(first->summary.bits, second->summary.bits);
    order = order ? order : ORDER(second->time, first->time);
    return order ? order : ORDER(first->thread, second->thread);
}

typedef VECTOR(WaitCause *) WaitCauseList;

static WaitCause *cause_for(WaitWriter *writer, Map *known, WaitCauseList *causes, const Wait *wait, uint32_t node)
{
    const Events *events = writer->events;
    const WaitCause key = {summary_at(writer, cell_of(events, wait->visit)->node), summary_at(writer, node),
                           summary_at(writer, cell_of(events, wait->awaited)->node),
                           events->visits.items[wait->awaited].thread, 0};
    const uint64_t first = (uint64_t)key.summary.object.row << 32 | key.thread,
                   second = (uint64_t)key.region.object.row << 32 | key.arrival.object.row;
    WaitCause *cause = map_get(known, first, second);
    if (!cause) {
        map_put(known, first, second, cause = arena_copy(&writer->arena, &key, sizeof key));
        PUSH(*causes, cause);
    }
    return cause;
}

static void put_causes(WaitWriter *writer)
{
    const Events *events = writer->events;
    Store *store = writer->store;
    WaitCauseList causes = {0};
    Map known = {0};
    EACH (wait, events->waits) {
        uint32_t nodes[MOST_LOOKS];
        for (size_t i = 0, nr_looks = look_into(events, wait, nodes); i < nr_looks; i++)
            cause_for(writer, &known, &causes, wait, nodes[i])->time += (wait->until - wait->from) / (int64_t)nr_looks;
    }
    SORT(causes, by_falling_time);
    ValueList objects = {0};
    EACH (entry, causes) {
        const WaitCause *cause = *entry;
        PUSH(objects, store_add(store, CLASS_WaitCause));
        put(store, LAST(objects), ATTR_process, int_value(events->threads.items[cause->thread].process));
        put(store, LAST(objects), ATTR_thread, int_value(events->threads.items[cause->thread].number));
        put(store, LAST(objects), ATTR_region, get(store, cause->region, ATTR_region));
        put(store, LAST(objects), ATTR_arrival, get(store, cause->arrival, ATTR_region));
        put(store, LAST(objects), ATTR_seconds, seconds_value((double)cause->time));
        if (entry < &LAST(causes) && entry[1]->summary.bits == cause->summary.bits)
            continue;
        put_set(store, cause->summary, ATTR_wait_causes, objects);
        objects.count = 0;
    }
    RELEASE(objects);
    RELEASE(causes);
    map_free(&known);
}

/* A rank that starts late has not been computing meanwhile. */
static void put_lifetimes(const WaitWriter *writer, Value program)
{
    const Events *events = writer->events;
    const Value threads = get(writer->store, program, ATTR_thread_sums);
    size_t index = 0;
    EACH (thread, events->threads) {
        const Visit *life = &events->visits.items[thread[-(ptrdiff_t)thread->number].first];
        if (thread->is_counted && index < set_count(threads))
            put(writer->store, set_item(threads, index++), ATTR_duration,
                seconds_value((double)(life->end - life->start)));
    }
}

ValueList store_waits(const Events *events, Store *store, Value experiment, bool is_recorded)
{
    WaitWriter writer = {.store = store, .events = events};
    const Value profile = get(store, experiment, ATTR_profile);
    ValueList matched = {0};
    /* What lies in no region is the program's own. */
    events->tree->summaries[0] = store_summary(store, get(store, experiment, ATTR_program), experiment);
    add_up(&writer);
    for (size_t i = 0; i < set_count(profile); i++)
        if (put_summary(&writer, set_item(profile, i), is_recorded))
            PUSH(matched, get(store, set_item(profile, i), ATTR_region));
    put_causes(&writer);
    if (!is_recorded)
        put_lifetimes(&writer, events->tree->summaries[0]);
    map_free(&writer.totals);
    arena_free(&writer.arena);
    return matched;
}
