/* Stores a call tree as one experiment, below a new root. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "engine/import/stacks.h"
#include "engine/import/summaries.h"
#include "engine/profile/builder.h"
#include "engine/profile/source_paths.h"

static Value open_element(Builder *builder, const char *name, const Setting *settings, size_t count)
{
    builder_open(builder, name, settings, count, 0);
    const Value object = builder->has_failed ? UNDEFINED : LAST(builder->open).object;
    builder_close(builder);
    return object;
}

/* As in a recording, the fingerprint has no line, and twins are told apart by their order. */
static Value add_region(Builder *builder, const Timer *timer)
{
    Store *store = builder->store;
    Interner *interner = store->spec->interner;
    const char *file = timer->file ? hide_user(interner, timer->file) : NULL;
    const char *name = timer->name ? timer->name
                       : file ? intern_format(interner, "%s at %s:%d", timer->kind, path_basename(file), timer->line)
                       : timer->identity ? intern_format(interner, "%s at %s", timer->kind, timer->identity)
                                         : timer->kind;
    const uint64_t hash =
        hash_string(hash_string(hash_string(0, timer->kind), timer->name), file ? path_basename(file) : NULL);
    const Setting settings[] = {
        {"name", name},
        {"kind", timer->kind},
        {"fingerprint", timer->fingerprint ? timer->fingerprint : intern_format(interner, "%016" PRIx64, hash)}};
    const Value region = open_element(builder, "region", settings, COUNT_OF(settings));
    if (!is_defined(region))
        return region;
    put_string(store, region, ATTR_file, file);
    put(store, region, ATTR_line, file && timer->line > 0 ? int_value(timer->line) : UNDEFINED);
    put_string(store, region, ATTR_function, timer->function);
    put_string(store, region, ATTR_mpi_function,
               timer_is(timer, "mpi") ? intern_bytes(interner, name, strcspn(name, " ")) : NULL);
    put(store, region, ATTR_has_uncertain_end, timer->has_uncertain_end ? bool_value(true) : UNDEFINED);
    return region;
}

static int by_line(const void *a, const void *b)
{
    const ImportedRegion *first = *(ImportedRegion *const *)a, *second = *(ImportedRegion *const *)b;
    return first->timer.line != second->timer.line ? ORDER(first->timer.line, second->timer.line)
                                                   : ORDER(first->index, second->index);
}

static void add_regions(Builder *builder, Placing placing)
{
    VECTOR(ImportedRegion *) in_order = {0};
    EACH (region, placing.regions)
        PUSH(in_order, *region);
    SORT(in_order, by_line);
    EACH (region, in_order)
        (*region)->account.region = add_region(builder, &(*region)->timer);
    RELEASE(in_order);
    EACH (path, placing.paths)
        store_call_path(builder->store, (*path)->account);
}

/* Some formats round to hundredths of a second. */
static bool outlasts_run(const Summariser *summariser, double seconds)
{
    return seconds > 1.02 * summariser->wall_time + 0.011;
}

/* Readers list the locations by process and thread. The program lasts as long as its longest first thread. */
static void find_teams(Summariser *summariser)
{
    CallTree *tree = summariser->tree;
    const Location *locations = tree->locations.items;
    const size_t count = tree->locations.count;
    uint32_t *numbers = arena_allocate(&tree->arena, count * sizeof *numbers);
    summariser->teams = arena_allocate(&tree->arena, count * sizeof(NumberList));
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && locations[end].process == locations[first].process; end++)
            numbers[end] = (uint32_t)end;
        for (size_t i = first; i < end; i++)
            summariser->teams[i] = (NumberList){numbers + first, end - first, 0};
        summariser->wall_time = fmax(summariser->wall_time, locations[first].seconds);
        map_put(&summariser->first_threads, locations[first].process, locations[first].thread, tree);
        summariser->nr_processes++;
    }
    EACH (location, tree->locations)
        if (outlasts_run(summariser, location->seconds))
            import_doubt(tree, tree->path,
                         "thread %" PRIu32 " of process %" PRIu32 " runs for %g s, but the program for only %g s",
                         location->thread, location->process, location->seconds, summariser->wall_time);
}

static void put_ranks(const Summariser *summariser, Value experiment)
{
    Store *store = summariser->store;
    ValueList ranks = {0};
    for (size_t i = 0; i < summariser->tree->locations.count; i += summariser->teams[i].count) {
        PUSH(ranks, store_add(store, CLASS_MpiRank));
        put(store, LAST(ranks), ATTR_rank, int_value(summariser->tree->locations.items[i].process));
        put(store, LAST(ranks), ATTR_process, int_value(summariser->tree->locations.items[i].process));
        put(store, LAST(ranks), ATTR_nr_threads, int_value((int64_t)summariser->teams[i].count));
    }
    put_set(store, experiment, ATTR_ranks, ranks);
    RELEASE(ranks);
}

