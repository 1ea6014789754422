#include "engine/eval/run_test.h"

#include <math.h>
#include <string.h>

#include "asl/limits.h"
#include "engine/eval/binding.h"
#include "engine/eval/describe.h"
#include "engine/eval/ranking.h"

enum { MOST_LISTED = 5 };

typedef struct {
    const Test *test;
    Diagnostics *diagnostics;
    Evaluator evaluator;
    Ranking ranking;
    ValueList regions; /* in the order of the test's names */
} TestRun;

static bool find_regions(TestRun *run, const Store *store)
{
    ValueList all = {0};
    store_list(store, store_model_class(store, CLASS_Region), UNDEFINED, &all);
    bool are_found = true;
    EACH (name, run->test->regions) {
        PUSH(run->regions, UNDEFINED);
        EACH (region, all)
            if (store_id(store, *region) && strcmp(store_id(store, *region), name->text) == 0)
                LAST(run->regions) = *region;
        EACH (datum, run->test->data) {
            const Expr *place =
                run->test->files.count && (*datum)->id.text == name->text ? (*datum)->values.items[0] : NULL;
            if (place)
                are_found &=
                    is_defined(LAST(run->regions) = find_region(store, place->string, place->span, run->diagnostics));
        }
    }
    RELEASE(all);
    return are_found;
}

static bool is_where_expected(const TestRun *run, const Expectation *expectation, Value place)
{
    for (size_t i = 0; i < run->regions.count; i++)
        if (run->test->regions.items[i].text == expectation->region.text)
            return is_defined(place) && values_equal(run->regions.items[i], place);
    return true;
}

static void gather(const TestRun *run, const Expectation *expectation, FindingList findings, FindingList *matches)
{
    EACH (entry, findings) {
        Finding *finding = *entry;
        if (finding->property == expectation->property && is_where_expected(run, expectation, finding->location))
            PUSH(*matches, finding);
        gather(run, expectation, finding->refinements, matches);
    }
}

static Value evaluate_condition(TestRun *run, const Expectation *expectation, const Finding *finding)
{
    Evaluator *evaluator = &run->evaluator;
    evaluator_restart(evaluator);
    Activation frame;
    if (!frame_push(evaluator, &frame, expectation->frame_size, NULL, 0, expectation->span))
        return UNDEFINED;
    frame.slots[TEST_SLOT_EXPERIMENT].value = run->ranking.selection->experiments.items[0];
    frame.slots[TEST_SLOT_ALL].value = run->ranking.selection->all_experiments;
    if (finding) {
        frame.slots[TEST_SLOT_SEVERITY].value = float_value(finding->severity);
        frame.slots[TEST_SLOT_CONFIDENCE].value = float_value(finding->confidence);
        frame.slots[TEST_SLOT_GAIN].value = float_value(finding->gain);
        frame.slots[TEST_SLOT_MESSAGE].value = string_value(finding->message);
        frame.slots[TEST_SLOT_ADVICE].value = string_value(finding->advice);
        frame.slots[TEST_SLOT_CAUTION].value = string_value(finding->caution);
    }
    for (size_t i = 0; i < run->regions.count; i++)
        frame.slots[NR_TEST_SLOTS + i].value = run->regions.items[i];
    const Value value = evaluate(evaluator, expectation->condition, &frame);
    frame_pop(evaluator, &frame);
    if (evaluator->error)
        report_evaluation_error(evaluator, NULL, NULL, run->diagnostics);
    return value;
}

static const char *reason_for_skipping(const TestRun *run, const Property *property)
{
    EACH (skipped, run->ranking.skipped)
        if (skipped->property == property)
            return skipped->reason;
    return NULL;
}

static void list_matches(const TestRun *run, FindingList matches)
{
    for (size_t i = 0; i < matches.count && i < MOST_LISTED; i++) {
        const Finding *finding = matches.items[i];
        Text binding = {0};
        describe_binding(&binding, run->ranking.store, finding->property, finding->arguments);
        diagnose(run->diagnostics, LEVEL_NOTE, NOWHERE,
                 "it holds for %s, with severity %g, confidence %g and gain %g s", text_string(&binding),
                 finding->severity, finding->confidence, finding->gain);
        if (finding->message)
            diagnose(run->diagnostics, LEVEL_NOTE, NOWHERE, "its message: %s", finding->message);
        if (finding->advice)
            diagnose(run->diagnostics, LEVEL_NOTE, NOWHERE, "its advice: %s", finding->advice);
        if (finding->caution)
            diagnose(run->diagnostics, LEVEL_NOTE, NOWHERE, "its caution: %s", finding->caution);
        text_free(&binding);
    }
}

