#include "engine/review/comparison.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/eval/describe.h"
#include "engine/review/significance.h"

const char *const change_names[] = {"new", "worse", "unchanged", "better", "fixed"};
const char *const verdict_names[] = {"same", "faster", "regression", "inconclusive"};

typedef struct {
    double share, floor, significance, speed_tolerance;
} Floors;

static SampleList compared_times(Arena *arena, const Ranking *ranking, const File *rules)
{
    const Symbol *function = spec_lookup(ranking->store->spec, rules, SPACE_FUNCTION, "compared_time");
    Evaluator evaluator = {.store = ranking->store};
    SampleList times = {0};
    EACH (experiment, ranking->selection->experiments) {
        evaluator_restart(&evaluator);
        const double wall = number_or(get(ranking->store, *experiment, ATTR_wall_time), 0);
        PUSH_IN(
            arena, times,
            (Sample){function ? number_or(evaluate_function(&evaluator, function->definition, experiment), wall) : wall,
                     1});
    }
    evaluator_free(&evaluator);
    return times;
}

static void judge(Comparison *comparison, SampleList before, SampleList now, Floors floors)
{
    const double earlier = samples_percentile(before, 50), rise = samples_percentile(now, 50) - earlier;
    if (fabs(rise) <= fmax(floors.floor, floors.share * earlier))
        comparison->verdict = VERDICT_SAME;
    else if ((rise > 0 ? chance_of_rise(before, now) : chance_of_rise(now, before)) <= floors.significance)
        comparison->verdict = rise > 0 ? VERDICT_REGRESSION : VERDICT_FASTER;
    else
        comparison->verdict = VERDICT_INCONCLUSIVE;
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        comparison->repeats_wanted = repeats_to_decide(before, now, rise, floors.significance);
}

/* NaN if the profile does not say. */
static double median_speed(Arena *arena, const Ranking *ranking)
{
    SampleList speeds = {0};
    EACH (experiment, ranking->selection->experiments) {
        const Value speed = get(ranking->store, get(ranking->store, *experiment, ATTR_system), ATTR_cpu_speed);
        if (number_or(speed, 0) > 0)
            PUSH_IN(arena, speeds, (Sample){number_or(speed, 0), 1});
    }
    return samples_percentile(speeds, 50);
}

/* How far a program follows the clock rate is unknown, so a verdict stands only if it holds both ways. Scales "now". */
static void allow_for_speed(Comparison *comparison, SampleList before, SampleList now, double ratio, Floors floors)
{
    if (isnan(ratio) || fabs(ratio - 1) <= floors.speed_tolerance || comparison->verdict == VERDICT_INCONCLUSIVE)
        return;
    EACH (time, now)
        time->value *= ratio;
    Comparison scaled = {0};
    judge(&scaled, before, now, floors);
    if (scaled.verdict == comparison->verdict)
        return;
    comparison->verdict = VERDICT_INCONCLUSIVE;
    comparison->speed_change = ratio - 1;
    comparison->repeats_wanted = 2 * now.count;
}

static const char *summarise(Interner *interner, const Comparison *comparison, Floors floors)
{
    const double change = comparison->wall_now / comparison->wall_before - 1;
    Text text = {0};
    text_add(&text, "Wall time went from ");
    text_add_seconds(&text, comparison->wall_before);
    text_add(&text, " to ");
    text_add_seconds(&text, comparison->wall_now);
    text_add(&text, change < 0 ? " (-" : " (+");
    text_add_percent(&text, fabs(change));
    if (comparison->speed_change != 0)
        text_format(
            &text,
            "): inconclusive, since the CPUs ran %.0f%% %s than for the baseline. Record both again, with %zu repeats.",
            100 * fabs(comparison->speed_change), comparison->speed_change > 0 ? "faster" : "slower",
            comparison->repeats_wanted);
    else if (comparison->verdict == VERDICT_INCONCLUSIVE)
        text_format(&text, "): inconclusive; about %zu repeats on each side (--repeat) would decide it.",
                    comparison->repeats_wanted);
    else if (comparison->verdict != VERDICT_SAME)
        text_add(&text, comparison->verdict == VERDICT_FASTER ? "): faster." : "): a regression.");
    else if (fabs(change) > floors.share && fabs(comparison->wall_now - comparison->wall_before) > floors.floor)
        text_add(&text, "): no notable change, once the time in which the machine gave no CPU is left out.");
    else
        text_add(&text, "): no notable change.");
    const char *sentence = intern(interner, text_string(&text));
    text_free(&text);
    return sentence;
}

