#include "engine/review/rules.h"

#include <math.h>

#include "engine/eval/constants.h"

ReviewRules review_rules_load(Spec *spec)
{
    ReviewRules rules = {0};
    const WantedConstant constants[] = {{"regression_share", &rules.share, 0, INFINITY},
                                        {"regression_floor", &rules.floor, 0, INFINITY},
                                        {"regression_significance", &rules.significance, ABOVE_ZERO, INFINITY},
                                        {"paired_significance", &rules.paired_significance, 1e-9, 1},
                                        {"paired_doubt", &rules.paired_doubt, 1e-9, 0.5},
                                        {"regression_speed_tolerance", &rules.speed_tolerance, 0, INFINITY},
                                        {"least_named_change", &rules.least_named_change, 0, INFINITY},
                                        {"least_lasting_change", &rules.least_lasting_change, 0, INFINITY}};
    rules.file = load_constants(spec, "review.asl", constants, COUNT_OF(constants));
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
