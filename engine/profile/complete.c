/* Demands what every analysis needs of a profile, and derives what a person who writes one may leave out. */
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/profile/builder.h"
#include "engine/profile/call_nodes.h"

static void go_to(Builder *builder, Value object)
{
    const LineList lines =
        object.object.class_id < builder->lines.count ? builder->lines.items[object.object.class_id] : (LineList){0};
    builder->line = object.object.row < lines.count ? lines.items[object.object.row] : builder->line;
}

static void put_default(Store *store, Value object, AttributeId attribute, Value value)
{
    if (!is_defined(get(store, object, attribute)))
        put(store, object, attribute, value);
}

void complete_region(Builder *builder, Value region, const char *id)
{
    Store *store = builder->store;
    if (!is_defined(get(store, region, ATTR_kind)))
        put_string(store, region, ATTR_kind, "region");
    if (is_defined(get(store, region, ATTR_name)))
        return;
    const char *kind = get(store, region, ATTR_kind).string, *file = string_or(get(store, region, ATTR_file), NULL);
    const Value line = get(store, region, ATTR_line);
    Text *name = &builder->scratch;
    text_truncate(name, 0);
    text_add(name, (file && is_defined(line)) || !id ? kind : id);
    if (file && is_defined(line)) {
        text_add(name, " at ");
        text_add(name, path_basename(file));
        text_add_char(name, ':');
        text_add_integer(name, line.integer);
    }
    put_string(store, region, ATTR_name, text_string(name));
}

/* How many of the set's objects at a time are known to be neighbours in their columns. */
static size_t run_length(Value set)
{
    return set_count(set) && !set.set->items ? set_count(set) : 1;
}

/* Undefined unless every thread has a value. */
static Value total_over(const Store *store, Value threads, const Attribute *attribute)
{
    const size_t count = set_count(threads), run = run_length(threads);
    double total = 0;
    for (size_t first = 0; first < count; first += run) {
        const Object thread = set_item(threads, first).object;
        const Column *column = store_column(store, thread.class_id, attribute);
        if (thread.row + run > column->cells.count)
            return UNDEFINED;
        for (size_t i = 0; i < run; i++) /* an absent cell is a NaN, and so then is the total */
            total += (Value){.bits = column->cells.items[thread.row + i]}.real;
    }
    return float_value(total);
}

/* Each time that all threads have, the whole has too. */
static void add_up_threads(Store *store, Value sums, Value threads, AttributeList times)
{
    EACH (attribute, times) {
        const Value total = set_count(threads) && !is_defined(store_get(store, sums, *attribute))
                                ? total_over(store, threads, *attribute)
                                : UNDEFINED;
        if (is_defined(total))
            *store_cells(store, sums, 1, *attribute) = total.bits;
    }
}

/* Those that any thread has. */
static AttributeList times_of_threads(Builder *builder)
{
    const Store *store = builder->store;
    AttributeList times = {0};
    EACH (attribute, store_model_class(store, CLASS_SmSums)->attributes) {
        bool is_recorded = false;
        EACH (class, store->spec->classes)
            is_recorded |= class_extends(*class, store_model_class(store, CLASS_SmThreadSums)) &&
                           store_is_recorded(store, *class, *attribute);
        if (is_recorded && (*attribute)->type.unit == UNIT_TIME && !(*attribute)->type.set_depth)
            PUSH_IN(&builder->arena, times, *attribute);
    }
    return times;
}

/* Each thread that lacks the attribute gets its position times the step. */
static void number_threads(Store *store, Value threads, AttributeId name, uint64_t step)
{
    const Attribute *attribute = store_attribute(store, store_model_class(store, CLASS_SmThreadSums), name);
    const size_t count = set_count(threads), run = run_length(threads);
    for (size_t first = 0; first < count; first += run) {
        uint64_t *cells = store_cells(store, set_item(threads, first), run, attribute);
        for (size_t i = 0; i < run; i++)
            cells[i] = cells[i] == ABSENT_CELL ? (first + i) * step : cells[i];
    }
}

