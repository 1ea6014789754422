#include "engine/import/summaries.h"

#include <assert.h>
#include <math.h>

void summariser_start(Summariser *summariser)
{
    CallTree *tree = summariser->tree;
    const size_t count = tree->locations.count;
    summariser->of_location = arena_allocate(&tree->arena, count * sizeof(Figures));
    summariser->is_touched = arena_allocate(&tree->arena, count);
    summariser->accounted = arena_allocate(&tree->arena, count * sizeof(double));
    EACH (node, tree->nodes)
        tree->is_measured[(*node)->timer->bucket] = true;
    tree->is_measured[BUCKET_WORK] = tree->is_measured[BUCKET_WAIT] = tree->is_measured[BUCKET_IDLE] = true;
}

static Figures *figures_at(Summariser *summariser, uint32_t location)
{
    assert(summariser->of_location);
    if (!summariser->is_touched[location]) {
        summariser->is_touched[location] = true;
        summariser->of_location[location] = (Figures){0};
        PUSH_IN(&summariser->tree->arena, summariser->touched, location);
    }
    return &summariser->of_location[location];
}

static bool is_first_thread(const Summariser *summariser, uint32_t location)
{
    return summariser->teams[location].items[0] == location;
}

static bool is_run_by_team(const Timer *timer)
{
    return starts_with(timer->kind, "parallel") || timer_is(timer, "for") || timer_is(timer, "sections") ||
           timer_is(timer, "barrier") || timer_is(timer, "single");
}

/* Of a flat profile's timers for one region, the longest holds the others. */
static void add_own(Summariser *summariser, const Placed *placed, bool is_beside)
{
    const Timer *timer = placed->node->timer;
    Figures *of_path = &placed->path->figures;
    EACH (cell, placed->node->cells) {
        Figures *figures = figures_at(summariser, cell->location);
        const double known = summariser->tree->is_flat && !is_beside ? figures->duration : 0;
        const double duration = placed->is_within_itself ? 0 : fmax(0, cell->inclusive - known);
        const bool counts =
            !timer->is_uncounted && (!is_run_by_team(timer) || is_first_thread(summariser, cell->location));
        for (Figures *sum = figures; sum; sum = sum == figures ? of_path : NULL) {
            sum->duration += duration;
            sum->exclusive += cell->exclusive;
            sum->executions += counts ? cell->visits : 0;
        }
    }
}

static void book(Summariser *summariser, ImportedPath *path, uint32_t location, Bucket bucket, double seconds)
{
    figures_at(summariser, location)->buckets[bucket] += seconds;
    path->figures.buckets[bucket] += seconds;
    summariser->accounted[location] += seconds;
}

static void add_paying(Summariser *summariser, const Placed *placed)
{
    const Timer *timer = placed->node->timer;
    ImportedPath *path = placed->payee->path;
    const bool is_serial =
        summariser->has_teams && !placed->construct && (!summariser->tree->is_flat || timer_is(timer, "serial"));
    EACH (cell, placed->node->cells) {
        const NumberList team = summariser->teams[cell->location];
        const bool is_first = is_first_thread(summariser, cell->location);
        if (timer->is_thread && !is_first)
            continue;
        book(summariser, path, cell->location, placed->mpi_call ? BUCKET_MPI : timer->bucket, cell->exclusive);
        for (size_t i = 1; is_serial && is_first && i < team.count; i++)
            book(summariser, path, team.items[i], BUCKET_IDLE, cell->exclusive);
        if (timer->is_held) {
            figures_at(summariser, cell->location)->held += cell->inclusive;
            path->figures.held += cell->inclusive;
        }
    }
}

static void add_figures(Figures *sum, const Figures *part)
{
    sum->executions += part->executions;
    sum->duration += part->duration;
    sum->exclusive += part->exclusive;
    sum->held += part->held;
    for (Bucket bucket = 0; bucket < NR_BUCKETS; bucket++)
        sum->buckets[bucket] += part->buckets[bucket];
}

static Value count_of(double count)
{
    return int_value(llround(fmin(fmax(count, 0), 0x1p62)));
}

static Value add_sums(const Summariser *summariser, const char *class, const Timer *timer, const Figures *figures,
                      bool is_held)
{

    Store *store = summariser->store;
    const Value sums = store_add(store, store_model_class(store, class));
    put(store, sums, "duration", float_value(figures->duration));
    for (Bucket bucket = 0; bucket < NR_BUCKETS; bucket++)
        if (summariser->tree->is_measured[bucket])
            put(store, sums, bucket_names[bucket], float_value(fmax(0, figures->buckets[bucket])));
    if (timer_is(timer, "function") || timer_is(timer, "user"))
        put(store, sums, "exclusive", float_value(figures->exclusive));
    if (is_held)
        put(store, sums, "held", float_value(figures->held));
    return sums;
}

static void put_counters(const Summariser *summariser, const ImportedRegion *region, Value sums)
{
    Store *store = summariser->store;
    CountList counts = {0};
    EACH (placed, region->paying)
        if ((*placed)->node->timer->bucket == BUCKET_WORK || (*placed)->mpi_call)
            EACH (count, (*placed)->node->counts)
                add_count(summariser->tree, &counts, count->name, count->value);
    ValueList counters = {0};
    EACH (count, counts) {
        PUSH(counters, store_add(store, store_model_class(store, "Counter")));
        put(store, LAST(counters), "name", string_value(count->name));
        put(store, LAST(counters), "value", float_value(count->value));
    }
    if (counters.count)
        put_set(store, sums, "counters", counters);
    RELEASE(counters);
}

