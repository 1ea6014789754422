/* Loads a baseline and the waivers beside the profile, and applies the comparison and the gates to a ranking. */
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/api/analysis.h"
#include "engine/import/import.h"
#include "engine/profile/source_paths.h"
#include "engine/review/workloads.h"

bool analysis_add_limit(aslcheck_analysis *analysis, const char *text)
{
    const char *equals = strchr(text, '=');
    Limit limit = {.pattern = equals ? intern_bytes(&analysis->interner, text, (size_t)(equals - text)) : NULL};
    if (!parse_share(equals ? equals + 1 : text, &limit.severity)) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE,
                 "--fail-above %s: expected a share from 0 to 1, as in 0.2, 20%% or load_imbalance=5%%", text);
        return false;
    }
    PUSH(analysis->review.options.limits, limit);
    return true;
}

static bool check_limits(aslcheck_analysis *analysis)
{
    EACH (limit, analysis->review.options.limits) {
        const StringList pattern = {&limit->pattern, limit->pattern != NULL, 1};
        if (!check_option_patterns(&analysis->spec, pattern, "--fail-above", &analysis->diagnostics))
            return false;
    }
    return true;
}

bool analysis_load_review(aslcheck_analysis *analysis, const char *waivers_path)
{
    Review *review = &analysis->review;
    const bool is_wanted = review->baseline_paths.count || review->options.limits.count || waivers_path;
    if (is_wanted && (!analysis_start(analysis) || !(review->rules = review_rules_load(&analysis->spec)).file))
        return false;
    if (!analysis_finish_properties(analysis) || !check_limits(analysis))
        return false;
    const char *root = source_root(&analysis->interner, analysis->source_root);
    const char *usual = path_join(&analysis->interner, root, ".aslcheck-waivers");
    waivers_path = !waivers_path && review->options.limits.count && path_exists(usual) ? usual : waivers_path;
    if (waivers_path &&
        !read_waivers(&analysis->interner, waivers_path, &review->options.waivers, &analysis->diagnostics))
        return false;
    review->store.spec = &analysis->spec;
    review->places = (Places){&review->store, .root = root};
    return true;
}

bool analysis_load_baselines(aslcheck_analysis *analysis)
{
    EACH (path, analysis->review.baseline_paths)
        if (!profile_open(&analysis->review.store, *path, &analysis->diagnostics))
            return false;
    return true;
}

static const Source *read_source(void *places, const char *file)
{
    return places_read(places, file);
}

static void forget_baseline(Review *review)
{
    ranking_free(&review->ranking);
    selection_free(&review->selection);
    review->comparison = (Comparison){0};
}

/* Of the ranking that the analysis has now. Without a partner, the baseline's widest stands in if that is allowed. */
static void judge_ranking(aslcheck_analysis *analysis, const Repeats *partner, bool needs_partner, const char *name)
{
    Review *review = &analysis->review;
    RankOptions options = analysis->options;
    options.experiment = partner ? number_of_configuration(partner) : NULL;
    /* The basis may have been given by a line, which the baseline has elsewhere. */
    options.basis = string_or(get(&analysis->store, analysis->selection.basis, ATTR_fingerprint), NULL);
    forget_baseline(review);
    if (review->store.experiments.count && (partner || !needs_partner) &&
        selection_make(&review->selection, &review->store, &options, &analysis->diagnostics)) {
        Evaluator evaluator = {.store = &review->store, .least_batch = USUAL_LEAST_BATCH};
        rank(&review->ranking, &evaluator, &review->selection, &options, &analysis->diagnostics);
        evaluator_free(&evaluator);
        review->comparison = compare(&analysis->ranking, &review->ranking, &review->rules,
                                     (SourceReader){read_source, &analysis->places});
    }
    note_matches(review->options.waivers, &analysis->ranking);
    apply_gate(&review->gate, &analysis->ranking, review->comparison.baseline ? &review->comparison : NULL, name,
               &review->options, &review->rules);
}

/* Only what is said of it outlasts its ranking. */
static void judge_other(aslcheck_analysis *analysis, const Repeats *configuration, const Repeats *partner)
{
    Review *review = &analysis->review;
    Arena *arena = &analysis->interner.arena;
    const RankOptions options = analysis->options;
    const char *name = name_of_configuration(configuration);
    analysis->options.experiment = number_of_configuration(configuration);
    aslcheck_rank(analysis);
    if (analysis->has_ranking)
        judge_ranking(analysis, partner, true, name);
    analysis->options = options;
    if (!analysis->has_ranking || !review->comparison.baseline)
        return;
    OtherComparison other = {name, .times = review->comparison.times};
    EACH (change, review->comparison.regions)
        PUSH_IN(arena, other.regions, *change);
    PUSH_IN(arena, review->others, other);
}

