/* The accounting of one parallel region, against figures from docs/accounting.md. */
#include "collector/probe/core/frames.h"
#include "collector/probe/openmp/events.h"
#include "tests/probe/machine.h"

enum { REGION = 0x10, CONSTRUCT = 0x20, BARRIER = 0x30, UNCONTENDED = 150 };

/* Thread 1 gets going so much later than thread 0. */
static Team *fork_two(TestProcess *process, int64_t delay)
{
    Team *team = team_fork(at(process, 0, 0), FRONT_GOMP, ROW_PARALLEL, REGION, 0, 2);
    team_begin(at(process, 0, 0), team, 0, 2);
    team_begin(at(process, 1, delay), team, 1, 2);
    return team;
}

static void join_two(TestProcess *process, Team *team, int64_t first_arrival, int64_t second_arrival)
{
    barrier_arrive(at(process, 0, first_arrival), BARRIER_CLOSING, 0);
    barrier_arrive(at(process, 1, second_arrival), BARRIER_CLOSING, 0);
    team_join(at(process, 0, most(first_arrival, second_arrival) + 100), team);
}

static void a_straggler_that_rotates_is_waited_for_each_time(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    Team *team = fork_two(&process, 0);
    barrier_arrive(at(&process, 0, 9000), BARRIER_EXPLICIT, BARRIER);
    barrier_arrive(at(&process, 1, 1000), BARRIER_EXPLICIT, BARRIER);
    barrier_leave(at(&process, 0, 9000));
    barrier_leave(at(&process, 1, 9000));
    join_two(&process, team, 10000, 18000);
    assert_int_equal(total(&process, ROW_INTERVAL, BARRIER, METRIC_region_wait), 8000);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_region_wait), 8000);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_passed_on_wait), 0);
    assert_int_equal(total(&process, ROW_PARALLEL, REGION, METRIC_region_ctrl), 2 * 100);
    assert_int_equal(total(&process, ROW_PARALLEL, REGION, METRIC_duration), 2 * 18100);
    assert_int_equal(executions(&process, ROW_PARALLEL, REGION), 1);
}

static void a_wait_goes_to_the_start_and_the_lock_before_it_is_imbalance(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    Team *team = fork_two(&process, 500);
    mutex_ask(at(&process, 1, 1000));
    mutex_enter(at(&process, 1, 4000 + UNCONTENDED), ROW_CRITICAL, CONSTRUCT, 1);
    mutex_leave(at(&process, 1, 5000));
    join_two(&process, team, 2000, 10000);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_region_wait), 8000);
    assert_int_equal(total(&process, ROW_PARALLEL, REGION, METRIC_induced_wait), 500);
    assert_int_equal(total(&process, ROW_CRITICAL, CONSTRUCT, METRIC_induced_wait), 3000);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_passed_on_wait), 3500);
}

static void lack_of_a_cpu_takes_its_time_before_a_single(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    Team *team = fork_two(&process, 0);
    construct_begin(at(&process, 1, 0), ROW_SINGLE, CONSTRUCT, 0, true);
    process.time_off_cpu[1] = 4 * MILLISECOND;
    construct_end(at(&process, 1, 9 * MILLISECOND));
    join_two(&process, team, 2 * MILLISECOND, 9 * MILLISECOND);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_no_cpu_wait), 4 * MILLISECOND);
    assert_int_equal(total(&process, ROW_SINGLE, CONSTRUCT, METRIC_held), 5 * MILLISECOND);
    assert_int_equal(total(&process, ROW_SINGLE, CONSTRUCT, METRIC_induced_wait), 3 * MILLISECOND);
}

static void a_task_in_a_barrier_is_work(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    Team *team = fork_two(&process, 0);
    barrier_arrive(at(&process, 1, 1000), BARRIER_CLOSING, 0);
    Frame *task = task_begin(at(&process, 1, 1000), ROW_TASK, CONSTRUCT);
    frame_leave(at(&process, 1, 7000), task, START + 7000);
    barrier_arrive(at(&process, 0, 5000), BARRIER_CLOSING, 0);
    team_join(at(&process, 0, 7000), team);
    assert_int_equal(total(&process, ROW_TASK, CONSTRUCT, METRIC_work), 6000);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_region_wait), 2000);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_passed_on_wait), 0);
}

/* Of 10 µs, unless thread 1 is without a CPU for a while. Gives when it has ended. */
static int64_t run_brief_region(TestProcess *process, int64_t start, int64_t absence)
{
    Team *team = team_fork(at(process, 0, start), FRONT_GOMP, ROW_PARALLEL, REGION, 0, 2);
    team_begin(at(process, 0, start), team, 0, 2);
    team_begin(at(process, 1, start), team, 1, 2);
    process->time_off_cpu[1] += absence;
    join_two(process, team, start + 9000, start + 9000 + absence);
    return start + 10000 + absence;
}

static void calm_regions_are_read_rarely_but_an_absence_is_found(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    int64_t now = 0, nr_readings = 0;
    while (now < 20 * MILLISECOND)
        now = run_brief_region(&process, now, 0);
    while (now < 100 * MILLISECOND) {
        const int64_t last_reading = process.threads[1]->cpu.last.at;
        now = run_brief_region(&process, now, 0);
        nr_readings += process.threads[1]->cpu.last.at != last_reading;
    }
    assert_in_range(nr_readings, 8, 11);
    run_brief_region(&process, now, 1200 * MICROSECOND);
    assert_int_equal(total(&process, ROW_INTERVAL, REGION, METRIC_no_cpu), 1200 * MICROSECOND);
}

int test_teams(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_straggler_that_rotates_is_waited_for_each_time),
        cmocka_unit_test(a_wait_goes_to_the_start_and_the_lock_before_it_is_imbalance),
        cmocka_unit_test(lack_of_a_cpu_takes_its_time_before_a_single),
        cmocka_unit_test(a_task_in_a_barrier_is_work),
        cmocka_unit_test(calm_regions_are_read_rarely_but_an_absence_is_found),
    };
    return cmocka_run_group_tests_name("teams", tests, NULL, NULL);
}
