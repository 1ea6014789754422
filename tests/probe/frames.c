/* The core on its own: no header of OpenMP's is included here. */
#include "collector/probe/core/frames.h"

#include "collector/probe/core/figures.h"
#include "collector/probe/core/mutexes.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/serial.h"
#include "tests/probe/machine.h"

enum { OUTER = 0x10, INNER = 0x20, UNCONTENDED = 150 };

/* A thread that belongs to no team. */
typedef struct {
    Group group;
    Strand strand;
    IntervalReport report;
} PlainThread;

static void begin_plain_thread(Thread *thread, PlainThread *plain)
{
    *plain = (PlainThread){.group.path = 1, .strand = {&plain->group, .team_size = 1, .width = 1}};
    strand_begin(thread, &plain->strand);
    interval_open(thread, &plain->report, clock_now());
}

static void frames_need_no_team(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    PlainThread plain;
    begin_plain_thread(at(&process, 1, 0), &plain);
    mutex_ask(at(&process, 1, 1000));
    mutex_enter(at(&process, 1, 6000), ROW_CRITICAL, OUTER, 1);
    mutex_ask(at(&process, 1, 7000));
    mutex_enter(at(&process, 1, 7100), ROW_CRITICAL, INNER, 2);
    mutex_leave(at(&process, 1, 9000));
    mutex_leave(at(&process, 1, 9500));
    interval_close(at(&process, 1, 10000), START + 10000);
    strand_end(process.threads[1], NULL);

    assert_int_equal(total(&process, ROW_CRITICAL, OUTER, METRIC_duration), 8500);
    assert_int_equal(total(&process, ROW_CRITICAL, OUTER, METRIC_cross_thread_dep_wait), 5000 - UNCONTENDED);
    assert_int_equal(total(&process, ROW_CRITICAL, OUTER, METRIC_work), 1500);
    assert_int_equal(total(&process, ROW_CRITICAL, OUTER, METRIC_held), 3500);
    assert_int_equal(total(&process, ROW_CRITICAL, INNER, METRIC_cross_thread_dep_ctrl), 100);
    assert_int_equal(total(&process, ROW_CRITICAL, INNER, METRIC_work), 1900);
    assert_int_equal(plain.report.nested, 8500);
    assert_int_equal(plain.report.nr_causes, 1);
    assert_int_equal(plain.report.causes[0].amount, 5000 - UNCONTENDED);
}

static void time_without_a_cpu_is_no_work(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    PlainThread plain;
    Thread *thread = at(&process, 1, 0);
    begin_plain_thread(thread, &plain);
    Frame *frame = frame_push(thread, FRAME_TASK, row_for(thread, ROW_TASK, OUTER, 1), clock_now());
    process.time_off_cpu[1] = 3 * MILLISECOND;
    frame_leave(at(&process, 1, 5 * MILLISECOND), frame, START + 5 * MILLISECOND);
    assert_int_equal(total(&process, ROW_TASK, OUTER, METRIC_no_cpu), 3 * MILLISECOND);
    assert_int_equal(total(&process, ROW_TASK, OUTER, METRIC_work), 2 * MILLISECOND);
}

static void too_many_frames_are_refused_and_said(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    PlainThread plain;
    Thread *thread = at(&process, 1, 0);
    begin_plain_thread(thread, &plain);
    uint64_t count = 0;
    while (count < MOST_FRAMES && frame_push(thread, FRAME_TASK, row_for(thread, ROW_TASK, OUTER, 1), clock_now()))
        count++;
    assert_true(count < MOST_FRAMES && process.process->flags & PROCESS_TOO_DEEP);
    frame_leave(thread, plain.strand.base + 1, START + 100);
    assert_ptr_equal(thread->top, plain.strand.base);
    assert_int_equal(executions(&process, ROW_TASK, OUTER), count);
    assert_int_equal(total(&process, ROW_TASK, OUTER, METRIC_work), 100);
}

static void scopes_and_pauses_divide_serial_code(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    scope_enter(at(&process, 0, 1000), ROW_USER, OUTER, (StackCall){0});
    serial_set_paused(at(&process, 0, 3000), true);
    serial_set_paused(at(&process, 0, 50000), false);
    assert_true(scope_leave(at(&process, 0, 50500), ROW_USER, OUTER, &(Scope){0}));
    assert_false(scope_leave(process.threads[0], ROW_USER, OUTER, &(Scope){0}));
    serial_end(at(&process, 0, 51000), 0, false, START + 51000);
    assert_int_equal(total(&process, ROW_USER, OUTER, METRIC_duration), 2500);
    assert_int_equal(total(&process, ROW_USER, OUTER, METRIC_work), 2500);
    assert_int_equal(total(&process, ROW_SERIAL, 0, METRIC_work), 1500);
    assert_int_equal(process.process->paused_time, 47000);
}

static uint64_t nr_arrived;

/* It keeps its count with the thread, and lets moments pass until something has arrived. */
static void count_arrivals(Thread *thread, Moment moment)
{
    static StateKey key = {.size = sizeof(uint64_t)};
    uint64_t *nr_seen = thread_state(thread, &key);
    Figures *figures = moment == MOMENT_WORKED ? figures_for(thread, (Subject){.kind = FIGURES_COUNTER}) : NULL;
    if (figures)
        figures->values[0] += (int64_t)(nr_arrived - *nr_seen);
    *nr_seen = nr_arrived;
    news_watch(&nr_arrived, nr_arrived);
    injected_time += 40;
}

static void an_observer_is_heard_only_for_news_and_its_cost_is_no_work(void **state)
{
    (void)state;
    TestProcess process = start_process(0);
    on_moment = count_arrivals;
    PlainThread plain;
    Thread *thread = at(&process, 1, 0);
    begin_plain_thread(thread, &plain);
    observe(thread, MOMENT_WAITED);
    Row *row = row_for(thread, ROW_TASK, OUTER, 1);
    for (int64_t round = 1; round <= 3; round++) {
        Frame *frame = frame_push(at(&process, 1, 1000 * round), FRAME_TASK, row, START + 1000 * round);
        nr_arrived += round == 2 ? 7 : 0;
        frame_leave(at(&process, 1, 1000 * round + 500), frame, START + 1000 * round + 500);
    }
    assert_int_equal(figures_for_path(thread, row->key.path, 0, (Subject){.kind = FIGURES_COUNTER})->values[0], 7);
    assert_int_equal(row->times[0].of[METRIC_probe], 40);
    assert_int_equal(row->times[0].of[METRIC_work], 1500);
}

int test_frames(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_need_no_team),
        cmocka_unit_test(time_without_a_cpu_is_no_work),
        cmocka_unit_test(too_many_frames_are_refused_and_said),
        cmocka_unit_test(scopes_and_pauses_divide_serial_code),
        cmocka_unit_test(an_observer_is_heard_only_for_news_and_its_cost_is_no_work),
    };
    return cmocka_run_group_tests_name("frames", tests, NULL, NULL);
}
