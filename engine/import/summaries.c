#include "engine/import/summaries.h"

#include <math.h>

#include "engine/profile/source_paths.h"

void summariser_start(Summariser *summariser)
{
    CallTree *tree = summariser->tree;
    summariser->accounted = arena_allocate(&tree->arena, tree->locations.count * sizeof(double));
    EACH (node, tree->nodes)
        tree->is_measured[(*node)->timer->bucket] = true;
    tree->is_measured[BUCKET_work] = tree->is_measured[BUCKET_region_wait] = tree->is_measured[BUCKET_idle] = true;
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

static void add_at(Summariser *summariser, PathAccount *path, uint32_t location, const Sums *sums)
{
    const Location *place = &summariser->tree->locations.items[location];
    account_add(&summariser->threads, path, place->process, place->thread, sums);
    summariser->accounted[location] += own_time(sums);
}

/* NULL if the region has nothing there yet. */
static const ThreadAccount *account_at(const Summariser *summariser, const ImportedRegion *region, size_t location)
{
    const Location *place = &summariser->tree->locations.items[location];
    return account_find_thread(&summariser->threads, &region->account, place->process, place->thread);
}

/* Of a flat profile's timers for one region, the longest holds the others. */
static void add_own(Summariser *summariser, const Placed *placed, bool is_beside)
{
    const Timer *timer = placed->node->timer;
    EACH (cell, placed->node->cells) {
        const ThreadAccount *known = summariser->tree->is_flat && !is_beside
                                         ? account_at(summariser, placed->path->region, cell->location)
                                         : NULL;
        const double duration = fmax(0, 1e9 * cell->inclusive - (known ? known->sums.of[METRIC_duration] : 0));
        const bool counts =
            !timer->is_uncounted && (!is_run_by_team(timer) || is_first_thread(summariser, cell->location));
        add_at(summariser, placed->path->account, cell->location,
               &(Sums){{[METRIC_duration] = placed->is_within_itself ? 0 : duration,
                        [METRIC_exclusive] = 1e9 * cell->exclusive},
                       counts ? cell->visits : 0});
    }
}

/* A flat profile's MPI calls are taken to be outside teams. No thread works before MPI has started, team or not. */
static bool holds_up_process(const Summariser *summariser, const Placed *placed)
{
    const char *call = placed->mpi_call ? placed->mpi_call->node->timer->name : NULL;
    if (placed->construct)
        return false;
    if (call)
        return summariser->has_teams || starts_with(call, "MPI_Init") || starts_with(call, "MPI_Finalize");
    return summariser->has_teams && (!summariser->tree->is_flat || timer_is(placed->node->timer, "serial"));
}

static void add_paying(Summariser *summariser, const Placed *placed)
{
    const Timer *timer = placed->node->timer;
    const bool is_serial = holds_up_process(summariser, placed);
    EACH (cell, placed->node->cells) {
        const NumberList team = summariser->teams[cell->location];
        const bool is_first = is_first_thread(summariser, cell->location);
        if (timer->is_thread && !is_first)
            continue;
        Sums sums = {.of[METRIC_held] = timer->is_held ? 1e9 * cell->inclusive : 0};
        sums.of[placed->mpi_call ? METRIC_mpi : METRIC_OF_BUCKET[timer->bucket]] = 1e9 * cell->exclusive;
        add_at(summariser, placed->payee->path->account, cell->location, &sums);
        const Sums idle = idle_beside_serial_code(&sums);
        for (size_t i = 1; is_serial && is_first && i < team.count; i++)
            add_at(summariser, placed->payee->path->account, team.items[i], &idle);
    }
}

static void put_counters(const Summariser *summariser, const ImportedRegion *region, Value sums)
{
    Store *store = summariser->store;
    CountList counts = {0};
    EACH (placed, region->paying)
        if ((*placed)->node->timer->bucket == BUCKET_work || (*placed)->mpi_call)
            EACH (count, (*placed)->node->counts)
                add_count(summariser->tree, &counts, count->name, count->value);
    ValueList counters = {0};
    EACH (count, counts) {
        PUSH(counters, store_add(store, CLASS_Counter));
        put(store, LAST(counters), ATTR_name, string_value(count->name));
        put(store, LAST(counters), ATTR_value, float_value(count->value));
    }
    if (counters.count)
        put_set(store, sums, ATTR_counters, counters);
    RELEASE(counters);
}

static void add_function(const Summariser *summariser, const Timer *timer, double seconds, ValueList *code)
{
    Store *store = summariser->store;
    if (seconds <= 0 || !timer_is(timer, "function") || timer->is_thread)
        return;
    PUSH(*code, store_add(store, CLASS_CodeTime));
    put_string(store, LAST(*code), ATTR_function, timer->name);
    put_string(store, LAST(*code), ATTR_file, timer->file ? hide_user(summariser->tree->interner, timer->file) : NULL);
    put(store, LAST(*code), ATTR_line, timer->file && timer->line > 0 ? int_value(timer->line) : UNDEFINED);
    put(store, LAST(*code), ATTR_seconds, float_value(seconds));
}

/* In a flat profile, a function that no worker has run is taken to be serial code. */
static void put_serial_functions(const Summariser *summariser, const ImportedRegion *region, Value sums)
{
    ValueList code = {0};
    add_function(summariser, &region->timer, region->account.sums.of[METRIC_work] / 1e9, &code);
    for (size_t i = 0; timer_is(&region->timer, "serial") && i < summariser->tree->nodes.count; i++) {
        const TreeNode *node = summariser->tree->nodes.items[i];
        double seconds = 0;
        EACH (cell, node->cells)
            seconds += is_first_thread(summariser, cell->location) ? cell->exclusive : -INFINITY;
        add_function(summariser, node->timer, fmin(seconds, region->account.sums.of[METRIC_work] / 1e9), &code);
    }
    if (code.count)
        put_set(summariser->store, sums, ATTR_samples, code);
    RELEASE(code);
}

static Value add_calls(Store *store, const Sums *sums)
{
    const Value calls = store_add(store, CLASS_MpiCalls);
    put(store, calls, ATTR_nr_calls, count_value(sums->nr_executions));
    put(store, calls, ATTR_seconds, seconds_value(sums->of[METRIC_mpi]));
    return calls;
}

static void put_mpi_calls(const Summariser *summariser, const ImportedRegion *region)
{
    Store *store = summariser->store;
    const Account *account = &region->account;
    ValueList ranks = {0};
    Sums of_rank = {0};
    EACH (thread, account->threads) {
        sums_add(&of_rank, &(*thread)->sums);
        if (thread < &LAST(account->threads) && thread[1]->process == (*thread)->process)
            continue;
        PUSH(ranks, add_calls(store, &of_rank));
        put(store, LAST(ranks), ATTR_rank, int_value((*thread)->process));
        of_rank = (Sums){0};
    }
    put_set(store, account->summary, ATTR_rank_calls, ranks);
    RELEASE(ranks);
    double bytes = 0;
    EACH (placed, region->own)
        bytes += (*placed)->node->bytes;
    const Value calls = add_calls(store, &account->sums);
    put(store, calls, ATTR_nr_bytes, summariser->tree->has_bytes ? count_value(bytes) : UNDEFINED);
    put(store, account->summary, ATTR_mpi_calls, calls);
}

/* A team's size shows in the threads that have figures. Other regions are taken to hold up all threads. */
static void put_width(const Summariser *summariser, const ImportedRegion *region)
{
    double nr_processes = 0, on_first_threads = 0;
    EACH (thread, region->account.threads) {
        if (!map_get(&summariser->first_threads, (*thread)->process, (*thread)->thread))
            continue;
        nr_processes++;
        on_first_threads += (*thread)->sums.of[timer_is(&region->timer, "serial") ? METRIC_exclusive : METRIC_duration];
    }
    const double all = (double)summariser->nr_processes;
    const double team = is_run_by_team(&region->timer) && nr_processes
                            ? (double)region->account.threads.count / nr_processes
                            : (double)summariser->tree->locations.count / all;
    const Value summary = region->account.summary;
    put(summariser->store, summary, ATTR_team_size, float_value(team));
    put(summariser->store, summary, ATTR_width, float_value(team * all));
    if (on_first_threads > 0 && !is_run_by_team(&region->timer) && !timer_is(&region->timer, "critical") &&
        region->index > 0)
        put(summariser->store, summary, ATTR_wall_time, seconds_value(on_first_threads / all));
}

/* Gives the time that no region accounts for. */
static double add_program(Summariser *summariser, ImportedRegion *program)
{
    double unmeasured = 0;
    for (uint32_t location = 0; location < summariser->tree->locations.count; location++) {
        add_at(summariser, program->account.paths.items[0], location,
               &(Sums){{[METRIC_duration] = 1e9 * summariser->wall_time}, location == 0});
        unmeasured += fmax(0, 1e9 * summariser->wall_time - summariser->accounted[location]);
    }
    return unmeasured;
}

Value store_summary_of(Summariser *summariser, ImportedRegion *region)
{
    Store *store = summariser->store;
    MetricSet measured = measured_metrics(summariser->tree);
    if (timer_is(&region->timer, "function") || timer_is(&region->timer, "user"))
        measured |= METRIC_BIT(METRIC_exclusive);
    for (int is_beside = 0; is_beside <= 1; is_beside++)
        EACH (placed, region->own)
            if ((*placed)->node->timer->is_beside == is_beside)
                add_own(summariser, *placed, is_beside);
    EACH (placed, region->paying) {
        add_paying(summariser, *placed);
        measured |= (*placed)->node->timer->is_held ? METRIC_BIT(METRIC_held) : 0;
    }
    const double unmeasured = region->index == 0 ? add_program(summariser, region) : 0;

    const Value summary = store_account(store, &region->account, measured), sums = get(store, summary, ATTR_sums);
    put(store, sums, ATTR_unmeasured, seconds_value(unmeasured));
    if (!(region->account.sums.nr_executions > 0))
        put(store, summary, ATTR_nr_executions, UNDEFINED);
    put(store, summary, ATTR_is_throttled, region->timer.is_throttled ? bool_value(true) : UNDEFINED);
    put_counters(summariser, region, sums);
    if (summariser->has_teams)
        put_serial_functions(summariser, region, sums);
    put_width(summariser, region);
    if (timer_is(&region->timer, "mpi"))
        put_mpi_calls(summariser, region);
    thread_accounts_free(&summariser->threads);
    return summary;
}
