#include "collector/convert/experiment.h"

#include <string.h>

#include "base/files.h"
#include "collector/convert/gaps.h"
#include "collector/convert/mpi_figures.h"
#include "engine/profile/source_paths.h"

static Value seconds(int64_t nanoseconds)
{
    return float_value((double)nanoseconds / 1e9);
}

static Value add_sums(const Conversion *conversion, const char *class, const Sums *sums, const Construct *construct)
{
    static const char *const names[NR_METRICS] = {
#define X(id, name) name,
        METRICS(X)
#undef X
    };
    Store *store = conversion->store;
    const Value object = add_object(conversion, class);
    for (Metric metric = 0; metric < NR_METRICS; metric++)
        if (metric == METRIC_EXCLUSIVE ? is_scope(construct)
            : metric == METRIC_MPI     ? conversion->uses_mpi
                                       : (metric != METRIC_IO && metric != METRIC_HELD_IO) || conversion->watches_io)
            put(store, object, names[metric], seconds(sums->times.of[metric]));
    if (construct->mpi_function)
        put(store, object, "mpi_wait", seconds(sums->mpi_wait));
    put(store, object, "idle", seconds(sums->idle));
    put(store, object, "induced_idle", seconds(sums->induced_idle));
    put(store, object, "unmeasured", seconds(sums->unmeasured));
    return object;
}

static Value add_region(const Conversion *conversion, const Construct *construct)
{
    Store *store = conversion->store;
    const Value *known = map_get(&store->regions, key_of(construct->fingerprint), 0);
    if (known)
        return *known;
    const Value region = add_object(conversion, "SmRegion");
    map_put(&store->regions, key_of(construct->fingerprint), 0, arena_copy(&store->arena, &region, sizeof region));
    put_string(store, region, "name", construct->name);
    put_string(store, region, "kind", construct->kind);
    put_string(store, region, "mpi_function", construct->mpi_function);
    put_string(store, region, "fingerprint", construct->fingerprint);
    /* Serial code borrows its neighbour's line, but may run in any function. */
    put_string(store, region, "function", construct->code ? construct->place.function : NULL);
    if (construct->place.file) {
        put_string(store, region, "file", stored_path(conversion, construct->place.file));
        put(store, region, "line", int_value(construct->place.line));
    }
    if (construct->source_file && construct->source_file->source)
        put_string(store, region, "line_digest",
                   line_digest(conversion->interner,
                               source_line(construct->source_file->source, (size_t)construct->place.line)));
    else if (construct->place.file && path_exists(construct->place.file))
        put_string(store, region, "line_digest", "changed");
    if (construct->code && construct->code->module)
        put_string(store, region, "module", path_basename(construct->code->module));
    if (construct->code && construct->code->optimisation != OPTIMISATION_UNKNOWN)
        put(store, region, "is_optimized", bool_value(construct->code->optimisation == OPTIMISATION_ON));
    if (construct->has_uncertain_end)
        put(store, region, "has_uncertain_end", bool_value(true));
    return region;
}

static int by_thread(const void *a, const void *b)
{
    const ThreadSums *first = *(ThreadSums *const *)a, *second = *(ThreadSums *const *)b;
    return first->process != second->process ? ORDER(first->process, second->process)
                                             : ORDER(first->thread, second->thread);
}

static void put_threads(const Conversion *conversion, Value summary, Account *account, const Construct *construct)
{
    Store *store = conversion->store;
    ValueList threads = {0};
    SORT(account->threads, by_thread);
    EACH (thread, account->threads) {
        PUSH(threads, add_sums(conversion, "SmThreadSums", &(*thread)->sums, construct));
        put(store, LAST(threads), "process", int_value((*thread)->process));
        put(store, LAST(threads), "thread", int_value((*thread)->thread));
    }
    put_set(store, summary, "thread_sums", threads);
    RELEASE(threads);
}

