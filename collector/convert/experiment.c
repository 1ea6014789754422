#include "collector/convert/experiment.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "collector/constructs/loop_facts.h"
#include "collector/convert/conversion.h"
#include "engine/profile/source_paths.h"

static void put_source_facts(const Conversion *conversion, Value region, const Construct *construct, LoopFacts loop)
{
    Store *store = conversion->store;
    ValueList clauses = {0};
    EACH (clause, construct->directive->clauses)
        PUSH(clauses, string_value(intern(conversion->interner, *clause)));
    put_set(store, region, ATTR_clauses, clauses);
    RELEASE(clauses);
    put(store, region, ATTR_depends_on_thread, loop.depends_on_thread ? bool_value(true) : UNDEFINED);
    put(store, region, ATTR_has_runtime_schedule,
        starts_with(construct->directive->schedule, "runtime") ? bool_value(true) : UNDEFINED);
    put(store, region, ATTR_shares_split, loop.shares_split ? bool_value(true) : UNDEFINED);
    put(store, region, ATTR_partner_line, loop.partner_line ? int_value(loop.partner_line) : UNDEFINED);
}

static Value add_region(const Conversion *conversion, const Construct *construct)
{
    Store *store = conversion->store;
    const Value *known = map_get(&store->regions, key_of(construct->fingerprint), 0);
    if (known)
        return *known;
    const Value region = store_add(conversion->store, CLASS_SmRegion);
    map_put(&store->regions, key_of(construct->fingerprint), 0, arena_copy(&store->arena, &region, sizeof region));
    put_string(store, region, ATTR_name, construct->name);
    put_string(store, region, ATTR_kind, construct->kind);
    put_string(store, region, ATTR_mpi_function, construct->mpi_function);
    if (construct->is_library_lock)
        put(store, region, ATTR_is_library_lock, bool_value(true));
    put_string(store, region, ATTR_variable, construct->variable);
    put_string(store, region, ATTR_fingerprint, construct->fingerprint);
    /* Serial code that borrows its neighbour's line may run in any function. */
    put_string(store, region, ATTR_function,
               construct->code || construct->is_placed_by_evidence ? construct->place.function : NULL);
    if (construct->place.file) {
        put_string(store, region, ATTR_file, stored_path(conversion, construct->place.file));
        put(store, region, ATTR_line, int_value(construct->place.line));
    }
    put_line_digest(conversion, region, construct->source_file, construct->place);
    if (construct->code && construct->code->module)
        put_string(store, region, ATTR_module, path_basename(construct->code->module));
    if (construct->code && construct->code->optimisation != OPTIMISATION_UNKNOWN)
        put(store, region, ATTR_is_optimized, bool_value(construct->code->optimisation == OPTIMISATION_ON));
    if (construct->after && !construct->before)
        put(store, region, ATTR_is_set_up, bool_value(true));
    if (construct->has_uncertain_end)
        put(store, region, ATTR_has_uncertain_end, bool_value(true));
    const char *code = construct->directive
                           ? code_digest(conversion->interner, construct->source_file->source,
                                         construct->directive->last_line + 1, construct->directive->end_line)
                           : "";
    put_string(store, region, ATTR_code_digest, *code ? code : NULL);
    if (construct->directive && !construct->directive->is_opaque)
        put_source_facts(conversion, region, construct, read_loop_facts(conversion->interner, construct));
    return region;
}

static void put_counts(Store *store, Value summary, const Construct *construct, const ConstructFacts *facts)
{
    /* libgomp is called for every other schedule, so a loop that it never heard of is static. */
    const bool is_loop = ends_with_ignoring_case(construct->kind, "for");
    put(store, summary, ATTR_team_size, float_value(facts->thread_seconds / facts->team_seconds));
    put(store, summary, ATTR_min_team_size, int_value(facts->least_team));
    put(store, summary, ATTR_max_team_size, int_value(facts->largest_team));
    put(store, summary, ATTR_width, float_value(facts->lost / facts->lost_wall));
    put_string(store, summary, ATTR_schedule,
               is_loop ? schedule_names[facts->sorts & SORT_FRAME ? facts->schedule : SCHEDULE_STATIC] : NULL);
    put(store, summary, ATTR_chunk_size, is_loop && facts->chunk_size > 0 ? int_value(facts->chunk_size) : UNDEFINED);
    put(store, summary, ATTR_nr_chunks, count_value((double)facts->nr_chunks));
    const double nr_iterations = facts->nr_iterations ? (double)facts->nr_iterations
                                                      : (double)iterations_in_source(store->spec->interner, construct) *
                                                            number_or(get(store, summary, ATTR_nr_executions), 0);
    put(store, summary, ATTR_nr_iterations, nr_iterations > 0 ? count_value(nr_iterations) : UNDEFINED);
    put(store, summary, ATTR_orphaned_time,
        construct->orphaned_time > 0 ? seconds_value(floor(construct->orphaned_time)) : UNDEFINED);
    put(store, summary, ATTR_is_sampled, bool_value(facts->is_sampled));
    put(store, summary, ATTR_is_throttled, facts->is_throttled ? bool_value(true) : UNDEFINED);
    put(store, summary, ATTR_nr_tasks, count_value((double)facts->nr_tasks));
}

