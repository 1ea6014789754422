/* The accounting of MPI calls. In a team a call is a frame, and in serial code it is cut out of the time. */

#include <string.h>

#include "collector/probe/core/attach.h"
#include "collector/probe/core/figures.h"
#include "collector/probe/core/frames.h"
#include "collector/probe/core/index.h"
#include "collector/probe/core/names.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/serial.h"
#include "collector/probe/core/sites.h"
#include "collector/probe/mpi/calls.h"

/* What the wrappers take outside the probe's readings of the clock, and between them. */
enum { WRAPPER_COST = 100, TEST_WRAPPER_COST = 30, COUNTED_TEST_COST = 10, INNER_WRAPPER_COST = 50 };

/* Fewer failures in a row may be a loop that does a few instructions of work for each test. */
enum { FAILURES_TO_SPIN = 2048 };

/* After so many failures that follow each other so closely, about one test in so many is timed. */
enum {
    FAILURES_TO_COUNT = 64,
    LONGEST_COUNTED_GAP = 5 * MICROSECOND,
    TESTS_PER_SAMPLE = 256,
    LONGEST_PLAIN_TEST = 20 * MICROSECOND
};

/* Failures within this time of each other are one event in a trace, and one that spins never fills it. */
enum { LONGEST_TRACED_GAP = 250 };

/* Of the tests that have failed in a row. */
static PER_THREAD int64_t last_failed_poll, nr_failed_polls, last_observed_failure;
static PER_THREAD bool counted_ones_spun;
static PER_THREAD bool has_polled_with_success;

static Role role_of(const Thread *thread)
{
    if (thread->strand && thread->top->kind != FRAME_BARRIER)
        return ROLE_IN_TEAM;
    const bool is_serial = !thread->depth && !thread->nr_unrecorded &&
                           (thread->serial.is_own || active_scope(thread)) &&
                           !atomic_load_explicit(&thread->process->nr_open_teams, memory_order_relaxed);
    return is_serial ? ROLE_IN_SERIAL_CODE : ROLE_BESIDE;
}

static Row *row_of(Thread *thread, const MpiCall *call, Role role)
{
    const Strand *strand = role == ROLE_IN_TEAM ? thread->strand : NULL;
    const Site site = site_of_call(thread, call->caller);
    const uint64_t parent = strand ? thread->top->path : 0, scope = present_scope(thread);
    const uint64_t name_hash = mix(mix((uintptr_t)call->name, ROW_MPI), 0);
    const NameRecord *known = index_find(thread, name_hash);
    const Site name = known ? known->id : name_publish(thread, name_hash, call->name, strlen(call->name), NULL);
    return row_find(thread, &(RowKey){path_below(parent + scope + name, site, ROW_MPI), parent, site, name,
                                      strand ? strand->team_size : 1, strand ? strand->width : 1,
                                      strand ? strand->index : 0, ROW_MPI, (uint16_t)role, scope});
}

static void add_time(Thread *thread, Figures *figures, int64_t length)
{
    if (figures)
        figures->values[CALLS_TIME] += length;
    if (present_scope(thread))
        active_scope(thread)->nested += length;
}

/* Tests are briefer than their recording, so their time and its cost are merely cut out of the code around them. */
static void cut_out(Thread *thread, Row *row, Figures *figures, int64_t length, int64_t cost, int64_t now)
{
    const Role role = role_of(thread);
    if (role != row->key.role)
        return;
    if (role == ROLE_IN_SERIAL_CODE) {
        const int64_t since = atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed);
        length = most(0, least(length, now - since));
        atomic_store_explicit(&thread->process->serial_since, since + length, memory_order_relaxed);
        thread->serial.probe += cost;
    } else if (role == ROLE_IN_TEAM) {
        thread->top->nested += length;
        report_cause(thread, row, length);
        thread_add_probe(thread, cost);
    }
    if (role != ROLE_BESIDE) {
        row->times[0].of[METRIC_duration] += length;
        row->times[0].of[METRIC_mpi] += length;
    }
    add_time(thread, figures, length);
}