static void put_instances(const Conversion *conversion, Value summary, Account *account, const Construct *construct)
{
    ValueList instances = {0};
    thin_instances(&account->instances);
    EACH (kept, account->instances) {
        const int64_t start = kept->instance.start - conversion->timeline.start;
        PUSH(instances, add_sums(conversion, "SmInstanceSums",
                                 &(Sums){.times = kept->instance.times, .idle = kept->idle}, construct));
        put(conversion->store, LAST(instances), "weight", float_value(kept->weight));
        put(conversion->store, LAST(instances), "start", seconds(start > 0 ? start : 0));
        put(conversion->store, LAST(instances), "induced_idle", UNDEFINED);
        put(conversion->store, LAST(instances), "unmeasured", UNDEFINED);
        put(conversion->store, LAST(instances), "mpi_wait", UNDEFINED);
    }
    if (instances.count)
        put_set(conversion->store, summary, "instance_sums", instances);
    RELEASE(instances);
}

static void put_counts(Store *store, Value summary, const Construct *construct, const Account *account)
{
    static const char *const schedules[NR_SCHEDULES] = {NULL, "static", "dynamic", "guided", "auto"};
    /* libgomp is called for every other schedule, so a loop that it never heard of is static. */
    const bool is_loop = ends_with_ignoring_case(construct->kind, "for");
    put(store, summary, "nr_executions", count_value((double)account->nr_executions));
    put(store, summary, "team_size", float_value(account->thread_seconds / account->team_seconds));
    put(store, summary, "min_team_size", int_value(account->least_team));
    put(store, summary, "max_team_size", int_value(account->largest_team));
    put(store, summary, "width", float_value(account->lost / account->lost_wall));
    put_string(store, summary, "schedule",
               is_loop ? schedules[account->sorts & SORT_FRAME ? account->schedule : SCHEDULE_STATIC] : NULL);
    put(store, summary, "chunk_size", is_loop && account->chunk_size > 0 ? int_value(account->chunk_size) : UNDEFINED);
    put(store, summary, "nr_chunks", count_value((double)account->nr_chunks));
    put(store, summary, "nr_iterations",
        account->has_iterations ? count_value((double)account->nr_iterations) : UNDEFINED);
    put(store, summary, "is_sampled", bool_value(account->is_sampled));
    put(store, summary, "is_throttled", account->is_throttled ? bool_value(true) : UNDEFINED);
    put(store, summary, "nr_tasks", count_value((double)account->nr_tasks));
}

/* Like regions, paths are shared with the earlier runs. */
static Value add_path(const Conversion *conversion, Value region, Value parent)
{
    Store *store = conversion->store;
    const Value *known = map_get(&store->paths, region.bits, parent.bits);
    if (known)
        return *known;
    const Value path = add_object(conversion, "CallPath");
    map_put(&store->paths, region.bits, parent.bits, arena_copy(&store->arena, &path, sizeof path));
    put(store, path, "region", region);
    put(store, path, "parent", parent);
    return path;
}

static void add_paths(Conversion *conversion)
{
    Store *store = conversion->store;
    EACH (entry, conversion->placer.contexts) {
        const CallPath *context = *entry;
        const PathAccount *account = &conversion->ledger.paths[context->index];
        const size_t construct = context->construct->index;
        if (!account->is_used)
            continue;
        if (!is_defined(conversion->regions[construct]))
            conversion->regions[construct] = add_region(conversion, context->construct);
        const Value parent = context->parent ? conversion->paths[context->parent->index] : UNDEFINED;
        const Value path = conversion->paths[context->index] =
            add_path(conversion, conversion->regions[construct], parent);
        const Value sums = conversion->sums_of_paths[context->index] =
            add_sums(conversion, "SmPathSums", &account->sums, context->construct);
        put(store, sums, "path", path);
        put(store, sums, "nr_executions", count_value((double)account->nr_executions));
        PUSH_IN(conversion->arena, conversion->path_sums[construct], sums);
    }
}

