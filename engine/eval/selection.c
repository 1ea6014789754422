#include "engine/eval/selection.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/attribution/function_basis.h"
#include "engine/eval/statistics.h"

enum { MOST_LISTED = 8 };

bool matches_any(StringList patterns, const char *name)
{
    EACH (pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

bool check_option_patterns(const Spec *spec, StringList patterns, const char *option, Diagnostics *diagnostics)
{
    EACH (pattern, patterns) {
        bool matches = false;
        EACH (property, spec->properties)
            matches |= !(*property)->is_template && fnmatch(*pattern, (*property)->name.text, 0) == 0;
        if (matches)
            continue;
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "%s %s: no property has such a name", option, *pattern);
        Suggestion suggestion = {.typed = *pattern};
        spec_suggest(spec, NULL, SPACE_PROPERTY, &suggestion);
        diagnose_suggestion(diagnostics, &suggestion);
        return false;
    }
    return true;
}

bool check_patterns(const Spec *spec, const RankOptions *options, Diagnostics *diagnostics)
{
    return check_option_patterns(spec, options->only, "--only", diagnostics) &&
           check_option_patterns(spec, options->skip, "--skip", diagnostics);
}

bool region_is_at(const Store *store, Value region, const char *place)
{
    const char *colon = strrchr(place, ':'), *file = string_or(get(store, region, ATTR_file), NULL);
    double line = 0;
    if (!colon || !file || !parse_number(colon + 1, &line) || line != number_or(get(store, region, ATTR_line), -1))
        return false;
    return paths_agree(file, intern_bytes(store->spec->interner, place, (size_t)(colon - place)));
}

/* The ways to name a region, from the most exact to the least. Serial code may share a line with its neighbour. */
static bool is_named(const Store *store, Value region, const char *name, int way)
{
    const bool is_serial = strcmp(get(store, region, ATTR_kind).string, "serial") == 0;
    switch (way) {
    case 0:
        return strcmp(get(store, region, ATTR_name).string, name) == 0;
    case 1:
        return (store_id(store, region) && strcmp(store_id(store, region), name) == 0) ||
               strcmp(string_or(get(store, region, ATTR_fingerprint), ""), name) == 0;
    case 2:
        return !is_serial && region_is_at(store, region, name);
    case 3:
        return strcmp(get(store, region, ATTR_kind).string, name) == 0;
    default:
        return !is_serial && strcmp(string_or(get(store, region, ATTR_function), ""), name) == 0;
    }
}

ValueList regions_named(const Store *store, ValueList regions, const char *name)
{
    ValueList found = {0};
    for (int way = 0; way <= 4 && !found.count; way++)
        EACH (region, regions)
            if (is_named(store, *region, name, way))
                PUSH(found, *region);
    return found;
}

Value find_region(const Store *store, const char *name, Span place, Diagnostics *diagnostics)
{
    ValueList regions = {0};
    store_list(store, store_model_class(store, CLASS_Region), UNDEFINED, &regions);
    ValueList found = regions_named(store, regions, name);
    const Value region = found.count == 1 ? found.items[0] : UNDEFINED;
    if (!is_defined(region)) {
        diagnose(diagnostics, LEVEL_ERROR, place,
                 found.count ? "'%s' names several regions" : "the profile has no region '%s'", name);
        const ValueList listed = found.count ? found : regions;
        for (size_t i = 0; i < listed.count && i < MOST_LISTED; i++)
            diagnose(diagnostics, LEVEL_NOTE, NOWHERE, "it has '%s'", get(store, listed.items[i], ATTR_name).string);
        diagnose_hint(
            diagnostics,
            "give a whole name or FILE:LINE, or in a profile with call stacks a function; 'aslcheck show' lists them");
    }
    RELEASE(regions);
    RELEASE(found);
    return region;
}

/* The widest; and of a sweep over parameters, the point that takes longest. */
static bool ranks_before(const Store *store, Value experiment, Value other)
{
    const int order =
        ORDER(number_or(get(store, experiment, ATTR_nr_threads), 0), number_or(get(store, other, ATTR_nr_threads), 0));
    return !is_defined(get(store, experiment, ATTR_further_run)) &&
           (order ? order > 0
                  : store_parameters(store, experiment) != store_parameters(store, other) &&
                        number_or(get(store, experiment, ATTR_wall_time), 0) >
                            number_or(get(store, other, ATTR_wall_time), 0));
}

/* The list is as in "n=100,solver=cg". */
static bool has_parameters(const Store *store, Value experiment, const char *list)
{
    Interner *interner = store->spec->interner;
    const char *all = intern_format(interner, ", %s, ", store_parameters(store, experiment));
    bool has_all = strchr(list, '=');
    for (; has_all && *list; list += strspn(list, ", ")) {
        const int length = (int)strcspn(list, ",");
        has_all = strstr(all, intern_format(interner, ", %.*s, ", length, list));
        list += length;
    }
    return has_all;
}

static Value choose_experiment(const Store *store, const char *wanted, Diagnostics *diagnostics)
{
    Value chosen = UNDEFINED;
    double number = 0;
    for (size_t i = 0; i < store->experiments.count; i++) {
        const Value experiment = store->experiments.items[i];
        if (wanted && strcmp(string_or(get(store, experiment, ATTR_name), ""), wanted) == 0)
            return experiment;
        const bool fits = !wanted || (parse_number(wanted, &number) ? number == (double)i + 1
                                                                    : has_parameters(store, experiment, wanted));
        if (fits && (!is_defined(chosen) || ranks_before(store, experiment, chosen)))
            chosen = experiment;
    }
    if (!is_defined(chosen) && wanted)
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "--experiment %s: expected an experiment's name, values of its parameters as in n=100, or a number "
                 "from 1 to %zu",
                 wanted, store->experiments.count);
    else if (!is_defined(chosen))
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "no profile is loaded");
    return chosen;
}