static int64_t unbooked_time(const struct PolledSite *site)
{
    return site->nr_unbooked ? site->nr_unbooked * site->row->timed / (int64_t)site->row->nr_timed : 0;
}

/*
 * If the counted tests explain nearly all the time since the last timed one, the thread spins, and all is polling. That
 * holds for the probe's cost too, once it has proved to spin until something comes.
 */
static void book_counted_tests(Thread *thread, Polling *polling)
{
    int64_t estimate = 0, count = 0;
    for (const struct PolledSite *site = polling->sites; site < polling->sites + MOST_POLLED_SITES; site++) {
        estimate += unbooked_time(site);
        count += site->nr_unbooked;
    }
    polling->nr_left = 0;
    if (!count)
        return;
    const int64_t now = clock_now(), elapsed = most(0, now - last_failed_poll);
    const bool spins = elapsed <= estimate + estimate / 8 + count * COUNTED_TEST_COST;
    counted_ones_spun = spins && has_polled_with_success;
    const int64_t cost = counted_ones_spun ? 0 : COUNTED_TEST_COST;
    for (struct PolledSite *site = polling->sites; site < polling->sites + MOST_POLLED_SITES; site++) {
        if (site->nr_unbooked)
            cut_out(thread, site->row, site->figures,
                    spins ? most(0, elapsed - count * cost) * site->nr_unbooked / count : unbooked_time(site),
                    site->nr_unbooked * cost, now);
        site->nr_unbooked = 0;
    }
    last_failed_poll = elapsed < count * LONGEST_COUNTED_GAP ? now : 0;
}

EXPORTED void aslcheck_mpi_enter(MpiCall *call)
{
    HOLD(thread, is_paused && !window_change ? NULL : thread_attach());
    if (thread && window_change)
        window_follow(thread);
    if (!thread || is_paused)
        return;
    thread->is_in_mpi = true;
    if (call->polling->sites[0].caller)
        book_counted_tests(thread, call->polling);
    call->start = call->is_test ? clock_now() : 0;
    call->is_deferred = call->is_test && is_quiet(thread, call->start);
    if (call->is_deferred)
        return;
    const Role role = role_of(thread);
    call->row = row_of(thread, call, role);
    call->start = clock_now();
    if (!call->row || role == ROLE_BESIDE)
        return;
    if (role == ROLE_IN_SERIAL_CODE) {
        thread->serial.probe += WRAPPER_COST;
        call->start = serial_flush(thread, call->start);
        return;
    }
    thread_add_probe(thread, WRAPPER_COST);
    call->frame = frame_push(thread, FRAME_MPI, call->row, call->start);
    call->start = call->frame ? thread->top->start : call->start;
}

static uint8_t bits_of(int64_t number)
{
    return number > 0 ? (uint8_t)(64 - __builtin_clzll((uint64_t)number)) : 0;
}

/* Adds all but the time. */
static Figures *count_call(Thread *thread, const MpiCall *call, const Row *row, Awaited awaited, int64_t length)
{
    const uint8_t octave = bits_of(length);
    const bool may_wait = awaited != AWAITS_NOBODY && awaited < AWAITS_IN_VAIN;
    MpiSubject subject = {{0}};
    subject.awaited = (uint8_t)awaited;
    subject.size_class = bits_of(most(call->bytes_completed, call->bytes) + (may_wait ? call->bytes_under_way : 0));
    subject.count_class = bits_of(call->nr_requests);
    subject.group_size = call->group_size;
    subject.is_scattered = may_wait && call->is_scattered;
    /* No call of under 2 microseconds is suspected of waiting, so those need no finer classes. */
    if (may_wait && octave > 11)
        subject.length_class = (uint8_t)(2 * octave + (length >> (octave - 2) & 1));
    Figures *figures =
        figures_for_path(thread, row->key.path, row->key.thread, (Subject){FIGURES_MPI, {subject.words[0]}});
    if (!figures)
        return NULL;
    figures->values[CALLS_COUNT]++;
    figures->values[CALLS_MESSAGES] += call->nr_messages;
    figures->values[CALLS_BYTES] += call->bytes;
    figures->values[CALLS_BYTES_COMPLETED] += call->bytes_completed;
    figures->values[CALLS_UNDER_WAY] += call->nr_under_way;
    figures->values[CALLS_BYTES_UNDER_WAY] += call->bytes_under_way;
    return figures;
}

