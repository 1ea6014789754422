/* The accounting of MPI calls. In a team a call is a frame, and in serial code it interrupts the thread's turn. */

#include <string.h>

#include "collector/mpi_events.h"
#include "collector/probe/modules.h"

enum { LONGEST_POLLING_GAP = 500 };

static Role role_of(const Thread *thread)
{
    if (thread->member && thread->top->kind != FRAME_BARRIER)
        return ROLE_IN_TEAM;
    const bool is_serial = !thread->nr_members && !thread->nr_unrecorded_teams &&
                           (thread->ended_last_region || active_scope(thread)) &&
                           !atomic_load_explicit(&thread->process->nr_open_teams, memory_order_relaxed);
    return is_serial ? ROLE_IN_SERIAL_CODE : ROLE_BESIDE;
}

static Row *row_of(Thread *thread, const MpiCall *call, Role role)
{
    const Member *member = role == ROLE_IN_TEAM ? thread->member : NULL;
    const Site site = site_of_call(thread, call->caller);
    const uint64_t parent = member ? thread->top->path : 0, scope = present_scope(thread);
    const uint64_t name_hash = mix(mix((uintptr_t)call->name, ROW_MPI), 0);
    const NameRecord *known = index_find(thread, name_hash);
    const Site name = known ? known->id : name_publish(thread, name_hash, call->name, strlen(call->name), NULL);
    return row_find(thread, &(RowKey){path_below(parent + scope + name, site, ROW_MPI), parent, site, name,
                                      member ? member->team_size : 1, member ? member->width : 1,
                                      member ? member->index : 0, ROW_MPI, (uint16_t)role, scope});
}

EXPORTED void aslcheck_mpi_enter(MpiCall *call)
{
    Thread *thread = is_paused ? NULL : thread_attach();
    if (!thread)
        return;
    const Role role = role_of(thread);
    call->row = row_of(thread, call, role);
    call->start = clock_now();
    /* Testing again at once is spinning, and the gap is polling too. */
    const bool spins =
        call->is_test && call->start - thread->last_failed_poll < LONGEST_POLLING_GAP && is_quiet(thread, call->start);
    if (!call->row || role == ROLE_BESIDE)
        return;
    if (role == ROLE_IN_SERIAL_CODE) {
        call->start = spins ? thread->last_failed_poll : serial_turn_end(thread, call->start);
        return;
    }
    Frame *frame = call->frame = frame_push(thread, FRAME_MPI, call->row, call->start);
    if (frame && spins)
        frame->start = least(frame->start, thread->last_failed_poll + clock_cost + bookkeeping_cost);
    call->start = frame ? frame->start : call->start;
}

static uint8_t bits_of(int64_t number)
{
    return number > 0 ? (uint8_t)(64 - __builtin_clzll((uint64_t)number)) : 0;
}

static void tally(Thread *thread, const MpiCall *call, Awaited awaited, int64_t length)
{
    const uint8_t octave = bits_of(length);
    MpiSubject subject = {{0}};
    subject.awaited = (uint8_t)awaited;
    subject.size_class = bits_of(most(call->bytes_completed, call->bytes));
    subject.count_class = bits_of(call->nr_requests);
    subject.group_size = call->group_size;
    /* No call of under 8 microseconds counts as having waited, so those need no finer classes. */
    if (awaited != AWAITS_NOBODY && awaited != AWAITS_IN_VAIN && octave > 13)
        subject.length_class = (uint8_t)(2 * octave + (length >> (octave - 2) & 1));
    Figures *figures =
        figures_for_path(thread, call->row->key.path, call->row->key.thread, (Subject){TALLY_MPI, {subject.words[0]}});
    if (!figures)
        return;
    figures->values[CALLS_COUNT]++;
    figures->values[CALLS_TIME] += length;
    figures->values[CALLS_MESSAGES] += call->nr_messages;
    figures->values[CALLS_BYTES] += call->bytes;
    figures->values[CALLS_BYTES_COMPLETED] += call->bytes_completed;
}

/* What the library has read, written and run meanwhile is its own, and is dropped. */
static void end_in_serial_code(Thread *thread, const MpiCall *call, int64_t length, int64_t now)
{
    Row *row = call->row;
    if (!is_quiet(thread, now))
        thread->serial_probe += cpu_restart(thread, call->start, now) + observe(thread, MOMENT_WAITED);
    thread->serial_probe += bookkeeping_cost;
    atomic_store_explicit(&thread->process->serial_since, now, memory_order_relaxed);
    thread->process->open_serial_time = thread->unscoped.times.of[METRIC_DURATION];
    row->times[0].of[METRIC_DURATION] += length;
    row->times[0].of[METRIC_MPI] += length;
    row_keep_instance(thread, row,
                      &(Instance){call->start, .times.of = {[METRIC_DURATION] = length, [METRIC_MPI] = length}});
}

EXPORTED void aslcheck_mpi_leave(const MpiCall *call)
{
    Thread *thread = this_thread;
    if (!call->row || !thread)
        return;
    const int64_t now = clock_now();
    const bool is_serial =
        call->row->key.role == ROLE_IN_SERIAL_CODE && role_of(thread) == ROLE_IN_SERIAL_CODE && !is_paused;
    /* A user's reduction may have run a parallel region in it. */
    const int64_t start = is_serial ? most(call->start, thread->process->serial_since) : call->start;
    const int64_t length = most(0, now - start);
    tally(thread, call, is_serial || call->frame ? call->awaited : AWAITS_NOBODY, length);
    thread->last_failed_poll = call->awaited == AWAITS_IN_VAIN ? now : 0;
    if (call->frame)
        frame_leave(thread, call->frame, now);
    else
        call->row->nr_executions++;
    if (is_serial)
        end_in_serial_code(thread, call, length, now);
    if (present_scope(thread))
        active_scope(thread)->nested += length;
}

EXPORTED void aslcheck_mpi_reach(MpiStage stage, int rank, int nr_ranks)
{
    Thread *thread = thread_attach();
    if (!thread)
        return;
    if (stage != STAGE_STARTED) {
        process_flag(thread->process, stage == STAGE_FINALISED ? PROCESS_FINALISED_MPI : PROCESS_HAS_OTHER_MPI);
        return;
    }
    thread->process->rank = rank;
    thread->process->nr_ranks = nr_ranks;
    thread->process->mpi_started = clock_now();
    thread_note_affinity(thread);
}