static void name_unpartnered(aslcheck_analysis *analysis, const Repeats *configuration, bool is_of_baseline)
{
    Review *review = &analysis->review;
    const char *sentence =
        intern_format(&analysis->interner, is_of_baseline ? "Only the baseline has %s." : "The baseline lacks %s.",
                      name_of_configuration(configuration));
    PUSH_IN(&analysis->interner.arena, review->unpartnered, sentence);
    if (review->options.fails_on_regression || review->options.fails_on_inconclusive)
        gate_add_reason(&review->gate, &analysis->interner,
                        review->options.fails_on_inconclusive ? GATE_UNDECIDED : GATE_PASSED, sentence);
}

static const Repeats *ranked_configuration(const aslcheck_analysis *analysis, ConfigurationList all)
{
    EACH (configuration, all)
        if (are_repeats(&analysis->store, configuration->experiments.items[0], analysis->selection.typical))
            return configuration;
    return NULL;
}

void analysis_rank_and_judge(aslcheck_analysis *analysis)
{
    Review *review = &analysis->review;
    Arena *arena = &analysis->interner.arena;
    if (!review->rules.file) {
        aslcheck_rank(analysis);
        return;
    }
    if (!analysis_select(analysis))
        return;
    const ConfigurationList all = find_configurations(arena, &analysis->store),
                            baseline = find_configurations(arena, &review->store);
    const Repeats *ranked = ranked_configuration(analysis, all),
                  *own_partner = ranked ? find_partner(ranked, all, baseline) : NULL;
    const bool judges_all = ranked && !analysis->options.experiment && !analysis->options.basis;
    bool *is_met = arena_allocate(arena, baseline.count + 1), has_other_partner = false;
    EACH (configuration, all) {
        const Repeats *partner = find_partner(configuration, all, baseline);
        is_met[partner ? (size_t)(partner - baseline.items) : baseline.count] = true;
        if (!judges_all || configuration == ranked)
            continue;
        has_other_partner |= partner != NULL;
        judge_other(analysis, configuration, partner);
        if (!partner && baseline.count)
            name_unpartnered(analysis, configuration, false);
    }
    aslcheck_rank(analysis);
    if (!analysis->has_ranking)
        return;
    const bool needs_partner = has_other_partner || !have_one_command(all) || !have_one_command(baseline);
    judge_ranking(analysis, own_partner, needs_partner,
                  judges_all && all.count > 1 ? name_of_configuration(ranked) : NULL);
    if (ranked && baseline.count && !own_partner && needs_partner)
        name_unpartnered(analysis, ranked, false);
    for (size_t i = 0; judges_all && (own_partner || needs_partner) && i < baseline.count; i++)
        if (!is_met[i])
            name_unpartnered(analysis, &baseline.items[i], true);
    if (review->options.fails_on_regression && !review->comparison.baseline && !review->others.count)
        gate_add_reason(&review->gate, &analysis->interner, GATE_UNDECIDED,
                        "Nothing could be compared with the baseline.");
    warn_of_stale_waivers(review->options.waivers, &analysis->spec);
}

bool analysis_is_decided(aslcheck_analysis *analysis, const char *old_profile, const char *new_profile)
{
    Store before = {.spec = &analysis->spec}, now = before;
    Arena arena = {0};
    bool is_decided = true;
    if (profile_open(&before, old_profile, &analysis->diagnostics) &&
        profile_open(&now, new_profile, &analysis->diagnostics)) {
        const ConfigurationList all = find_configurations(&arena, &now),
                                baseline = find_configurations(&arena, &before);
        EACH (configuration, all) {
            const Repeats *partner = find_partner(configuration, all, baseline);
            is_decided &= !partner || judge_times(*partner, *configuration, &analysis->review.rules).verdict !=
                                          VERDICT_INCONCLUSIVE;
        }
    }
    arena_free(&arena);
    store_free(&before);
    store_free(&now);
    return is_decided;
}

void review_free(Review *review)
{
    RELEASE(review->options.limits);
    ranking_free(&review->ranking);
    selection_free(&review->selection);
    places_free(&review->places);
    store_free(&review->store);
}
