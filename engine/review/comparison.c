#include "engine/review/comparison.h"

#include <math.h>

#include "base/files.h"
#include "engine/eval/describe.h"

const char *const change_names[] = {"new", "worse", "unchanged", "better", "fixed"};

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
        const bool is_meant = traits[i].attribute == ATTR_command && comparison->times.nr_pairs;
        if (!is_meant && is_defined(values[0]) && is_defined(values[1]) && !values_equal(values[0], values[1]))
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

/* What is left of a finding's identity when its id has changed: its region, or else that region's surroundings. */
static uint64_t likeness(const Ranking *ranking, const Finding *finding, const Counterparts *counterparts, int side,
                         bool is_loose)
{
    const char *file = string_or(get(ranking->store, finding->location, ATTR_file), NULL);
    if (!is_loose)
        return hash_word(key_of(finding->property), key_of(pair_of(counterparts, finding->location, side)));
    uint64_t hash = hash_string(key_of(finding->property), file ? path_basename(file) : NULL);
    hash = hash_string(hash, string_or(get(ranking->store, finding->location, ATTR_kind), NULL));
    return hash_string(hash, string_or(get(ranking->store, finding->location, ATTR_function), NULL));
}

typedef struct {
    const Ranking *sides[2]; /* the baseline second */
    const Counterparts *counterparts;
    Map partners;
} FindingMatcher;

static void match(FindingMatcher *matcher, const FindingList lists[2]);

static void pair_up(FindingMatcher *matcher, Finding *now, Finding *before)
{
    map_put(&matcher->partners, key_of(now), 0, before);
    map_put(&matcher->partners, key_of(before), 0, now);
    now->former_id = before->id;
    if (!now->parts.count && !before->parts.count)
        match(matcher, (FindingList[]){now->all_refinements, before->all_refinements});
}

/* Pairs findings by id, and then those that are left, if they are alike and the only ones so on both sides. */
static void match(FindingMatcher *matcher, const FindingList lists[2])
{
    static char several;
    for (int way = 0; way < 3; way++) {
        Map alike = {0};
        VECTOR(uint64_t) keys = {0};
        for (int side = 0; side < 2; side++) {
            EACH (finding, lists[side]) {
                if (map_get(&matcher->partners, key_of(*finding), 0) || (way && !is_defined((*finding)->location)))
                    continue;
                PUSH(keys, way ? likeness(matcher->sides[side], *finding, matcher->counterparts, side, way == 2)
                               : (*finding)->key);
                map_put(&alike, LAST(keys), side, map_get(&alike, LAST(keys), side) ? (void *)&several : *finding);
            }
        }
        EACH (key, keys) {
            void *now = map_get(&alike, *key, 0), *before = map_get(&alike, *key, 1);
            if (now && before && now != &several && before != &several && !map_get(&matcher->partners, key_of(now), 0))
                pair_up(matcher, now, before);
        }
        RELEASE(keys);
        map_free(&alike);
    }
}

/* Beyond the floors, and beyond the scatter of the repeats. */
static bool differs(const Finding *now, const Finding *before, const ReviewRules *rules)
{
    const Finding absent = {0}, *a = now ? now : &absent, *b = before ? before : &absent;
    const Property *property = now ? a->property : b->property;
    return fabs(a->gain - b->gain) > fmax(rules->floor, rules->share * b->gain) &&
           ((property && property->parents.count) || a->least_gain > b->most_gain || b->least_gain > a->most_gain);
}

static bool was_looked_for(const Ranking *ranking, const Property *property)
{
    EACH (skipped, ranking->skipped)
        if (skipped->property == property)
            return false;
    return selection_is_complete(ranking->selection, ranking->store) && !ranking->has_errors;
}

static void mark_changes(Comparison *comparison, Ranking *ranking, FindingList findings, const Map *partners,
                         const ReviewRules *rules)
{
    EACH (entry, findings) {
        const Finding *now = *entry, *before = map_get(partners, key_of(now), 0);
        Change change = before ? CHANGE_UNCHANGED : CHANGE_NEW;
        if (before && differs(now, before, rules))
            change = before->severity < ranking->threshold ? CHANGE_NEW
                     : now->gain > before->gain            ? CHANGE_WORSE
                                                           : CHANGE_BETTER;
        PUSH_IN(&ranking->arena, comparison->differences, (Difference){change, now, before});
        if (before && !now->parts.count)
            mark_changes(comparison, ranking, now->refinements, partners, rules);
    }
}

/* A loop that no longer runs in parallel has no findings, and is not fixed by that. */
static bool has_lost_directive(const Comparison *comparison, Value region)
{
    EACH (change, comparison->regions)
        if (change->serial_line && values_equal(change->place, region))
            return true;
    return false;
}

/* An aside, such as a busy machine, goes away without a fix. */
static void find_differences(Comparison *comparison, Ranking *ranking, const Counterparts *counterparts,
                             const ReviewRules *rules)
{
    FindingMatcher matcher = {{ranking, comparison->baseline}, .counterparts = counterparts};
    match(&matcher, (FindingList[]){ranking->all, comparison->baseline->all});
    mark_changes(comparison, ranking, ranking->findings, &matcher.partners, rules);
    EACH (entry, comparison->baseline->findings) {
        const Finding *before = *entry, *now = map_get(&matcher.partners, key_of(before), 0);
        if (!before->is_aside && (!now || now->severity < ranking->threshold) && differs(now, before, rules) &&
            was_looked_for(ranking, before->property) && !has_lost_directive(comparison, before->location))
            PUSH_IN(&ranking->arena, comparison->differences, (Difference){CHANGE_FIXED, NULL, before});
    }
    map_free(&matcher.partners);
}

Comparison compare(Ranking *ranking, const Ranking *baseline, const ReviewRules *rules, SourceReader sources)
{
    const Repeats before = {baseline->store, baseline->selection->experiments},
                  now = {ranking->store, ranking->selection->experiments};
    Comparison comparison = {baseline, .times = judge_times(before, now, rules)};
    Counterparts counterparts = find_counterparts(&ranking->arena, before, now);
    const ChangeSearch search = {
        &ranking->arena, before, now, &counterparts, rules->least_named_change * comparison.times.before,
        rules,           sources};
    comparison.regions = find_region_changes(&search);
    comparison.functions = find_function_changes(&search);
    find_mismatches(&comparison, ranking);
    find_differences(&comparison, ranking, &counterparts, rules);
    map_free(&counterparts.by_region);
    return comparison;
}

const Difference *difference_of(const Comparison *comparison, const Finding *finding)
{
    for (size_t i = 0; comparison && i < comparison->differences.count; i++)
        if (comparison->differences.items[i].now == finding)
            return &comparison->differences.items[i];
    return NULL;
}