static void find_mismatches(Comparison *comparison, Ranking *ranking)
{
    static const struct {
        bool is_of_system;
        AttributeId attribute;
        const char *words;
    } traits[] = {{false, ATTR_nr_threads, "thread counts"},
                  {false, ATTR_command, "commands"},
                  {false, ATTR_settings, "OpenMP settings"},
                  {true, ATTR_nr_cpus, "numbers of CPUs"},
                  {true, ATTR_cpu_model, "CPUs"}};
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        Text words[2] = {{0}, {0}};
        Value values[2];
        for (int side = 0; side < 2; side++) {
            const Ranking *of = side ? ranking : comparison->baseline;
            const Value experiment = of->selection->typical;
            values[side] = get(of->store, traits[i].is_of_system ? get(of->store, experiment, ATTR_system) : experiment,
                               traits[i].attribute);
            describe_value(&words[side], of->store, values[side], FORMAT_EXACT);
        }
        if (is_defined(values[0]) && is_defined(values[1]) && !values_equal(values[0], values[1]))
            PUSH_IN(&ranking->arena, comparison->mismatches,
                    intern_format(ranking->store->spec->interner,
                                  "The %s differ: '%.200s' in the baseline, '%.200s' now.", traits[i].words,
                                  text_string(&words[0]), text_string(&words[1])));
        text_free(&words[0]);
        text_free(&words[1]);
    }
    const bool is_modelled = is_true(get(ranking->store, ranking->selection->typical, ATTR_is_modelled));
    if (is_modelled !=
        is_true(get(comparison->baseline->store, comparison->baseline->selection->typical, ATTR_is_modelled)))
        PUSH_IN(&ranking->arena, comparison->mismatches,
                is_modelled ? "This run is predicted, and the baseline measured."
                            : "This run is measured, and the baseline predicted.");
    if (!selection_is_complete(comparison->baseline->selection, comparison->baseline->store))
        PUSH_IN(&ranking->arena, comparison->mismatches, "The baseline is partial.");
}

/* What is left of a finding's identity when the construct's own code has been edited. */
static uint64_t likeness(const Ranking *ranking, const Finding *finding)
{
    const char *file = string_or(get(ranking->store, finding->location, ATTR_file), NULL);
    uint64_t hash = hash_string(key_of(finding->property), file ? path_basename(file) : NULL);
    hash = hash_string(hash, string_or(get(ranking->store, finding->location, ATTR_kind), NULL));
    return hash_string(hash, string_or(get(ranking->store, finding->location, ATTR_function), NULL));
}

/* Pairs findings by id, and then those that are left, if they are alike and the only ones so on both sides. */
static Map match(const Ranking *ranking, const Ranking *baseline)
{
    const Ranking *const sides[] = {ranking, baseline};
    Map by_key = {0}, by_likeness = {0}, partners = {0};
    static char several;
    for (int side = 0; side < 2; side++)
        EACH (finding, sides[side]->all)
            map_put(&by_key, (*finding)->key, side, *finding);
    for (int side = 0; side < 2; side++) {
        EACH (finding, sides[side]->all) {
            const uint64_t hash = likeness(sides[side], *finding);
            if (!map_get(&by_key, (*finding)->key, !side) && is_defined((*finding)->location))
                map_put(&by_likeness, hash, side, map_get(&by_likeness, hash, side) ? (void *)&several : *finding);
        }
    }
    for (int side = 0; side < 2; side++) {
        EACH (finding, sides[side]->all) {
            const uint64_t hash = likeness(sides[side], *finding);
            void *partner = map_get(&by_key, (*finding)->key, !side);
            if (!partner && map_get(&by_likeness, hash, side) == *finding)
                partner = map_get(&by_likeness, hash, !side);
            if (partner && partner != &several)
                map_put(&partners, key_of(*finding), 0, partner);
        }
    }
    map_free(&by_key);
    map_free(&by_likeness);
    return partners;
}