static MetricSet measured_in(const Conversion *conversion, const Construct *construct)
{
    return ALL_METRICS & ~(is_scope(construct) ? 0 : METRIC_BIT(METRIC_exclusive)) &
           ~(construct->mpi_function ? 0 : METRIC_BIT(METRIC_mpi_wait)) &
           ~(strcmp(construct->kind, "lock") == 0 && !conversion->accounts[construct->index].sums.of[METRIC_held]
                 ? METRIC_BIT(METRIC_held)
                 : 0) &
           ~(conversion->uses_mpi ? 0 : METRIC_BIT(METRIC_mpi)) &
           ~(conversion->watches_io ? 0 : METRIC_BIT(METRIC_io) | METRIC_BIT(METRIC_held_io));
}

static void put_summaries(Conversion *conversion)
{
    Store *store = conversion->store;
    EACH (path, conversion->placer.paths) {
        PathAccount *of_path = conversion->paths[(*path)->index];
        if (of_path->is_used) {
            of_path->account->region = add_region(conversion, (*path)->construct);
            store_call_path(store, of_path);
        }
    }
    ValueList summaries = {0};
    EACH (construct, conversion->placer.constructs.all) {
        Account *account = &conversion->accounts[(*construct)->index];
        if (!is_defined(account->region))
            continue;
        PUSH_IN(conversion->arena, summaries, store_account(store, account, measured_in(conversion, *construct)));
        put_counts(store, account->summary, *construct, &conversion->facts[(*construct)->index]);
    }
    put_set(store, conversion->experiment, ATTR_profile, summaries);
    put(store, conversion->experiment, ATTR_program, conversion->accounts[0].region);
}