/* Ends the tracing, and shows the values near the top of the expression. */
static void list_steps(TestRun *run, Trace *trace, int deepest)
{
    run->evaluator.trace = NULL;
    size_t shown = 0;
    EACH (step, trace->steps) {
        if (step->depth < 1 || step->depth > deepest || step->binder || shown++ >= 2 * (size_t)MOST_LISTED)
            continue;
        Text line = {0};
        text_add_span(&line, step->expr->span, 60);
        text_add(&line, " is ");
        describe_value(&line, run->ranking.store, step->value, FORMAT_EXACT);
        diagnose(run->diagnostics, LEVEL_NOTE, NOWHERE, "%s", text_string(&line));
        text_free(&line);
    }
    RELEASE(trace->steps);
    map_free(&trace->expanded);
}

static void show_assertion(TestRun *run, const Expectation *expectation)
{
    Trace trace = {0};
    run->evaluator.trace = &trace;
    evaluate_condition(run, expectation, NULL);
    list_steps(run, &trace, 1);
}

/* For the first binding at the region where a finding was expected. */
static void show_condition(TestRun *run, const Expectation *expectation)
{
    const Store *store = run->ranking.store;
    Domains domains;
    Map objects = {0};
    evaluator_restart(&run->evaluator);
    domains_make(&domains, &run->evaluator, run->ranking.selection, expectation->property,
                 run->ranking.selection->experiments.items[0], &objects);
    Bindings bindings = bindings_begin(store, &domains, NULL, NULL);
    while (bindings.count <= LIMIT_FINDINGS && bindings_next(&bindings)) {
        const Value place = binding_location(store, expectation->property, bindings.arguments);
        if (is_defined(place) && !is_where_expected(run, expectation, place))
            continue;
        Trace trace = {0};
        run->evaluator.trace = &trace;
        evaluate_field(&run->evaluator, expectation->property, FIELD_CONDITION, bindings.arguments);
        list_steps(run, &trace, 2);
        break;
    }
    bindings_end(&bindings);
    domains_free(&domains);
    shared_objects_free(&objects);
}

/* What is wrong, or NULL. A skipped property was never decided, so it does not meet EXPECT NO. */
static const char *judge(TestRun *run, const Expectation *expectation, FindingList matches)
{
    const bool is_skipped = reason_for_skipping(run, expectation->property) != NULL;
    switch (expectation->kind) {
    case EXPECT_TRUTH: {
        const Value truth = evaluate_condition(run, expectation, NULL);
        return is_true(truth) ? NULL : is_defined(truth) ? "this is false" : "this is undefined";
    }
    case EXPECT_SKIPPED:
        return is_skipped ? NULL : "the property is not skipped";
    case EXPECT_NO_FINDING:
        return matches.count ? "the property holds" : is_skipped ? "the property is skipped, not decided" : NULL;
    default:
        EACH (finding, matches)
            if (!expectation->condition || is_true(evaluate_condition(run, expectation, *finding)))
                return NULL;
        return matches.count ? "no finding meets the condition"
               : is_skipped  ? "the property is skipped"
                             : "the property does not hold";
    }
}

static bool check_expectation(TestRun *run, const Expectation *expectation)
{
    FindingList matches = {0};
    gather(run, expectation, run->ranking.findings, &matches);
    gather(run, expectation, run->ranking.notes, &matches);
    const char *complaint = judge(run, expectation, matches);
    if (complaint) {
        diagnose(run->diagnostics, LEVEL_ERROR, expectation->span, "test \"%s\": %s", run->test->title.text, complaint);
        list_matches(run, matches);
        if (reason_for_skipping(run, expectation->property))
            diagnose(run->diagnostics, LEVEL_NOTE, NOWHERE, "%s", reason_for_skipping(run, expectation->property));
        else if (expectation->kind == EXPECT_TRUTH && !run->evaluator.error)
            show_assertion(run, expectation);
        else if (expectation->kind == EXPECT_FINDING && !matches.count)
            show_condition(run, expectation);
        if (expectation->kind == EXPECT_FINDING && !matches.count && expectation->property->parents.count)
            diagnose_hint(run->diagnostics, "a refinement is tried only where its parent, '%s', holds",
                          expectation->property->parents.items[0]->name.text);
    }
    RELEASE(matches);
    return !complaint;
}

bool run_test(Store *store, const Test *test, Diagnostics *diagnostics)
{
    const RankOptions options = {.threshold = -INFINITY};
    Selection selection = {0};
    TestRun run = {test, diagnostics, .evaluator = {.store = store}};
    bool passes = selection_make(&selection, store, &options, diagnostics) && find_regions(&run, store);
    if (passes) {
        rank(&run.ranking, &run.evaluator, &selection, &options, diagnostics);
        passes = !run.ranking.has_errors;
        EACH (expectation, test->expectations)
            passes &= check_expectation(&run, *expectation);
        ranking_free(&run.ranking);
    }
    evaluator_free(&run.evaluator);
    RELEASE(run.regions);
    selection_free(&selection);
    return passes;
}
