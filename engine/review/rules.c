#include "engine/review/rules.h"

ReviewRules review_rules_load(Spec *spec)
{
    ReviewRules rules = {.file = spec_load_shipped(spec, "review.asl")};
    const struct {
        const char *name;
        double *value;
    } constants[] = {{"regression_share", &rules.share},
                     {"regression_floor", &rules.floor},
                     {"regression_significance", &rules.significance},
                     {"paired_significance", &rules.paired_significance},
                     {"paired_doubt", &rules.paired_doubt},
                     {"regression_speed_tolerance", &rules.speed_tolerance},
                     {"least_named_change", &rules.least_named_change},
                     {"least_lasting_change", &rules.least_lasting_change}};
    Store store = {.spec = spec};
    Evaluator evaluator = {.store = &store};
    for (size_t i = 0; rules.file && i < COUNT_OF(constants); i++)
        *constants[i].value = number_or(constant_value(&evaluator, rules.file, constants[i].name), 0);
    evaluator_free(&evaluator);
    store_free(&store);
    return rules;
}

SampleList compared_times(Arena *arena, Repeats repeats, const ReviewRules *rules)
{
    Evaluator evaluator = {.store = repeats.store};
    SampleList times = {0};
    EACH (experiment, repeats.experiments) {
        const double wall = number_or(get(repeats.store, *experiment, ATTR_wall_time), 0),
                     compared = number_or(call_function(&evaluator, rules->file, "compared_time", experiment), 0);
        PUSH_IN(arena, times, (Sample){compared > 0 ? compared : wall, 1});
    }
    evaluator_free(&evaluator);
    return times;
}

double compared_own_time(Evaluator *evaluator, Value summary, Value experiment, const ReviewRules *rules)
{
    return number_or(call_function(evaluator, rules->file, "_compared_own_time", (Value[]){summary, experiment}), 0);
}