/* Beyond the floors, and beyond the scatter of the repeats. */
static bool differs(const Finding *now, const Finding *before, Floors floors)
{
    const Finding absent = {0}, *a = now ? now : &absent, *b = before ? before : &absent;
    return fabs(a->gain - b->gain) > fmax(floors.floor, floors.share * b->gain) &&
           (a->least_gain > b->most_gain || b->least_gain > a->most_gain);
}

static bool was_looked_for(const Ranking *ranking, const Property *property)
{
    EACH (skipped, ranking->skipped)
        if (skipped->property == property)
            return false;
    return selection_is_complete(ranking->selection, ranking->store) && !ranking->has_errors;
}

static void find_differences(Comparison *comparison, Ranking *ranking, Floors floors)
{
    Map partners = match(ranking, comparison->baseline);
    EACH (entry, ranking->findings) {
        const Finding *now = *entry, *before = map_get(&partners, key_of(now), 0);
        Change change = before ? CHANGE_UNCHANGED : CHANGE_NEW;
        if (before && differs(now, before, floors))
            change = before->severity < ranking->threshold ? CHANGE_NEW
                     : now->gain > before->gain            ? CHANGE_WORSE
                                                           : CHANGE_BETTER;
        PUSH_IN(&ranking->arena, comparison->differences, (Difference){change, now, before});
    }
    EACH (entry, comparison->baseline->findings) {
        const Finding *before = *entry, *now = map_get(&partners, key_of(before), 0);
        if ((!now || now->severity < ranking->threshold) && differs(now, before, floors) &&
            was_looked_for(ranking, before->property))
            PUSH_IN(&ranking->arena, comparison->differences, (Difference){CHANGE_FIXED, NULL, before});
    }
    map_free(&partners);
}

Comparison compare(Ranking *ranking, const Ranking *baseline, const File *rules)
{
    Evaluator evaluator = {.store = ranking->store};
    const Floors floors = {number_or(constant_value(&evaluator, rules, "regression_share"), 0),
                           number_or(constant_value(&evaluator, rules, "regression_floor"), 0),
                           number_or(constant_value(&evaluator, rules, "regression_significance"), 0),
                           number_or(constant_value(&evaluator, rules, "regression_speed_tolerance"), 0)};
    evaluator_free(&evaluator);
    Comparison comparison = {
        .baseline = baseline,
        .wall_before = number_or(get(baseline->store, baseline->selection->typical, ATTR_wall_time), 0),
        .wall_now = number_or(get(ranking->store, ranking->selection->typical, ATTR_wall_time), 0)};
    Arena *arena = &ranking->arena;
    const SampleList before = compared_times(arena, baseline, rules), now = compared_times(arena, ranking, rules);
    judge(&comparison, before, now, floors);
    allow_for_speed(&comparison, before, now, median_speed(arena, ranking) / median_speed(arena, baseline), floors);
    comparison.summary = summarise(ranking->store->spec->interner, &comparison, floors);
    find_mismatches(&comparison, ranking);
    find_differences(&comparison, ranking, floors);
    return comparison;
}

const Difference *difference_of(const Comparison *comparison, const Finding *finding)
{
    for (size_t i = 0; comparison && i < comparison->differences.count; i++)
        if (comparison->differences.items[i].now == finding)
            return &comparison->differences.items[i];
    return NULL;
}
