#include <string.h>

#include "tests/unit/units.h"

static const char PROFILE[] = "<profile version='1'><region id='r' kind='for' file='a.c' line='7' function='f'/>"
                              "<experiment wall_time='1s' nr_threads='2'><summary region='r'>"
                              "<thread_sums work='0.5s 1s' region_wait='0.5s 0'/></summary></experiment></profile>";

static void findings_can_be_walked(void **state)
{
    (void)state;
    aslcheck_analysis *analysis = new_analysis();
    assert_true(aslcheck_load_profile(analysis, scratch_file("loop.xml", PROFILE)) && aslcheck_rank(analysis));
    const aslcheck_finding *top = aslcheck_finding_at(analysis, NULL, 0);
    assert_string_equal(top->property, "load_imbalance");
    assert_true(top->severity == 0.25 && top->gain_seconds == 0.25 && top->line == 7);
    assert_string_equal(top->file, "a.c");
    assert_string_equal(aslcheck_finding_at(analysis, top, 0)->property, "persistent_straggler");
    assert_null(aslcheck_finding_at(analysis, NULL, 1));
    assert_string_equal(aslcheck_messages(analysis), "");

    assert_true(aslcheck_set_option(analysis, "threshold", "30%") && aslcheck_rank(analysis));
    assert_null(aslcheck_finding_at(analysis, NULL, 0));
    aslcheck_free(analysis);
}

static void calls_out_of_order_say_so(void **state)
{
    (void)state;
    aslcheck_analysis *analysis = new_analysis();
    assert_null(aslcheck_report(analysis, "xml"));
    assert_non_null(strstr(aslcheck_messages(analysis), "call aslcheck_rank first"));
    assert_false(aslcheck_rank(analysis));
    assert_non_null(strstr(aslcheck_messages(analysis), "no profile is loaded"));
    assert_false(aslcheck_set_option(analysis, "define", "long_hold=1"));
    assert_non_null(strstr(aslcheck_messages(analysis), "before any file is loaded"));
    assert_false(aslcheck_load_profile(analysis, scratch_file("cut.xml", "<profile version='1'>")));
    assert_non_null(strstr(aslcheck_messages(analysis), "cut.xml:1"));
    assert_null(aslcheck_query(analysis, "1", "text"));
    assert_non_null(strstr(aslcheck_messages(analysis), "an earlier file"));
    aslcheck_free(analysis);
}

int test_library(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(findings_can_be_walked),
                                       cmocka_unit_test(calls_out_of_order_say_so)};
    return cmocka_run_group_tests_name("library", tests, NULL, NULL);
}