static void put_summaries(Conversion *conversion, Value experiment)
{
    Store *store = conversion->store;
    Arena *arena = conversion->arena;
    conversion->regions = arena_allocate(arena, conversion->placer.constructs.all.count * sizeof(Value));
    conversion->summaries = arena_allocate(arena, conversion->placer.constructs.all.count * sizeof(Value));
    conversion->path_sums = arena_allocate(arena, conversion->placer.constructs.all.count * sizeof(ValueList));
    conversion->paths = arena_allocate(arena, conversion->placer.contexts.count * sizeof(Value));
    conversion->sums_of_paths = arena_allocate(arena, conversion->placer.contexts.count * sizeof(Value));
    add_paths(conversion);
    ValueList summaries = {0};
    EACH (entry, conversion->placer.constructs.all) {
        const Construct *construct = *entry;
        Account *account = &conversion->ledger.accounts[construct->index];
        if (!is_defined(conversion->regions[construct->index]))
            continue;
        const Value summary = conversion->summaries[construct->index] = add_object(conversion, "SmRegionSummary");
        put(store, summary, "region", conversion->regions[construct->index]);
        put(store, summary, "sums", add_sums(conversion, "SmSums", &account->sums, construct));
        put_counts(store, summary, construct, account);
        put_threads(conversion, summary, account, construct);
        put_instances(conversion, summary, account, construct);
        put_set(store, summary, "path_sums", conversion->path_sums[construct->index]);
        PUSH_IN(arena, summaries, summary);
    }
    put_set(store, experiment, "profile", summaries);
    put(store, experiment, "program", conversion->regions[0]);
}

/* The CPUs that the run's threads could use, added over its nodes. */
static int count_bound_cpus(const Conversion *conversion, size_t *nr_nodes)
{
    Map nodes = {0};
    int count = 0;
    EACH (process, conversion->run->processes) {
        uint64_t *cpus = map_get(&nodes, process->node, 0);
        if (!cpus)
            map_put(&nodes, process->node, 0, cpus = arena_allocate(conversion->arena, sizeof process->cpus));
        for (size_t word = 0; word < CPU_MASK_WORDS; word++) {
            count += __builtin_popcountll(process->cpus[word] & ~cpus[word]);
            cpus[word] |= process->cpus[word];
        }
    }
    *nr_nodes = nodes.count;
    map_free(&nodes);
    return count;
}

/* A launcher that has only one rank knows no more than that rank's limits. */
static Value add_system(const Conversion *conversion, const RecordedRun *run)
{
    const Value system = add_object(conversion, "System");
    size_t nr_nodes = 0;
    const int nr_bound = count_bound_cpus(conversion, &nr_nodes);
    if (conversion->uses_mpi)
        put(conversion->store, system, "nr_nodes", count_value((double)nr_nodes));
    const double quota = nr_nodes > 1 ? 0 : run->machine.cpu_quota;
    put_string(conversion->store, system, "cpu_model", run->machine.cpu_model);
    put(conversion->store, system, "cpu_speed",
        run->machine.cpu_speed > 0 ? float_value(run->machine.cpu_speed) : UNDEFINED);
    put(conversion->store, system, "nr_cpus",
        int_value(run->nr_launchers && nr_bound ? nr_bound : run->machine.nr_cpus));
    put(conversion->store, system, "nr_bound_cpus", nr_bound ? int_value(nr_bound) : UNDEFINED);
    put(conversion->store, system, "cpu_quota", quota > 0 ? float_value(quota) : UNDEFINED);
    return system;
}

static void put_runtimes(const Conversion *conversion, Value experiment, const RecordedRun *run)
{
    ValueList names = {0};
    bool mixes = false, offloads = false;
    EACH (process, run->processes) {
        const size_t before = names.count;
        EACH (module, process->modules)
            if (*module && (*module)->is_runtime)
                PUSH(names, string_value(intern(conversion->interner, path_basename((*module)->path))));
        mixes |= names.count > before + 1;
        offloads |= (process->flags & PROCESS_OFFLOADS) != 0;
    }
    put_set(conversion->store, experiment, "runtimes", names);
    put(conversion->store, experiment, "mixes_runtimes", bool_value(mixes));
    put(conversion->store, experiment, "offloads", bool_value(offloads));
    RELEASE(names);
}

