#include <math.h>

#include "engine/review/significance.h"
#include "tests/unit/units.h"

enum { MOST = 40 };

static SampleList ramp(Sample samples[MOST], size_t count, double first, double step)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = (Sample){first + step * (double)i, 1};
    return (SampleList){samples, count, MOST};
}

static void chances_match_counted_orderings(void **state)
{
    (void)state;
    Sample a[MOST], b[MOST];
    assert_true(fabs(chance_of_rise(ramp(a, 1, 0, 1), ramp(b, 1, 9, 1)) - 1.0 / 2) < 1e-12);
    assert_true(fabs(chance_of_rise(ramp(a, 5, 0, 1), ramp(b, 5, 9, 1)) - 1.0 / 252) < 1e-12);
    assert_true(fabs(chance_of_rise(ramp(a, 5, 0, 1), ramp(b, 5, 3.5, 1)) - 2.0 / 252) < 1e-12);
    assert_true(fabs(chance_of_rise(ramp(a, 3, 0, 1), ramp(b, 7, 9, 1)) - 1.0 / 120) < 1e-12);
    assert_true(chance_of_rise(ramp(a, 5, 1, 0), ramp(b, 5, 1, 0)) == 1);
    assert_true(fabs(chance_of_rise(ramp(a, MOST, 0, 1), ramp(b, MOST, 0.5, 1)) - 0.425) < 0.01);
}

static void noise_asks_for_more_repeats(void **state)
{
    (void)state;
    Sample a[MOST], b[MOST];
    assert_int_equal(repeats_to_decide(ramp(a, 1, 10, 0), ramp(b, 1, 12, 0), 2, 0.01), 5);
    assert_uint_in_range(repeats_to_decide(ramp(a, 5, 10, 2), ramp(b, 5, 12, 2), 2, 0.01), 50, 80);
}

int test_review(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_match_counted_orderings),
        cmocka_unit_test(noise_asks_for_more_repeats),
    };
    return cmocka_run_group_tests_name("review", tests, NULL, NULL);
}
