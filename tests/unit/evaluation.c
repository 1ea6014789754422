#include <math.h>
#include <string.h>

#include "asl/editing/completion.h"
#include "engine/eval/statistics.h"
#include "tests/unit/units.h"

static aslcheck_analysis *with_regions(int count)
{
    Text profile = {0};
    text_add(&profile, "<profile version='1'><experiment wall_time='1s' nr_threads='2'>");
    for (int i = 0; i < count; i++)
        text_format(&profile, "<summary nr_executions='%u'><region name='r%d' line='%u'/><sums work='%u'/></summary>",
                    random_below(4), i, 1 + random_below(6), random_below(1000));
    text_add(&profile, "</experiment></profile>");
    aslcheck_analysis *analysis = new_analysis();
    assert_true(aslcheck_load_profile(analysis, scratch_file("regions.xml", profile.bytes)));
    text_free(&profile);
    return analysis;
}

static void a_weight_is_a_repetition(void **state)
{
    (void)state;
    for (int round = 0; round < 200; round++) {
        SampleList weighted = {0}, repeated = {0};
        for (uint32_t count = 1 + random_below(6); count > 0; count--) {
            const Sample sample = {random_below(50), 1 + random_below(5)};
            PUSH(weighted, sample);
            for (int i = 0; i < (int)sample.weight; i++)
                PUSH(repeated, (Sample){sample.value, 1});
        }
        const double percent = random_below(101);
        assert_true(fabs(samples_deviation(weighted) - samples_deviation(repeated)) < 1e-9);
        assert_true(samples_percentile(weighted, percent) == samples_percentile(repeated, percent));
        RELEASE(weighted);
        RELEASE(repeated);
    }
}

/* NOT (a != b) means a == b, but no index answers it. */
static void an_index_gives_what_a_scan_gives(void **state)
{
    (void)state;
    static const char *const keys[] = {"s.region.line", "s.nr_executions", "s.region.nr_executions"};
    static const char *const probes[] = {"3", "t.region.line", "t.nr_executions + 1", "t.chunk_size"};
    aslcheck_analysis *analysis = with_regions(40);
    for (int round = 0; round < 60; round++) {
        const char *key = keys[random_below(COUNT_OF(keys))], *probe = probes[random_below(COUNT_OF(probes))];
        const char *rest =
            intern_format(&analysis->interner,
                          "{s.sums.work + coalesce(t.sums.work, 0) / 7 WHERE t IN e.profile, s IN e.profile AND "
                          "s.sums.work > %u ns AND",
                          random_below(1000));
        const char *query = intern_format(&analysis->interner, "%s %s == %s} == %s NOT (%s != %s)}", rest, key, probe,
                                          rest, key, probe);
        assert_string_equal(aslcheck_query(analysis, query, "text"), "true\n");
    }
    aslcheck_free(analysis);
}

static uint64_t steps_for(int nr_regions)
{
    aslcheck_analysis *analysis = with_regions(nr_regions);
    assert_true(analysis_select(analysis));
    const Definition *query = spec_query(
        &analysis->spec, "query", "SUM(summary(s.region, e).nr_executions WHERE s IN e.profile)", (VariableList){0});
    Evaluator evaluator = {.store = &analysis->store};
    evaluator_restart(&evaluator);
    assert_true(is_defined(evaluate_function(&evaluator, query, analysis->selection.experiments.items)));
    const uint64_t steps = evaluator.steps;
    evaluator_free(&evaluator);
    aslcheck_free(analysis);
    return steps;
}

static void summary_is_no_scan(void **state)
{
    (void)state;
    assert_uint_in_range(steps_for(2000), 2000, 11 * steps_for(200));
}

static void any_words_get_a_value_or_an_error(void **state)
{
    (void)state;
    static const char *const atoms[] = {
        "1",         "0",    "2.5", "e",         "e.profile",           "\"a{1}\"", "{1, 2}", "{}",
        "undefined", "TRUE", "x",   "e.program", "9223372036854775807", "1e308",    "e.gaps", "3 ms"};
    static const char *const forms[] = {
        "(%s + %s)",
        "(%s * %s)",
        "(%s / %s)",
        "(%s == %s)",
        "(%s < %s)",
        "(%s AND %s)",
        "SUM(%s WHERE x IN %s)",
        "ARGMAX(%s WHERE x IN %s)",
        "{x IN %s WITH %s}",
        "{%s WHERE x IN %s}",
        "MAX(%s, %s)",
        "coalesce(%s, %s)",
        "union(%s, %s)",
        "member(%s, %s)",
        "(IF TRUE THEN %s ELSE %s)",
        "mod(%s, -%s)",
        "{%s, %s}",
        "PERCENTILE(%s, x WHERE x IN %s)",
        "\"{%s} {%s:time}\"",
        "summary(%s, %s).sums",
        "(EXISTS x IN %s SUCH THAT %s)",
        "UNIQUE(%s) - round(%s)",
        "%s %s",
    };
    aslcheck_analysis *analysis = with_regions(3);
    size_t nr_values = 0;
    for (int round = 0; round < 4000; round++) {
        const char *query = atoms[random_below(COUNT_OF(atoms))];
        for (uint32_t depth = 1 + random_below(3); depth > 0; depth--) {
            const char *other = atoms[random_below(COUNT_OF(atoms))];
            const bool is_first = random_below(2);
            query = intern_format(&analysis->interner, forms[random_below(COUNT_OF(forms))], is_first ? query : other,
                                  is_first ? other : query);
        }
        const bool has_value = aslcheck_query(analysis, query, round % 2 ? "json" : "text") != NULL;
        assert_true(has_value == !strstr(aslcheck_messages(analysis), "error"));
        nr_values += has_value;
    }
    assert_true(nr_values > 200);
    aslcheck_free(analysis);
}

static void names_complete(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"e.wall", "wall_time"},
        {"1 + summary(e.program, e).sums.region_w", "region_wait"},
        {"stde", "STDEV"},
        {"{s IN e.profile WITH s.thr", "thread_sums"},
        {"SUM(s.nr_ex", "nr_executions"},
        {"SEVERITY(load_i", "load_imbalance"},
    };
    aslcheck_analysis *analysis = with_regions(1);
    assert_true(analysis_select(analysis));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CompletionList names = {0};
        const Source *typed = source_from_bytes(&analysis->interner.arena, "", cases[i][0], strlen(cases[i][0]));
        complete_name(&analysis->spec, typed, typed->length, &names);
        assert_int_equal(names.count, 1);
        assert_string_equal(names.items[0].name, cases[i][1]);
        RELEASE(names);
    }
    aslcheck_free(analysis);
}

int test_evaluation(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_weight_is_a_repetition), cmocka_unit_test(an_index_gives_what_a_scan_gives),
        cmocka_unit_test(summary_is_no_scan),       cmocka_unit_test(any_words_get_a_value_or_an_error),
        cmocka_unit_test(names_complete),
    };
    return cmocka_run_group_tests_name("evaluation", tests, NULL, NULL);
}
