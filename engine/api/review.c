/* Loads a baseline and the waivers beside the profile, and applies the comparison and the gates to a ranking. */
#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/api/analysis.h"
#include "engine/import/import.h"
#include "engine/profile/source_paths.h"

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
    const bool is_wanted = review->baseline_path || review->options.limits.count || waivers_path;
    if (is_wanted && (!analysis_start(analysis) || !(review->rules = spec_load_shipped(&analysis->spec, "review.asl"))))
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
    return !review->baseline_path || profile_open(&review->store, review->baseline_path, &analysis->diagnostics);
}

/* Like is compared with like where the baseline has it: an experiment with as many threads as the ranked one. */
static const char *matching_experiment(aslcheck_analysis *analysis)
{
    const Store *store = &analysis->review.store;
    const Value threads = get(&analysis->store, analysis->selection.typical, ATTR_nr_threads);
    for (size_t i = 0; i < store->experiments.count; i++)
        if (values_equal(get(store, store->experiments.items[i], ATTR_nr_threads), threads))
            return intern_format(&analysis->interner, "%zu", i + 1);
    return NULL;
}

void analysis_judge(aslcheck_analysis *analysis)
{
    Review *review = &analysis->review;
    if (!analysis->has_ranking)
        return;
    RankOptions options = analysis->options;
    options.experiment = matching_experiment(analysis);
    /* The basis may have been given by a line, which the baseline has elsewhere. */
    options.basis = string_or(get(&analysis->store, analysis->selection.basis, ATTR_fingerprint), NULL);
    if (review->baseline_path && selection_make(&review->selection, &review->store, &options, &analysis->diagnostics)) {
        Evaluator evaluator = {.store = &review->store, .least_batch = USUAL_LEAST_BATCH};
        rank(&review->ranking, &evaluator, &review->selection, &options, &analysis->diagnostics);
        evaluator_free(&evaluator);
        review->comparison = compare(&analysis->ranking, &review->ranking, review->rules);
    }
    review->gate = decide_gate(&analysis->ranking, review->comparison.baseline ? &review->comparison : NULL,
                               &review->options, review->rules);
}

void review_free(Review *review)
{
    RELEASE(review->options.limits);
    ranking_free(&review->ranking);
    selection_free(&review->selection);
    places_free(&review->places);
    store_free(&review->store);
}
