#include "collector/recording/prediction.h"

#include <math.h>

#include "engine/eval/evaluator.h"

static Value widest_measured(const Store *store)
{
    Value widest = UNDEFINED;
    EACH (experiment, store->experiments)
        if (!is_true(get(store, *experiment, ATTR_is_modelled)) &&
            number_or(get(store, *experiment, ATTR_nr_threads), 0) > number_or(get(store, widest, ATTR_nr_threads), 0))
            widest = *experiment;
    return widest;
}

bool prediction_rules_load(PredictionRules *rules, Spec *spec, const Store *measured, const char *its_path)
{
    const size_t nr_errors = spec->diagnostics->nr_errors;
    const File *file = rules->file = spec_load_shipped(spec, PREDICTION_FILE);
    const struct {
        const char *name;
        int64_t *nanoseconds;
    } costs[] = {{"fork", &rules->costs.fork},         {"barrier", &rules->costs.barrier},
                 {"arrival", &rules->costs.arrival},   {"task", &rules->costs.task},
                 {"handover", &rules->costs.handover}, {"thread_start", &rules->costs.thread_start}};
    Evaluator evaluator = {.store = measured};
    const Value experiment = widest_measured(measured);
    bool has_measured = false;
    for (size_t i = 0; file && i < COUNT_OF(costs); i++) {
        const char *name = intern_format(spec->interner, "predicted_%s_time", costs[i].name);
        const char *function = intern_format(spec->interner, "_measured_%s_time", costs[i].name);
        const Value found = is_defined(experiment) ? call_function(&evaluator, file, function, &experiment) : UNDEFINED;
        const double seconds = number_or(is_defined(found) ? found : constant_value(&evaluator, file, name), -1);
        has_measured |= is_defined(found);
        if (seconds >= 0 && seconds <= 1)
            *costs[i].nanoseconds = llround(1e9 * seconds);
        else
            diagnose(spec->diagnostics, LEVEL_ERROR, NOWHERE, "%s must be a time from 0 to 1 s", name);
    }
    if (its_path && !has_measured)
        diagnose_file(
            spec->diagnostics, LEVEL_ERROR, its_path, 0,
            "--costs-from needs a measured run in which a team has run a region or a task at least 100 times");
    rules->most_unmodelled_work = file ? number_or(constant_value(&evaluator, file, "most_unmodelled_work"), 0) : 0;
    evaluator_free(&evaluator);
    return spec->diagnostics->nr_errors == nr_errors;
}
