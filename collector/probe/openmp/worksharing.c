/* Loops, sections, single and master. The runtime's cost per chunk is timed on a sample of the calls. */
#include "collector/probe/core/figures.h"
#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/sites.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/prediction.h"

/* A prime, so that the timed calls do not keep step with a loop's length. */
enum { CALLS_PER_SAMPLE = 61, LONGEST_CHUNK_CALL = 20 * MICROSECOND };

void construct_end_in_full(Thread *thread)
{
    Frame *frame = frame_find(thread, FRAME_CONSTRUCT);
    if (frame)
        frame_leave(thread, frame, clock_now());
}

void construct_begin(Thread *thread, RowKind kind, Site site, uint64_t nr_iterations, bool is_executor)
{
    Member *member = member_of(thread);
    /* libgomp does not tell when a single ends; the next construct does. */
    if (thread->top->kind == FRAME_CONSTRUCT && thread->top->row->key.kind == ROW_SINGLE && kind != ROW_MASTER)
        construct_end_in_full(thread);
    Row *row = row_for(thread, kind, site, thread->top->path);
    if (kind == ROW_SINGLE || kind == ROW_MASTER ? is_executor : member->strand.index == 0) {
        row->nr_executions++;
        row->nr_iterations += nr_iterations;
    }
    if (kind != ROW_MASTER)
        member->last_construct = row->key.path;
    Frame *frame = frame_push(thread, FRAME_CONSTRUCT, row, clock_now());
    if (!frame)
        return;
    frame->is_executor = is_executor;
    observe_event(thread, EVENT_ENTER, frame->start, row->key.path, is_executor ? ENTRY_EXECUTOR : ENTRY_PLAIN, 0);
}

void static_loop_begin_in_full(Thread *thread, Site site, uint64_t nr_iterations)
{
    construct_begin(thread, ROW_LOOP, site, nr_iterations, false);
    loop_describe(thread, SCHEDULE_STATIC, 0);
}

void loop_describe(Thread *thread, Schedule schedule, int64_t chunk_size)
{
    const Frame *loop = frame_find(thread, FRAME_CONSTRUCT);
    if (loop && loop->row->key.kind == ROW_LOOP) {
        loop->row->schedule = schedule;
        loop->row->chunk_size = chunk_size;
    }
}

static Thread *serial_thread(void)
{
    Thread *thread = this_thread;
    return thread && thread->serial.is_own && !thread->depth && !thread->nr_unrecorded && !is_paused ? thread : NULL;
}

void orphaned_loop_begin(const void *caller)
{
    HOLD(thread, serial_thread());
    if (thread) {
        thread->serial.orphaned_loop = site_of_call(thread, caller);
        thread->serial.orphaned_since = clock_now();
    }
}

void orphaned_loop_end(const void *barrier_caller)
{
    HOLD(thread, serial_thread());
    if (!thread || !(thread->serial.orphaned_loop || barrier_caller))
        return;
    SerialCode *serial = &thread->serial;
    const Site site = serial->orphaned_loop ? serial->orphaned_loop : site_of_call(thread, barrier_caller);
    const int64_t now = clock_now(), since = atomic_load_explicit(&thread->process->serial_since, memory_order_relaxed);
    Figures *figures = figures_for(thread, (Subject){FIGURES_ORPHANED, {site, !serial->orphaned_loop}});
    if (figures)
        figures->values[0] += now - most(since, serial->orphaned_since);
    serial->orphaned_loop = 0;
    serial->orphaned_since = now;
}

ChunkCall chunk_begin(Thread *thread, bool may_wait)
{
    if (!thread || thread->top->kind != FRAME_CONSTRUCT)
        return (ChunkCall){0};
    Row *row = thread->top->row;
    thread->top->nr_calls++;
    if (modelled_clock) {
        predict_chunk_call(thread);
        return (ChunkCall){row, 0};
    }
    if (may_wait || row->countdown-- > 0)
        return (ChunkCall){row, 0};
    /* The first calls meet cold caches, so many follow them before any one weighs much. */
    row->countdown = row->nr_timed < CALLS_PER_SAMPLE ? 0 : CALLS_PER_SAMPLE - 1;
    return (ChunkCall){row, clock_in_order()};
}

void chunk_end(ChunkCall call, bool got_chunk)
{
    if (!call.row)
        return;
    if (modelled_clock) {
        call.row->timed = process_settings()->costs.handover;
        call.row->nr_timed = call.row->schedule != SCHEDULE_STATIC;
        predict_chunk_begin(this_thread, got_chunk);
    } else if (call.start) {
        const int64_t elapsed = clock_in_order() - call.start - ordered_clock_cost;
        if (elapsed < LONGEST_CHUNK_CALL) {
            call.row->timed += most(elapsed, 0);
            call.row->nr_timed++;
        }
    }
    call.row->nr_chunks += got_chunk;
}
