/* Seeded programs of brief regions give the same rows by the shortcuts as by the full path. */
#include "collector/probe/core/scopes.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/fork_join.h"
#include "tests/probe/machine.h"

enum { NR_REGIONS = 20000, LOOP = 0x1000, LOCK = 0x2000, BARRIER = 0x3000, SCOPE = 0x4000 };

/* X(the event, its parameters, its arguments, its result, how it gives that) */
/* clang-format off */
#define EVENTS(X) \
    X(team_fork, (Thread *t, FrontEnd f, RowKind k, Site s, Site c, uint32_t n), (t, f, k, s, c, n), Team *, return) \
    X(team_begin, (Thread *t, Team *team, uint32_t i, uint32_t n), (t, team, i, n), void, ) \
    X(static_loop_begin, (Thread *t, Site s, uint64_t n), (t, s, n), void, ) \
    X(construct_end, (Thread *t), (t), void, ) \
    X(barrier_arrive, (Thread *t, BarrierRole r, Site s), (t, r, s), bool, return) \
    X(team_join, (Thread *t, Team *team), (t, team), void, )
/* clang-format on */

/* The linker's --wrap counts how often each event is taken in full. */
// NOLINTBEGIN(bugprone-reserved-identifier)
#define X(name, parameters, arguments, Result, give)                   \
    static size_t nr_full_##name;                                      \
    __typeof__(name) __real_##name##_in_full, __wrap_##name##_in_full; \
    Result __wrap_##name##_in_full parameters                          \
    {                                                                  \
        nr_full_##name++;                                              \
        give __real_##name##_in_full arguments;                        \
    }
EVENTS(X)
#undef X
// NOLINTEND(bugprone-reserved-identifier)

typedef struct {
    TestProcess process;
    bool takes_shortcuts;
    uint64_t random;
    int64_t now;
} Simulation;

#define TAKE(simulation, event) ((simulation)->takes_shortcuts ? event : event##_in_full)

static int64_t below(Simulation *simulation, uint64_t bound)
{
    simulation->random = mix(simulation->random, 1);
    return (int64_t)(simulation->random % bound);
}

static bool rarely(Simulation *simulation)
{
    return below(simulation, 200) == 0;
}

/* Gives when the member arrives. */
static int64_t run_member(Simulation *simulation, uint32_t index, Site region, BarrierRole role, int64_t now)
{
    TestProcess *process = &simulation->process;
    const bool has_loop = region % 2;
    if (has_loop)
        TAKE(simulation, static_loop_begin)(at(process, index, now += 50), LOOP + region, 100);
    if (rarely(simulation)) {
        mutex_ask(at(process, index, now));
        mutex_enter(at(process, index, now += 900), ROW_CRITICAL, LOCK, 1);
        mutex_leave(at(process, index, now += 200));
    }
    const int64_t absence = rarely(simulation) ? below(simulation, 2 * MILLISECOND) : 0;
    process->time_off_cpu[index] += absence;
    now += absence + 4000 + below(simulation, 2000 * (index + 1)) + (rarely(simulation) ? 200 * MICROSECOND : 0);
    if (has_loop)
        TAKE(simulation, construct_end)(at(process, index, now));
    TAKE(simulation, barrier_arrive)(at(process, index, now += 50), role, BARRIER);
    return now;
}

static void run_region(Simulation *simulation, Site region)
{
    TestProcess *process = &simulation->process;
    const uint32_t size = rarely(simulation) ? NR_THREADS : 2;
    const int64_t forked = simulation->now += rarely(simulation) ? 30 * MICROSECOND : 100 + below(simulation, 500);
    Team *team =
        TAKE(simulation, team_fork)(at(process, 0, forked), FRONT_OMPT, ROW_PARALLEL, region, region + 8, size);
    for (uint32_t i = 0; i < size; i++)
        TAKE(simulation, team_begin)(at(process, i, forked + 100 + 200 * i), team, i, size);
    simulation->now += 600;
    for (int nr_barriers = 1 + rarely(simulation); nr_barriers-- > 0;) {
        const int64_t start = simulation->now;
        for (uint32_t i = 0; i < size; i++)
            simulation->now =
                most(simulation->now,
                     run_member(simulation, i, region, nr_barriers ? BARRIER_EXPLICIT : BARRIER_CLOSING, start));
        simulation->now += 200;
        for (uint32_t i = 0; nr_barriers && i < size; i++)
            barrier_leave(at(process, i, simulation->now));
    }
    TAKE(simulation, team_join)(at(process, 0, simulation->now), team);
}

static TestProcess simulate(uint64_t seed, bool takes_shortcuts)
{
    Simulation simulation = {start_process(10), takes_shortcuts, seed, 0};
    for (Site i = 0; i < NR_REGIONS; i++) {
        const bool has_scope = rarely(&simulation);
        if (has_scope)
            scope_enter(at(&simulation.process, 0, simulation.now += 10), ROW_USER, SCOPE, (StackCall){0});
        run_region(&simulation, 1 + (i + rarely(&simulation)) % 2);
        if (has_scope)
            scope_leave(at(&simulation.process, 0, simulation.now += 10), ROW_USER, SCOPE, &(Scope){0});
    }
    assert_int_equal(executions(&simulation.process, ROW_PARALLEL, 1) +
                         executions(&simulation.process, ROW_PARALLEL, 2),
                     NR_REGIONS);
    return simulation.process;
}

static size_t size_of(const Row *row)
{
    const uint16_t *capacity = row->reservoir.capacity;
    return sizeof *row + row->nr_times * sizeof(Times) +
           ((size_t)capacity[0] + capacity[1] + capacity[2]) * sizeof(Instance);
}

static void shortcuts_and_the_full_path_agree(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
#define X(name, ...) nr_full_##name = 0;
        EVENTS(X)
#undef X
        const TestProcess in_full = simulate(seed, false);
#define X(name, ...) const size_t nr_##name = nr_full_##name;
        EVENTS(X)
#undef X
        const TestProcess by_shortcuts = simulate(seed, true);
        /* Each shortcut took at least a third of its events. */
#define X(name, ...) assert_true(3 * (nr_full_##name - nr_##name) < 2 * nr_##name);
        EVENTS(X)
#undef X
        const Row *expected = first_row(&in_full), *found = first_row(&by_shortcuts);
        for (; expected && found; expected = next_row(&in_full, expected), found = next_row(&by_shortcuts, found))
            assert_memory_equal(expected, found, size_of(expected));
        assert_true(!expected && !found);
    }
}

int test_shortcuts(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shortcuts_and_the_full_path_agree)};
    return cmocka_run_group_tests_name("shortcuts", tests, NULL, NULL);
}
