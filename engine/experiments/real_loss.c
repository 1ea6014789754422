#include "engine/experiments/real_loss.h"

#include <math.h>
#include <string.h>

static CauseTotal loss_without_cause(Evaluator *evaluator, const Ranking *ranking)
{
    const char *name = string_or(constant_value(evaluator, evaluator->store->spec->prelude, "_loss_without_cause"), "");
    EACH (cause, ranking->causes)
        if (strcmp(cause->property->name.text, name) == 0)
            return *cause;
    return (CauseTotal){0};
}

static double gain_with_cause(Evaluator *evaluator, const Ranking *ranking)
{
    double gain = -loss_without_cause(evaluator, ranking).gain;
    EACH (cause, ranking->causes)
        gain += cause->gain;
    return gain;
}

/* What fewer threads lose as well, such as small writes, is no loss against them. */
static double gain_in_base(Evaluator *evaluator, const Selection *selection, ValueList base, const RankOptions *options)
{
    const Selection of_base = {base, base.items[0], .all_experiments = selection->all_experiments};
    Diagnostics ignored = {0};
    Ranking ranking;
    rank(&ranking, evaluator, &of_base, options, &ignored);
    const double gain = gain_with_cause(evaluator, &ranking);
    ranking_free(&ranking);
    diagnostics_free(&ignored);
    return gain;
}

RealLoss find_real_loss(Evaluator *evaluator, const Ranking *ranking, const RankOptions *options)
{
    const Store *store = ranking->store;
    const Selection *selection = ranking->selection;
    if (is_defined(selection->basis) || ranking->is_narrowed ||
        store->experiments.count == selection->experiments.count)
        return (RealLoss){0};
    const Value lost = call_function(evaluator, store->spec->prelude, "real_loss", &selection->typical),
                set = call_function(evaluator, store->spec->prelude, "base_runs", &selection->typical);
    if (!is_defined(lost) || !set_count(set))
        return (RealLoss){0};
    ValueList base = {0};
    for (size_t i = 0; i < set_count(set); i++)
        PUSH(base, set_item(set, i));
    const double fewest = number_or(get(store, base.items[0], ATTR_nr_threads), 1),
                 part = fewest / number_or(get(store, selection->typical, ATTR_nr_threads), 1),
                 in_base = part < 1 ? part * gain_in_base(evaluator, selection, base, options) : 0,
                 seconds = fmax(number_or(lost, 0), 0);
    RELEASE(base);
    /* With as many threads, they have had one CPU. */
    RealLoss real = {part < 1 ? (int)fewest : 1, seconds,
                     fmin(seconds, fmax(gain_with_cause(evaluator, ranking) - in_base, 0)),
                     loss_without_cause(evaluator, ranking)};
    real.placed.gain = fmin(real.placed.gain, seconds - real.explained);
    return real;
}