static void keep_call(Thread *thread, Row *row, int64_t start, int64_t length)
{
    row_keep_instance(thread, row, &(Instance){start, .times.of = {[METRIC_duration] = length, [METRIC_mpi] = length}});
}

static void observe_call(Thread *thread, const MpiCall *call, const Row *row, int64_t start, int64_t end)
{
    if (call->awaited == AWAITS_IN_VAIN) {
        observe_failed_test(thread, row, start, end, start - last_observed_failure < LONGEST_TRACED_GAP);
        last_observed_failure = end;
        return;
    }
    observe_event(thread, EVENT_ENTER, start, row->key.path, ENTRY_PLAIN, 0);
    for (size_t i = 0; i < call->nr_events; i++) {
        Event event = call->events[i];
        event.time =
            event.kind == EVENT_SEND || event.kind == EVENT_START || event.kind == EVENT_COMMUNICATOR ? start : end;
        observers_pass_event(thread, &event, false);
    }
    observe_event(thread, EVENT_LEAVE, end, row->key.path, 0, 0);
}

/* What the library has read, written and run in a call is its own, and is dropped. Gives the cost of that. */
static int64_t drop_readings(Thread *thread, int64_t start, int64_t now)
{
    return is_quiet(thread, now) ? 0 : cpu_restart(thread, start, now) + observe(thread, MOMENT_WAITED);
}

static void stop_counting(Polling *polling)
{
    nr_failed_polls = 0;
    counted_ones_spun = false;
    if (polling->sites[0].caller)
        *polling = (Polling){0};
}

/* The gaps vary, so that the sample does not keep step with a loop over several requests. */
static void count_next_tests(Thread *thread, const MpiCall *call, Row *row, Figures *figures)
{
    struct PolledSite *site = call->polling->sites;
    while (site + 1 < call->polling->sites + MOST_POLLED_SITES && site->caller && site->caller != call->caller)
        site++;
    *site = (struct PolledSite){call->caller, row, figures, 0};
    call->polling->nr_left = 1 + (uint32_t)thread_random(thread, UINT64_C(2) * TESTS_PER_SAMPLE);
}

/* Failures with nothing between them are spinning: the wait would have lasted as long without the probe. */
static void end_test(Thread *thread, const MpiCall *call, int64_t now)
{
    const Role role = role_of(thread);
    Row *row = row_of(thread, call, role);
    if (!row)
        return;
    row->nr_executions++;
    Figures *figures = count_call(thread, call, row, role == ROLE_BESIDE ? AWAITS_NOBODY : call->awaited, 0);
    const int64_t own = call->length ? call->length : most(0, now - call->start - clock_cost);
    if (role != ROLE_BESIDE)
        keep_call(thread, row, call->start, own);
    if (observes_events)
        observe_call(thread, call, row, call->start, now);
    drop_readings(thread, call->start, now);

    const bool has_failed = call->awaited == AWAITS_IN_VAIN;
    const int64_t gap = call->start - last_failed_poll;
    has_polled_with_success |= !has_failed && nr_failed_polls > FAILURES_TO_COUNT;
    if (!has_failed || gap > MILLISECOND)
        stop_counting(call->polling);
    nr_failed_polls += has_failed;
    if (has_failed && own < LONGEST_PLAIN_TEST) {
        row->timed += own;
        row->nr_timed++;
    }
    const bool counts = call->length && call->may_count_next && figures && row->nr_timed &&
                        nr_failed_polls > FAILURES_TO_COUNT && gap < LONGEST_COUNTED_GAP;
    if (counts)
        count_next_tests(thread, call, row, figures);
    const bool spins =
        counts ? counted_ones_spun
               : nr_failed_polls > FAILURES_TO_SPIN && gap < 4 * clock_cost + 2 * (int64_t)TEST_WRAPPER_COST;
    if (role != ROLE_BESIDE)
        observe_charge(thread, CHARGE_HERE, row->key.path, counts ? own * TESTS_PER_SAMPLE : own);
    const int64_t left = clock_now();
    cut_out(thread, row, figures, spins ? left - last_failed_poll : own,
            spins ? 0 : most(0, left - call->start - own) + clock_cost + TEST_WRAPPER_COST, left);
    last_failed_poll = has_failed ? left : 0;
}