static void put_gaps(const Conversion *conversion, Value experiment, const RecordedRun *run, const Launch *launch)
{
    StringList gaps = find_gaps(conversion->interner, run, &conversion->timeline, launch,
                                conversion->placer.constructs.symbols.replaced);
    ValueList sentences = {0};
    EACH (gap, gaps)
        PUSH(sentences, string_value(intern(conversion->interner, *gap)));
    put(conversion->store, experiment, "complete", bool_value(gaps.count == 0));
    if (gaps.count)
        put_set(conversion->store, experiment, "gaps", sentences);
    RELEASE(sentences);
    RELEASE(gaps);
}

/* The program goes by its bare name, so that runs from two folders are repeats of one command. */
static const char *command_line(Interner *interner, char *const *command)
{
    enum { LONGEST = 4096 };
    Text line = {0};
    text_add(&line, path_basename(*command));
    while (*++command && line.length < LONGEST)
        text_format(&line, !**command || strpbrk(*command, " \t\n\"") ? " '%.*s'" : " %.*s", LONGEST, *command);
    const char *hidden = hide_user(interner, text_string(&line));
    text_free(&line);
    return hidden;
}

/* The kernel's figure for the command starts from the launcher's own size, so it serves only if no process has one. */
static Value peak_memory(const Launch *launch, const RecordedRun *run)
{
    int64_t largest = 0;
    EACH (process, run->processes)
        largest = process->peak_memory > largest ? process->peak_memory : largest;
    largest = largest ? largest : launch->peak_memory;
    return largest ? int_value(largest) : UNDEFINED;
}

Value add_experiment(Store *store, const Recording *recording, const Launch *launch, const RecordedRun *run)
{
    Conversion conversion = {.store = store, .interner = store->spec->interner, .recording = recording, .run = run};
    conversion.arena = &conversion.placer.constructs.arena;
    conversion.watches_io = flags_of_any(run) & PROCESS_WATCHES_IO;
    EACH (process, run->processes)
        conversion.uses_mpi |= process->nr_ranks > 0;
    placer_start(&conversion.placer, conversion.interner, run);
    conversion.placer.included_functions = recording->included_functions;
    conversion.placer.excluded_functions = recording->excluded_functions;
    conversion.timeline = make_timeline(conversion.arena, run, launch);
    conversion.ledger = make_ledger(&conversion.placer, run, &conversion.timeline);
    constructs_name(&conversion.placer.constructs);

    const Value experiment = conversion.experiment = add_object(&conversion, "Experiment");
    PUSH(store->experiments, experiment);
    put_string(store, experiment, "command", command_line(conversion.interner, recording->command));
    put(store, experiment, "wall_time", seconds(conversion.timeline.end - conversion.timeline.start));
    put(store, experiment, "nr_processes", count_value(run->processes.count ? (double)run->processes.count : 1));
    put(store, experiment, "nr_threads", int_value(conversion.timeline.nr_threads));
    put(store, experiment, "exit_status", launch->has_ended ? int_value(launch->status) : UNDEFINED);
    put(store, experiment, "peak_memory", peak_memory(launch, run));
    put(store, experiment, "system", add_system(&conversion, run));
    put_runtimes(&conversion, experiment, run);
    put_gaps(&conversion, experiment, run, launch);
    CallList *calls = book_mpi_calls(&conversion);
    put_summaries(&conversion, experiment);
    put_mpi_calls(&conversion, calls);
    put_samples(&conversion);
    put_files(&conversion);
    put_annotations(&conversion);
    put_counters(&conversion);
    put_memory(&conversion);
    if (recording->trace_folder && launch->has_ended)
        put_trace(&conversion);
    if (conversion.remarks.count)
        put_set(store, experiment, "remarks", conversion.remarks);
    ledger_free(&conversion.ledger);
    placer_free(&conversion.placer);
    return experiment;
}