static void put_chains(Conversion *conversion)
{
    const FiguresSumList *sums = sum_by_construct(conversion, FIGURES_CHAIN);
    EACH (construct, conversion->placer.constructs.all)
        if (sums[(*construct)->index].count && is_defined(conversion->accounts[(*construct)->index].summary))
            put(conversion->store, conversion->accounts[(*construct)->index].summary, ATTR_chain_time,
                seconds_value(fmax(0, sums[(*construct)->index].items[0]->values[0])));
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
    const Value system = store_add(conversion->store, CLASS_System);
    size_t nr_nodes = 0;
    const int nr_bound = conversion->recording->settings.predicts ? 0 : count_bound_cpus(conversion, &nr_nodes);
    if (conversion->uses_mpi)
        put(conversion->store, system, ATTR_nr_nodes, count_value((double)nr_nodes));
    const double quota = nr_nodes > 1 ? 0 : run->machine.cpu_quota;
    put_string(conversion->store, system, ATTR_cpu_model, run->machine.cpu_model);
    put(conversion->store, system, ATTR_cpu_speed,
        run->machine.cpu_speed > 0 ? float_value(run->machine.cpu_speed) : UNDEFINED);
    put(conversion->store, system, ATTR_unevenness,
        run->machine.unevenness > 0 ? float_value(run->machine.unevenness) : UNDEFINED);
    put(conversion->store, system, ATTR_team_slowdown,
        run->machine.team_slowdown > 0 ? float_value(run->machine.team_slowdown) : UNDEFINED);
    put(conversion->store, system, ATTR_nr_numa_nodes,
        run->machine.nr_numa_nodes ? int_value(run->machine.nr_numa_nodes) : UNDEFINED);
    put(conversion->store, system, ATTR_page_size,
        run->machine.page_size ? int_value(run->machine.page_size) : UNDEFINED);
    put(conversion->store, system, ATTR_nr_cpus,
        int_value(run->nr_launchers && nr_bound ? nr_bound : run->machine.nr_cpus));
    put(conversion->store, system, ATTR_nr_bound_cpus, nr_bound ? int_value(nr_bound) : UNDEFINED);
    put(conversion->store, system, ATTR_cpu_quota, quota > 0 ? float_value(quota) : UNDEFINED);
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
    put_set(conversion->store, experiment, ATTR_runtimes, names);
    put(conversion->store, experiment, ATTR_mixes_runtimes, bool_value(mixes));
    put(conversion->store, experiment, ATTR_offloads, bool_value(offloads));
    RELEASE(names);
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

static bool is_set_for_model(const Recording *recording, const char *setting)
{
    EACH (own, recording->variation.environment)
        if (recording->settings.predicts && starts_with(setting, *own))
            return true;
    return false;
}

/* Those of the first process, since an MPI launcher may give each rank its own. */
static const char *settings_of(Interner *interner, const Recording *recording, const RecordedProcess *process)
{
    StringList settings = {0};
    for (const char *at = process->settings; *at; at += strcspn(at, "\n"), at += *at != '\0')
        if (!is_set_for_model(recording, at))
            PUSH(settings, intern_bytes(interner, at, strcspn(at, "\n")));
    SORT(settings, by_string);
    Text text = {0};
    EACH (setting, settings) {
        const size_t name_length = strcspn(*setting, "=");
        text_format(&text, "%s%.*s", text.length ? " " : "", (int)name_length, *setting);
        for (const char *at = *setting + name_length; *at; at++)
            if (*at != ' ')
                text_add_char(&text, ascii_lower(*at));
    }
    const char *result = hide_user(interner, text_string(&text));
    text_free(&text);
    RELEASE(settings);
    return result;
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

static void put_parameters(Store *store, Value experiment, const Recording *recording)
{
    ValueList parameters = {0};
    EACH (parameter, recording->parameters) {
        double number = 0;
        PUSH(parameters,
             store_named_value(store, parameter->name, hide_user(store->spec->interner, parameter->values.items[0]),
                               parse_number(parameter->values.items[0], &number) ? number : NAN));
    }
    if (parameters.count)
        put_set(store, experiment, ATTR_run_parameters, parameters);
    RELEASE(parameters);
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
    account_rows(&conversion);
    account_mpi_waits(&conversion);
    constructs_name(&conversion.placer.constructs);

    const Value experiment = conversion.experiment = store_add(store, CLASS_Experiment);
    PUSH(store->experiments, experiment);
    put_string(store, experiment, ATTR_command,
               recording->line ? hide_user(conversion.interner, recording->line)
                               : command_line(conversion.interner, recording->command));
    put_parameters(store, experiment, recording);
    put_string(store, experiment, ATTR_compared_turn, recording->variation.turn);
    if (recording->is_dated)
        put_origin(&conversion, launch);
    put_string(store, experiment, ATTR_further_run, recording->variation.words);
    if (run->processes.count)
        put_string(store, experiment, ATTR_settings, settings_of(conversion.interner, recording, run->processes.items));
    put(store, experiment, ATTR_wall_time,
        seconds_value((double)(conversion.timeline.end - conversion.timeline.start)));
    put(store, experiment, ATTR_nr_processes, count_value(run->processes.count ? (double)run->processes.count : 1));
    put(store, experiment, ATTR_nr_threads, int_value(conversion.timeline.nr_threads));
    put(store, experiment, ATTR_exit_status, launch->has_ended ? int_value(launch->status) : UNDEFINED);
    put(store, experiment, ATTR_peak_memory, peak_memory(launch, run));
    put(store, experiment, ATTR_system, add_system(&conversion, run));
    put_runtimes(&conversion, experiment, run);
    put_gaps(&conversion, launch);
    put_summaries(&conversion);
    put_thread_roles(&conversion);
    put_mpi_calls(&conversion);
    put_stacks(&conversion);
    put_samples(&conversion);
    put_chains(&conversion);
    if (recording->settings.predicts)
        put(store, experiment, ATTR_is_modelled, bool_value(true));
    else
        put_kernel_use(&conversion);
    put_files(&conversion);
    put_annotations(&conversion);
    put_counters(&conversion);
    put_memory(&conversion);
    if (recording->trace_folder && launch->has_ended)
        put_trace(&conversion);
    put_sentences(store, experiment, ATTR_remarks, conversion.remarks);
    map_free(&conversion.paths_of_rows);
    map_free(&conversion.late_paths);
    map_free(&conversion.library_calls);
    thread_accounts_free(&conversion.threads);
    placer_free(&conversion.placer);
    return experiment;
}