static Value add_calls(Store *store, const Figures *figures)
{
    const Value calls = store_add(store, store_model_class(store, "MpiCalls"));
    put(store, calls, "nr_calls", count_of(figures->executions));
    put(store, calls, "seconds", float_value(figures->buckets[BUCKET_MPI]));
    return calls;
}

static void put_mpi_calls(const Summariser *summariser, const ImportedRegion *region, Value summary,
                          const Figures *total)
{
    Store *store = summariser->store;
    const Location *locations = summariser->tree->locations.items;
    ValueList ranks = {0};
    Figures of_rank = {0};
    EACH (location, summariser->touched) {
        add_figures(&of_rank, &summariser->of_location[*location]);
        if (location < &LAST(summariser->touched) && locations[location[1]].process == locations[*location].process)
            continue;
        PUSH(ranks, add_calls(store, &of_rank));
        put(store, LAST(ranks), "rank", int_value(locations[*location].process));
        of_rank = (Figures){0};
    }
    put_set(store, summary, "rank_calls", ranks);
    RELEASE(ranks);
    double bytes = 0;
    EACH (placed, region->own)
        bytes += (*placed)->node->bytes;
    put(store, summary, "mpi_calls", add_calls(store, total));
    put(store, get(store, summary, "mpi_calls"), "nr_bytes", summariser->tree->has_bytes ? count_of(bytes) : UNDEFINED);
}

/* A team's size shows in the threads that have figures. Other regions are taken to hold up all threads. */
static void put_width(const Summariser *summariser, const ImportedRegion *region, Value summary)
{
    double nr_processes = 0, on_first_threads = 0;
    EACH (location, summariser->touched) {
        nr_processes += is_first_thread(summariser, *location);
        const Figures *figures = &summariser->of_location[*location];
        if (is_first_thread(summariser, *location))
            on_first_threads += timer_is(&region->timer, "serial") ? figures->exclusive : figures->duration;
    }
    const double all = (double)summariser->nr_processes;
    const double team = is_run_by_team(&region->timer) && nr_processes
                            ? (double)summariser->touched.count / nr_processes
                            : (double)summariser->tree->locations.count / all;
    put(summariser->store, summary, "team_size", float_value(team));
    put(summariser->store, summary, "width", float_value(team * all));
    if (on_first_threads > 0 && !is_run_by_team(&region->timer) && !timer_is(&region->timer, "critical") &&
        region->index > 0)
        put(summariser->store, summary, "wall_time", float_value(on_first_threads / all));
}

static void put_paths(const Summariser *summariser, const ImportedRegion *region, Value summary, bool is_held)
{
    Store *store = summariser->store;
    ValueList paths = {0};
    EACH (path, region->paths) {
        PUSH(paths, add_sums(summariser, "SmPathSums", &region->timer, &(*path)->figures, is_held));
        put(store, LAST(paths), "path", (*path)->object);
        put(store, LAST(paths), "nr_executions", count_of((*path)->figures.executions));
    }
    put_set(store, summary, "path_sums", paths);
    RELEASE(paths);
}

static void add_program(Summariser *summariser, ImportedRegion *program)
{
    for (uint32_t location = 0; location < summariser->tree->locations.count; location++)
        program->paths.items[0]->figures.duration += figures_at(summariser, location)->duration = summariser->wall_time;
    program->paths.items[0]->figures.executions = figures_at(summariser, 0)->executions = 1;
}

static double unmeasured_at(const Summariser *summariser, uint32_t location)
{
    return fmax(0, summariser->wall_time - summariser->accounted[location]);
}

static int by_number(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

Value store_summary_of(Summariser *summariser, ImportedRegion *region)
{
    Store *store = summariser->store;
    bool is_held = false;
    for (int is_beside = 0; is_beside <= 1; is_beside++)
        EACH (placed, region->own)
            if ((*placed)->node->timer->is_beside == is_beside)
                add_own(summariser, *placed, is_beside);
    EACH (placed, region->paying) {
        add_paying(summariser, *placed);
        is_held |= (*placed)->node->timer->is_held;
    }
    if (region->index == 0)
        add_program(summariser, region);
    SORT(summariser->touched, by_number);
    Figures total = {0};
    double unmeasured = 0;
    ValueList threads = {0};
    EACH (location, summariser->touched) {
        add_figures(&total, &summariser->of_location[*location]);
        PUSH(threads,
             add_sums(summariser, "SmThreadSums", &region->timer, &summariser->of_location[*location], is_held));
        put(store, LAST(threads), "process", int_value(summariser->tree->locations.items[*location].process));
        put(store, LAST(threads), "thread", int_value(summariser->tree->locations.items[*location].thread));
        unmeasured += unmeasured_at(summariser, *location);
        summariser->is_touched[*location] = false;
    }
    const Value summary = store_add(store, store_model_class(store, "SmRegionSummary"));
    const Value sums = add_sums(summariser, "SmSums", &region->timer, &total, is_held);
    put(store, sums, "unmeasured", float_value(region->index == 0 ? unmeasured : 0));
    put(store, summary, "region", region->object);
    put(store, summary, "sums", sums);
    put(store, summary, "nr_executions", total.executions > 0 ? count_of(total.executions) : UNDEFINED);
    put(store, summary, "is_throttled", region->timer.is_throttled ? bool_value(true) : UNDEFINED);
    put_set(store, summary, "thread_sums", threads);
    put_counters(summariser, region, sums);
    put_width(summariser, region, summary);
    put_paths(summariser, region, summary, is_held);
    if (timer_is(&region->timer, "mpi"))
        put_mpi_calls(summariser, region, summary, &total);
    summariser->touched.count = 0;
    RELEASE(threads);
    return summary;
}