static void complete_summary(Store *store, Value summary, AttributeList times)
{
    const Value threads = get(store, summary, ATTR_thread_sums), instances = get(store, summary, ATTR_instance_sums);
    number_threads(store, threads, ATTR_process, 0);
    number_threads(store, threads, ATTR_thread, 1);
    const double kept = (double)set_count(instances);
    const double executions = number_or(get(store, summary, ATTR_nr_executions), kept);
    for (size_t i = 0; i < set_count(instances); i++)
        put_default(store, set_item(instances, i), ATTR_weight, float_value(executions / kept));
    if (!is_defined(get(store, summary, ATTR_sums)))
        put(store, summary, ATTR_sums, store_add(store, CLASS_SmSums));
    add_up_threads(store, get(store, summary, ATTR_sums), threads, times);
}

/* A time that is off by its unit would otherwise become a confident finding. */
static void warn_if_implausible(Builder *builder, Value summary, double nr_threads, double wall_time)
{
#define X(name, group) ATTR_##name,
    static const AttributeId times[] = {ATTR_duration, MODEL_BUCKETS(X)};
#undef X
    const Store *store = builder->store;
    const Value width = get(store, summary, ATTR_width);
    const double whole =
        fmax(fmax(nr_threads, number_or(width, 0)), number_or(get(store, summary, ATTR_max_team_size), 0)) * wall_time;
    /* The recorder gives a width, and its nested teams may really exceed the usual one. */
    const double most = (is_defined(width) ? 100 : 1.02) * whole;
    const Value sums = get(store, summary, ATTR_sums);
    for (size_t i = 0; i < COUNT_OF(times) && !builder->is_test && !builder->has_failed; i++) {
        const double seconds = number_or(get(store, sums, times[i]), 0);
        if (seconds > most) {
            diagnose_file(builder->diagnostics, LEVEL_WARNING, builder->file, builder->line,
                          "this summary's %s is %g s, but all threads together had only %g s; check the units, "
                          "wall_time and nr_threads",
                          attribute_names[times[i]], seconds, whole);
            return;
        }
    }
}

static Value find_program(Store *store, ValueList summaries)
{
    EACH (summary, summaries) {
        const Value region = get(store, *summary, ATTR_region);
        if (strcmp(get(store, region, ATTR_kind).string, "program") == 0)
            return region;
    }
    const char *name = intern(store->spec->interner, "program");
    Value *program = map_get(&store->regions, key_of(name), UINT64_MAX);
    if (!program) {
        program = ARENA_NEW(&store->arena, Value);
        const uint32_t owner = store->owner;
        store->owner = 0;
        *program = store_add(store, CLASS_SmRegion);
        store->owner = owner;
        put(store, *program, ATTR_name, string_value(name));
        put(store, *program, ATTR_kind, string_value(name));
        put(store, *program, ATTR_fingerprint, string_value(name));
        map_put(&store->regions, key_of(name), UINT64_MAX, program);
    }
    return *program;
}

static void complete_program(Store *store, Value experiment, ValueList *summaries)
{
    if (!is_defined(get(store, experiment, ATTR_program)))
        put(store, experiment, ATTR_program, find_program(store, *summaries));
    const Value program = get(store, experiment, ATTR_program);
    Value summary = store_summary(store, program, experiment);
    if (!is_defined(summary)) {
        summary = store_add(store, CLASS_SmRegionSummary);
        put(store, summary, ATTR_region, program);
        complete_summary(store, summary, (AttributeList){0});
        PUSH(*summaries, summary);
        put_set(store, experiment, ATTR_profile, *summaries);
    }
    put_default(store, summary, ATTR_nr_executions, int_value(1));
    const double whole =
        number_or(get(store, experiment, ATTR_wall_time), 0) * number_or(get(store, experiment, ATTR_nr_threads), 0);
    put_default(store, get(store, summary, ATTR_sums), ATTR_duration, float_value(whole));
}