/* One that only sets the number of threads is a point on the same curve. */
static const char *variation_beside_threads(const Store *store, Value experiment)
{
    const Value variation = get(store, experiment, ATTR_further_run);
    return is_defined(variation) && fnmatch("--threads +([0-9])", variation.string, FNM_EXTMATCH) != 0
               ? variation.string
               : NULL;
}

bool are_launched_alike(const Store *store, Value a, Value b)
{
    const Value first = get(store, a, ATTR_settings), second = get(store, b, ATTR_settings);
    return values_equal(get(store, a, ATTR_command), get(store, b, ATTR_command)) &&
           is_true(get(store, a, ATTR_is_modelled)) == is_true(get(store, b, ATTR_is_modelled)) &&
           store_parameters(store, a) == store_parameters(store, b) &&
           variation_beside_threads(store, a) == variation_beside_threads(store, b) &&
           (!is_defined(first) || !is_defined(second) || values_equal(first, second));
}

bool are_repeats(const Store *store, Value a, Value b)
{
    return are_launched_alike(store, a, b) &&
           is_defined(get(store, a, ATTR_further_run)) == is_defined(get(store, b, ATTR_further_run)) &&
           values_equal(get(store, a, ATTR_nr_threads), get(store, b, ATTR_nr_threads));
}

Value of_median_wall_time(const Store *store, ValueList experiments)
{
    SampleList times = {0};
    EACH (experiment, experiments)
        PUSH(times, (Sample){number_or(get(store, *experiment, ATTR_wall_time), 0), 1});
    const double median = samples_percentile(times, 50);
    RELEASE(times);
    Value typical = UNDEFINED;
    EACH (experiment, experiments) {
        const double seconds = number_or(get(store, *experiment, ATTR_wall_time), 0);
        if (seconds >= median && seconds < number_or(get(store, typical, ATTR_wall_time), INFINITY))
            typical = *experiment;
    }
    return typical;
}

static void set_executions(Store *store, Value experiment)
{
    ValueList regions = {0};
    store_list(store, store_model_class(store, CLASS_Region), UNDEFINED, &regions);
    Arena arena = {0};
    bool **has_summary = store_flags(store, store_model_class(store, CLASS_Region), &arena);
    const Value profile = get(store, experiment, ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i), region = get(store, summary, ATTR_region);
        has_summary[region.object.class_id][region.object.row] = true;
        if (is_defined(get(store, summary, ATTR_nr_executions)))
            put(store, region, ATTR_nr_executions, get(store, summary, ATTR_nr_executions));
    }
    EACH (region, regions)
        if (!has_summary[region->object.class_id][region->object.row])
            put(store, *region, ATTR_nr_executions, int_value(0));
    arena_free(&arena);
    RELEASE(regions);
}