static void end_call(Thread *thread, const MpiCall *call, int64_t now)
{
    ProcessRecord *process = thread->process;
    const bool is_serial =
        call->row->key.role == ROLE_IN_SERIAL_CODE && role_of(thread) == ROLE_IN_SERIAL_CODE && !is_paused;
    /* A user's reduction may have run a parallel region in it. */
    const int64_t start = is_serial ? most(call->start, process->serial_since) : call->start;
    const int64_t inner_cost = least(INNER_WRAPPER_COST, most(0, now - start) / 4),
                  length = most(0, now - start) - inner_cost;
    if (call->awaited != AWAITS_IN_VAIN)
        stop_counting(call->polling);
    Figures *figures =
        count_call(thread, call, call->row, is_serial || call->frame ? call->awaited : AWAITS_NOBODY, length);
    if (call->frame) {
        thread_add_probe(thread, inner_cost);
        frame_leave(thread, call->frame, now);
    } else {
        call->row->nr_executions++;
    }
    if (is_serial) {
        thread->serial.probe += drop_readings(thread, call->start, now) + bookkeeping_cost + inner_cost;
        atomic_store_explicit(&process->serial_since, now - inner_cost, memory_order_relaxed);
        process->open_serial_time = thread->serial.unscoped.times.of[METRIC_duration];
        call->row->times[0].of[METRIC_duration] += length;
        call->row->times[0].of[METRIC_mpi] += length;
        keep_call(thread, call->row, call->start, length);
    }
    add_time(thread, figures, length);
    if (is_serial || call->frame)
        observe_charge(thread, CHARGE_HERE, call->row->key.path, length);
    if (observes_events)
        observe_call(thread, call, call->row, start, now);
}

EXPORTED void aslcheck_mpi_leave(const MpiCall *call)
{
    HOLD(thread, this_thread);
    if (thread)
        thread->is_in_mpi = false;
    if (thread && call->is_deferred && !is_paused)
        end_test(thread, call, clock_now());
    else if (thread && call->row)
        end_call(thread, call, clock_now());
}

EXPORTED void aslcheck_mpi_send(int receiver, int64_t bytes)
{
    HOLD(thread, is_paused ? NULL : this_thread);
    Figures *figures =
        thread ? figures_for_path(thread, 0, 0, (Subject){FIGURES_TRAFFIC, {(uint64_t)receiver + 1}}) : NULL;
    if (!figures)
        return;
    figures->values[0]++;
    figures->values[1] += bytes;
}

EXPORTED int64_t aslcheck_mpi_clock(void)
{
    return clock_in_order();
}

EXPORTED bool aslcheck_mpi_is_traced(void)
{
    return process_settings()->trace_limit > 0;
}

EXPORTED void aslcheck_mpi_reach(MpiStage stage, int rank, int nr_ranks)
{
    Thread *thread = thread_attach();
    if (!thread)
        return;
    if (stage != STAGE_STARTED) {
        process_flag(thread->process, stage == STAGE_FINALISED       ? PROCESS_FINALISED_MPI
                                      : stage == STAGE_NEVER_STARTED ? PROCESS_SKIPPED_MPI_INIT
                                                                     : PROCESS_HAS_OTHER_MPI);
        return;
    }
    thread->process->rank = rank;
    thread->process->nr_ranks = nr_ranks;
    thread->process->mpi_started = clock_now();
    thread_note_affinity(thread);
}