static void complete_experiment(Builder *builder, Value experiment)
{
    Store *store = builder->store;
    go_to(builder, experiment);
    const double wall_time = number_or(get(store, experiment, ATTR_wall_time), 0);
    const double nr_threads = number_or(get(store, experiment, ATTR_nr_threads), 0);
    if (wall_time <= 0 || nr_threads < 1)
        builder_error(builder, "an experiment needs a wall_time above zero and an nr_threads of at least 1");
    put_default(store, experiment, ATTR_nr_processes, int_value(1));
    put_default(store, experiment, ATTR_complete, bool_value(true));
    put_default(store, experiment, ATTR_gaps, set_value(&store->arena, NULL, 0, true));
    if (!is_defined(get(store, experiment, ATTR_system)))
        put(store, experiment, ATTR_system, store_add(store, CLASS_System));

    const Value profile = get(store, experiment, ATTR_profile);
    ValueList summaries = {0};
    const AttributeList times = times_of_threads(builder);
    bool **seen = store_flags(store, store_model_class(store, CLASS_Region), &builder->arena);
    for (size_t i = 0; i < set_count(profile) && !builder->has_failed; i++) {
        const Value summary = set_item(profile, i), region = get(store, summary, ATTR_region);
        go_to(builder, summary);
        if (!is_defined(region)) {
            builder_error(builder, "a summary must name its region, as in region=\"r1\"");
            break;
        }
        if (seen[region.object.class_id][region.object.row])
            builder_error(builder, "this experiment has a summary of '%s' already",
                          get(store, region, ATTR_name).string);
        seen[region.object.class_id][region.object.row] = true;
        complete_summary(store, summary, times);
        warn_if_implausible(builder, summary, nr_threads, wall_time);
        PUSH(summaries, summary);
    }
    if (!builder->has_failed)
        complete_program(store, experiment, &summaries);
    const Value faulty = builder->has_failed ? UNDEFINED : derive_call_nodes(store, experiment);
    if (is_defined(faulty))
        go_to(builder, faulty);
    if (store_is(store, faulty, CLASS_CallNode))
        builder_error(builder, "a call node needs a name, and must come once, after its parent and at most %d deep",
                      DEEPEST_CALL);
    else if (is_defined(faulty))
        builder_error(builder, "a stack's node must be one of its experiment's call_nodes");
    RELEASE(summaries);
}

/* Readers walk up call paths, so these must end, and soon. */
static void check_paths(Builder *builder)
{
    enum { MOST_DEPTH = 256 };
    const Store *store = builder->store;
    ValueList paths = {0};
    store_list(store, store_model_class(store, CLASS_CallPath), UNDEFINED, &paths);
    for (size_t i = 0; i < paths.count && !builder->has_failed; i++) {
        go_to(builder, paths.items[i]);
        if (!is_defined(get(store, paths.items[i], ATTR_region)))
            builder_error(builder, "a path must name its region, as in region=\"r1\"");
        int depth = 0;
        for (Value path = paths.items[i]; is_defined(path) && depth <= MOST_DEPTH; path = get(store, path, ATTR_parent))
            depth++;
        if (depth > MOST_DEPTH)
            builder_error(builder, "this path's parents form a cycle, or a chain longer than %d", MOST_DEPTH);
    }
    RELEASE(paths);
}

void complete_experiments(Builder *builder)
{
    Store *store = builder->store;
    if (store->experiments.count == builder->first_experiment)
        builder_error(builder, "the profile has no <experiment>");
    for (size_t i = builder->first_experiment; i < store->experiments.count && !builder->has_failed; i++) {
        store->owner = (uint32_t)i + 1;
        complete_experiment(builder, store->experiments.items[i]);
    }
    store->owner = 0;
    check_paths(builder);
}
