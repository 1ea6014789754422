/* The times are the regions' own, which are exact. The stacks only say what share of each came through the function. */
#include "engine/attribution/function_basis.h"

#include <math.h>
#include <string.h>

#include "engine/attribution/callers.h"

/* With its name, this is such a region's key among the store's regions. */
static const uint64_t BASIS_KEY = UINT64_MAX - 1;

bool is_on_stacks(const Store *store, Value experiment, const char *function)
{
    const Value nodes = get(store, experiment, ATTR_call_nodes);
    function = intern(store->spec->interner, function);
    for (size_t i = 0; i < set_count(nodes); i++)
        if (is_under_function(store, set_item(nodes, i), function))
            return true;
    return false;
}

static const char *without_scope(const char *name)
{
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

void suggest_function(const Store *store, Value experiment, const char *name, Diagnostics *diagnostics)
{
    const Value nodes = get(store, experiment, ATTR_call_nodes);
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < set_count(nodes); i++) {
        const char *function = get(store, set_item(nodes, i), ATTR_name).string;
        if (is_defined(get(store, set_item(nodes, i), ATTR_region)))
            continue;
        if (same_ignoring_case(without_scope(function), without_scope(name))) {
            diagnose_hint(diagnostics, "did you mean the function '%s'?", function);
            return;
        }
        suggestion_consider(&suggestion, function);
    }
    diagnose_suggestion(diagnostics, &suggestion);
}

/* NAN without stacks. */
static double share_under(const Store *store, Value stacks, const char *function)
{
    double under = 0, whole = 0;
    for (size_t i = 0; i < set_count(stacks); i++) {
        const double seconds = number_or(get(store, set_item(stacks, i), ATTR_seconds), 0);
        whole += seconds;
        under += is_under_function(store, get(store, set_item(stacks, i), ATTR_node), function) ? seconds : 0;
    }
    return whole > 0 ? under / whole : NAN;
}

static double first_number(double first, double second, double third)
{
    return !isnan(first) ? first : !isnan(second) ? second : !isnan(third) ? third : 0;
}

static double seconds_in(const Store *store, Value summary, AttributeId bucket)
{
    return number_or(get(store, get(store, summary, ATTR_sums), bucket), 0);
}

#define X(name, group) ATTR_##name,
static const AttributeId BUCKET_ATTRIBUTES[] = {MODEL_BUCKETS(X)};
#undef X

/* Gives the wall time that the region has spent under the function. Idle threads go with the time of the busy one. */
static double divide_region(Store *store, Value summary, Value experiment, const char *function)
{
    const double of_work = share_under(store, work_stacks_near(store, summary, experiment), function),
                 of_loss = share_under(store, get(store, summary, ATTR_loss_stacks), function),
                 of_io = share_under(store, get(store, summary, ATTR_io_stacks), function);
    const double sleeping = seconds_in(store, summary, ATTR_sleeping),
                 asleep = fmax(sleeping, seconds_in(store, summary, ATTR_blocked)),
                 work = seconds_in(store, summary, ATTR_work) + sleeping - asleep,
                 io = seconds_in(store, summary, ATTR_io),
                 lost = asleep + seconds_in(store, summary, ATTR_region_wait) +
                        seconds_in(store, summary, ATTR_region_ctrl) +
                        seconds_in(store, summary, ATTR_cross_thread_dep_wait) +
                        seconds_in(store, summary, ATTR_cross_thread_dep_ctrl) + seconds_in(store, summary, ATTR_mpi);
    const double under = work * first_number(of_work, of_io, of_loss) + io * first_number(of_io, of_work, of_loss) +
                         lost * first_number(of_loss, of_work, of_io);
    const double part = under > 0 ? under / (work + io + lost) : 0;
    put(store, summary, ATTR_part_in_basis,
        float_value(isnan(of_loss) || seconds_in(store, summary, ATTR_idle) > 0 ? part : of_loss));
    double whole = 0;
    for (size_t i = 0; i < COUNT_OF(BUCKET_ATTRIBUTES); i++)
        whole += seconds_in(store, summary, BUCKET_ATTRIBUTES[i]);
    const double width =
        number_or(get(store, summary, ATTR_width), number_or(get(store, experiment, ATTR_nr_threads), 1));
    return values_equal(get(store, summary, ATTR_region), get(store, experiment, ATTR_program))
               ? 0
               : part * whole / fmax(width, 1);
}

/* Its buckets are empty, since its time is in the other regions' already. */
static Value add_summary(Store *store, Value region, Value experiment)
{
    const Value summary = store_add(store, CLASS_SmRegionSummary), sums = store_add(store, CLASS_SmSums),
                profile = get(store, experiment, ATTR_profile),
                of_program =
                    get(store, store_summary(store, get(store, experiment, ATTR_program), experiment), ATTR_sums);
    put(store, summary, ATTR_region, region);
    put(store, summary, ATTR_sums, sums);
    EACH (attribute, store_model_class(store, CLASS_SmSums)->attributes)
        if ((*attribute)->type.unit == UNIT_TIME && is_defined(store_get(store, of_program, *attribute)))
            store_set(store, sums, *attribute, float_value(0));
    put_set(store, summary, ATTR_thread_sums, (ValueList){0});
    ValueList summaries = {0};
    for (size_t i = 0; i < set_count(profile); i++)
        PUSH(summaries, set_item(profile, i));
    PUSH(summaries, summary);
    put_set(store, experiment, ATTR_profile, summaries);
    RELEASE(summaries);
    return summary;
}

static void divide_experiment(Store *store, Value experiment, Value region, const char *function)
{
    const Value profile = get(store, experiment, ATTR_profile), known = store_summary(store, region, experiment);
    double wall_time = 0;
    for (size_t i = 0; i < set_count(profile); i++)
        wall_time += divide_region(store, set_item(profile, i), experiment, function);
    const Value summary = is_defined(known) ? known : add_summary(store, region, experiment);
    put(store, summary, ATTR_wall_time, float_value(wall_time));
    put(store, get(store, summary, ATTR_sums), ATTR_duration,
        float_value(wall_time * number_or(get(store, experiment, ATTR_nr_threads), 1)));
}

bool is_function_basis(const Store *store, Value region)
{
    return is_defined(region) && map_get(&store->regions, key_of(get(store, region, ATTR_name).string), BASIS_KEY) &&
           values_equal(get(store, region, ATTR_name), get(store, region, ATTR_fingerprint));
}

Value make_function_basis(Store *store, const char *function)
{
    function = intern(store->spec->interner, function);
    Value *region = map_obtain(&store->regions, key_of(function), BASIS_KEY, &store->arena, sizeof *region);
    if (!is_defined(*region)) {
        *region = store_add(store, CLASS_SmRegion);
        put_string(store, *region, ATTR_name, function);
        put_string(store, *region, ATTR_fingerprint, function);
        put_string(store, *region, ATTR_kind, "function");
    }
    for (size_t i = 0; i < store->experiments.count; i++) {
        store->owner = (uint32_t)i + 1;
        divide_experiment(store, store->experiments.items[i], *region, function);
    }
    store->owner = 0;
    return *region;
}

void forget_function_basis(Store *store)
{
    const Class *class = store_model_class(store, CLASS_SmRegionSummary);
    const Attribute *attribute = store_attribute(store, class, ATTR_part_in_basis);
    ValueList summaries = {0};
    if (store_is_recorded(store, class, attribute))
        store_list(store, class, UNDEFINED, &summaries);
    EACH (summary, summaries)
        *store_cells(store, *summary, 1, attribute) = ABSENT_CELL;
    RELEASE(summaries);
}