static void relate_experiments(Store *store)
{
    Map by_command = {0};
    Arena arena = {0};
    EACH (experiment, store->experiments) {
        ValueList *list = map_obtain(&by_command, key_of(string_or(get(store, *experiment, ATTR_command), NULL)), 0,
                                     &arena, sizeof *list);
        PUSH_IN(&arena, *list, *experiment);
    }
    EACH (experiment, store->experiments) {
        const ValueList *list = map_get(&by_command, key_of(string_or(get(store, *experiment, ATTR_command), NULL)), 0);
        if (values_equal(*experiment, list->items[0]))
            put_set(store, *experiment, ATTR_related_runs, *list);
        else
            put(store, *experiment, ATTR_related_runs, get(store, list->items[0], ATTR_related_runs));
    }
    map_free(&by_command);
    arena_free(&arena);
}

static void find_regions_inside(Selection *selection, const Store *store)
{
    map_put(&selection->inside_basis, selection->basis.bits, 0, selection);
    EACH (experiment, selection->experiments) {
        const Value profile = get(store, *experiment, ATTR_profile);
        for (size_t i = 0; i < set_count(profile); i++)
            if (number_or(get(store, set_item(profile, i), ATTR_part_in_basis), 0) > 0)
                map_put(&selection->inside_basis, get(store, set_item(profile, i), ATTR_region).bits, 0, selection);
    }
    ValueList paths = {0};
    store_list(store, store_model_class(store, CLASS_CallPath), UNDEFINED, &paths);
    EACH (path, paths)
        for (Value outer = *path; is_defined(outer); outer = get(store, outer, ATTR_parent))
            if (values_equal(get(store, outer, ATTR_region), selection->basis))
                map_put(&selection->inside_basis, get(store, *path, ATTR_region).bits, 0, selection);
    RELEASE(paths);
}

/* An instrumented function or a user's region of that name has exact times, and so comes first. */
static bool names_function(const Store *store, Value experiment, const char *name)
{
    const Value profile = get(store, experiment, ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value region = get(store, set_item(profile, i), ATTR_region);
        if ((is_named(store, region, name, 0) || is_named(store, region, name, 1)) && !is_function_basis(store, region))
            return false;
    }
    return is_on_stacks(store, experiment, name);
}

bool selection_make(Selection *selection, Store *store, const RankOptions *options, Diagnostics *diagnostics)
{
    *selection = (Selection){0};
    const Value chosen = choose_experiment(store, options->experiment, diagnostics);
    if (!is_defined(chosen) || !check_patterns(store->spec, options, diagnostics))
        return false;
    PUSH(selection->experiments, chosen);
    EACH (experiment, store->experiments)
        if (!values_equal(*experiment, chosen) && are_repeats(store, *experiment, chosen))
            PUSH(selection->experiments, *experiment);
    selection->all_experiments = set_value(&store->arena, store->experiments.items, store->experiments.count, true);
    selection->typical = of_median_wall_time(store, selection->experiments);
    set_executions(store, chosen);
    relate_experiments(store);
    forget_function_basis(store);
    if (!options->basis)
        return true;
    selection->basis = names_function(store, chosen, options->basis)
                           ? make_function_basis(store, options->basis)
                           : find_region(store, options->basis, NOWHERE, diagnostics);
    if (!is_defined(selection->basis)) {
        suggest_function(store, chosen, options->basis, diagnostics);
        return false;
    }
    if (number_or(get(store, get(store, store_summary(store, selection->basis, chosen), ATTR_sums), ATTR_duration),
                  0) <= 0) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--basis %s: that region has no duration in the ranked experiment",
                 options->basis);
        return false;
    }
    if (values_equal(selection->basis, get(store, chosen, ATTR_program)))
        selection->basis = UNDEFINED;
    else
        find_regions_inside(selection, store);
    return true;
}

void selection_free(Selection *selection)
{
    RELEASE(selection->experiments);
    map_free(&selection->inside_basis);
}

Value selection_basis(const Selection *selection, const Store *store, Value experiment)
{
    return is_defined(selection->basis) ? selection->basis : get(store, experiment, ATTR_program);
}

bool selection_covers(const Selection *selection, Value region)
{
    return !is_defined(selection->basis) || !is_defined(region) || map_get(&selection->inside_basis, region.bits, 0);
}

bool selection_is_complete(const Selection *selection, const Store *store)
{
    EACH (experiment, selection->experiments)
        if (!is_true(get(store, *experiment, ATTR_complete)))
            return false;
    return true;
}