static void put_events(Store *store, Value summary, const CallTree *tree)
{
    ValueList values = {0};
    EACH (event, tree->events) {
        PUSH(values, store_add(store, CLASS_UserValue));
        put_string(store, LAST(values), ATTR_name, event->name);
        put(store, LAST(values), ATTR_count, count_value(event->count));
        put(store, LAST(values), ATTR_sum, float_value(event->sum));
        put(store, LAST(values), ATTR_minimum, float_value(event->minimum));
        put(store, LAST(values), ATTR_maximum, float_value(event->maximum));
    }
    if (values.count)
        put_set(store, summary, ATTR_values, values);
    RELEASE(values);
}

static void fill_experiment(Summariser *summariser, Placing placing, Value experiment)
{
    Store *store = summariser->store;
    CallTree *tree = summariser->tree;
    const size_t count = placing.regions.count;
    ValueList summaries = {arena_allocate(&tree->arena, count * sizeof(Value)), count, 0};
    summariser_start(summariser);
    for (size_t i = 1; i <= count; i++) {
        summaries.items[i % count] = store_summary_of(summariser, placing.regions.items[i % count]);
        if (i % 16 == 0)
            report_progress(tree->diagnostics, tree->path, 0.6 + 0.39 * (double)i / (double)count);
    }
    tree->summaries = arena_allocate(&tree->arena, tree->nodes.count * sizeof(Value));
    for (size_t i = 0; i < tree->nodes.count; i++)
        tree->summaries[i] = summaries.items[placing.nodes[i].path->region->index];
    put_call_paths(store, tree, placing, experiment);
    put_events(store, summaries.items[0], tree);
    put_set(store, experiment, ATTR_profile, summaries);
    put(store, experiment, ATTR_program, placing.regions.items[0]->account.region);
    put(store, experiment, ATTR_wall_time, float_value(summariser->wall_time));
    put(store, experiment, ATTR_nr_threads, int_value((int64_t)tree->locations.count));
    put(store, experiment, ATTR_nr_processes, int_value((int64_t)summariser->nr_processes));
    put(store, experiment, ATTR_complete, bool_value(!tree->gaps.count));
    put_string(store, experiment, ATTR_imported_from, tree->tool);
    put_string(store, experiment, ATTR_command, tree->command ? hide_user(tree->interner, tree->command) : NULL);
    put_sentences(store, experiment, ATTR_gaps, tree->gaps);
    put_sentences(store, experiment, ATTR_remarks, tree->remarks);
    if (tree->is_measured[BUCKET_mpi])
        put_ranks(summariser, experiment);
}

static bool store_experiment(Summariser *summariser)
{
    static const double LONGEST_RUN = 1e9;
    Store *store = summariser->store;
    CallTree *tree = summariser->tree;
    if (!(summariser->wall_time >= 1e-9 && summariser->wall_time < LONGEST_RUN))
        return import_error(tree, tree->path, 0, "the program's time is %g s, so there is nothing to rank",
                            summariser->wall_time);
    const bool has_doubts = tree->gaps.count > 0;
    EACH (node, tree->nodes) {
        const Timer *timer = (*node)->timer;
        const char *name = timer->name ? timer->name : timer->bucket == BUCKET_work ? "a construct" : "a wait";
        EACH (cell, (*node)->cells) {
            const double seconds = fmax(fabs(cell->inclusive), fabs(cell->exclusive));
            if (seconds >= LONGEST_RUN)
                return import_error(tree, tree->path, 0, "%s takes %g s; the file is damaged", name, seconds);
            if (!has_doubts && outlasts_run(summariser, seconds))
                import_doubt(tree, tree->path,
                             "on thread %" PRIu32 ", %s takes %g s, but the program runs for only %g s",
                             tree->locations.items[cell->location].thread, name, seconds, summariser->wall_time);
        }
    }
    const Placing placing = place_nodes(tree);
    summariser->has_teams = placing.has_teams;
    Builder builder = {.store = store, .diagnostics = tree->diagnostics, .file = tree->path};
    builder_start(&builder);
    add_regions(&builder, placing);
    const Value experiment = open_element(&builder, "experiment", NULL, 0);
    if (is_defined(experiment))
        fill_experiment(summariser, placing, experiment);
    return builder_finish(&builder);
}

bool store_call_tree(Store *store, CallTree *tree)
{
    Summariser summariser = {.store = store, .tree = tree};
    find_teams(&summariser);
    const bool is_stored = store_experiment(&summariser);
    map_free(&summariser.first_threads);
    return is_stored;
}
