/* The stack of constructs that a thread is in, and the accounting when it leaves one. */
#include "collector/probe/core/frames.h"

#include "collector/probe/core/observers.h"
#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/rows.h"

enum {
    LONGEST_HANDOVER = 3 * MICROSECOND, /* a longer gap between tasks is waiting for one, not the runtime's cost */
    LONGEST_CREATION = 10 * MICROSECOND,
    EMPTY_TASKWAIT_COST = 200,
    CHUNK_WRAPPER_COST = 3,
};

static bool is_wait(const Frame *frame)
{
    return frame->kind == FRAME_BARRIER || frame->kind == FRAME_TASK_WAIT || frame->kind == FRAME_MPI ||
           frame->kind == FRAME_WAIT;
}

void frame_bound_estimates(Thread *thread, int64_t now)
{
    Frame *top = thread->top;
    if (!top->estimated_row)
        return;
    const int64_t excess = top->nested + top->no_cpu - (now - top->start);
    const int64_t returned = take(&top->estimated_row->times[0].of[METRIC_region_ctrl], least(excess, top->estimated));
    top->estimated_row->times[0].of[METRIC_duration] -= returned;
    top->nested -= returned;
    top->estimated = 0;
}

int64_t frame_take_readings(Thread *thread, int64_t now)
{
    Frame *top = thread->top;
    const int64_t observing = observe(thread, is_wait(top) ? MOMENT_WAITED : MOMENT_WORKED);
    if (observing)
        thread_add_probe(thread, observing);
    now += observing;
    if (is_wait(top))
        return now + cpu_restart(thread, top->idle_since, now);
    const OffCpu off = cpu_check(thread, now);
    if (thread->cpu.last.at < now)
        return now;
    top->no_cpu += off.no_cpu;
    thread_add_probe(thread, off.cost);
    return thread->cpu.last.at;
}

void report_cause_in(IntervalReport *report, const Row *row, int64_t amount)
{
    Cause *smallest = report->causes;
    for (Cause *cause = report->causes; cause < report->causes + report->nr_causes; cause++) {
        if (cause->row == row) {
            cause->amount += amount;
            return;
        }
        smallest = cause->amount < smallest->amount ? cause : smallest;
    }
    /* With too many causes, the smallest joins the newcomer under the name of the larger of the two. */
    if (report->nr_causes < MOST_CAUSES)
        report->causes[report->nr_causes++] = (Cause){row, amount};
    else
        *smallest = (Cause){amount > smallest->amount ? row : smallest->row, amount + smallest->amount};
}

/* The gap before a task that a waiting thread picks up is the runtime's cost of handing it over. */
static int64_t handover_cost(Row *row, const Frame *wait, int64_t now)
{
    const int64_t gap = most(0, now - wait->idle_since - clock_cost - bookkeeping_cost);
    if (wait->row == row && !wait->last_task)
        return gap; /* libgomp has just created the tasks of a taskloop */
    if (gap > LONGEST_HANDOVER)
        return row->nr_timed ? row->timed / (int64_t)row->nr_timed : 0;
    row->timed += gap;
    row->nr_timed++;
    return gap;
}

Frame *frame_push(Thread *thread, FrameKind kind, Row *row, int64_t now)
{
    Frame *parent = thread->top;
    /* Strands and barriers must always find room, or members would lose step. */
    if (parent >= thread->frames + MOST_FRAMES - 2 * MOST_NESTED_STRANDS - 2) {
        process_flag(thread->process, PROCESS_TOO_DEEP);
        return NULL;
    }
    const int64_t handover = kind == FRAME_TASK && is_wait(parent) ? handover_cost(row, parent, now) : 0;
    now = frame_check_cpu(thread, now);
    Frame *frame = frame_open(thread, kind, row, kind == FRAME_CREATION ? parent->path : row->key.path, now);
    frame->start -= handover;
    frame->entry_ctrl = handover;
    if (observes_events && kind > FRAME_MUTEX && kind < FRAME_MPI)
        observe_event(thread, EVENT_ENTER, now, row->key.path, kind == FRAME_CREATION ? ENTRY_CREATION : ENTRY_PLAIN,
                      0);
    return frame;
}

Frame *frame_find(Thread *thread, FrameKind kind)
{
    Frame *frame = thread->top;
    while (frame > thread->strand->base && frame->kind != kind)
        frame--;
    return frame->kind == kind ? frame : NULL;
}

static void account_construct(Thread *thread, const Frame *frame, Times *times, int64_t own)
{
    const Row *row = frame->row;
    IntervalReport *report = thread->strand->report;
    const int64_t calls = (int64_t)frame->nr_calls;
    times->of[METRIC_probe] += take(&own, calls * CHUNK_WRAPPER_COST);
    if (row->nr_timed)
        times->of[METRIC_region_ctrl] = take(&own, scaled(calls, row->timed, (int64_t)row->nr_timed));
    times->of[METRIC_chunk_ctrl] = times->of[METRIC_region_ctrl];
    times->of[METRIC_work] = own;
    report->construct_work += own;
    report->construct_ctrl += times->of[METRIC_region_ctrl];
    if (frame->is_executor) {
        times->of[METRIC_held] = own + times->of[METRIC_io];
        report_cause(thread, row, times->of[METRIC_held]);
    } else if (row->key.kind == ROW_SINGLE) {
        report->after_single += own;
    }
}

static void account_task_wait(const Frame *frame, Times *times, int64_t own, int64_t now)
{
    /* Putting the last task away is that task's cost. */
    const int64_t last_gap = now - frame->idle_since - clock_cost - bookkeeping_cost;
    if (frame->last_task && last_gap <= LONGEST_HANDOVER) {
        const int64_t cost = take(&own, last_gap);
        frame->last_task->times[0].of[METRIC_region_ctrl] += cost;
        frame->last_task->times[0].of[METRIC_duration] += cost;
        times->of[METRIC_duration] -= cost;
    } else {
        times->of[METRIC_region_ctrl] = take(&own, EMPTY_TASKWAIT_COST);
    }
    times->of[METRIC_region_wait] = own;
}

static void account(Thread *thread, const Frame *frame, Times *times, int64_t own, int64_t now)
{
    switch (frame->kind) {
    case FRAME_CONSTRUCT:
        account_construct(thread, frame, times, own);
        break;
    case FRAME_MUTEX:
        times->of[METRIC_cross_thread_dep_wait] = frame->entry_wait;
        times->of[METRIC_cross_thread_dep_ctrl] = frame->entry_ctrl;
        times->of[METRIC_work] = own;
        times->of[METRIC_held] = own + frame->nested + times->of[METRIC_no_cpu] + times->of[METRIC_io];
        break;
    case FRAME_TASK:
        times->of[METRIC_region_ctrl] = frame->entry_ctrl;
        times->of[METRIC_work] = own;
        break;
    case FRAME_CREATION:
        /* libgomp waits in here for the dependences of a task that it will not queue. */
        times->of[METRIC_region_wait] = frame->may_wait ? take(&own, own - LONGEST_CREATION) : 0;
        times->of[METRIC_region_ctrl] = own;
        report_cause(thread, frame->row, own);
        break;
    case FRAME_MPI:
        times->of[METRIC_mpi] = own;
        report_cause(thread, frame->row, own);
        break;
    case FRAME_WAIT:
        times->of[METRIC_sleeping] = own;
        report_cause(thread, frame->row, own);
        observe_charge(thread, CHARGE_HERE, frame->row->key.path, own);
        break;
    default:
        account_task_wait(frame, times, own, now);
    }
}

static void tell_parent(Thread *thread, const Frame *frame, int64_t elapsed, int64_t now)
{
    Frame *parent = thread->top;
    IntervalReport *report = thread->strand->report;
    parent->nested += elapsed;
    parent->foreign += frame->kind == FRAME_TASK ? elapsed : frame->foreign;
    if (frame->kind != FRAME_TASK)
        return;
    report->nr_tasks += !frame->is_later_part;
    parent->idle_since = now;
    parent->last_task = frame->row;
    if (parent->kind == FRAME_TASK_WAIT)
        parent->row->nr_tasks += !frame->is_later_part;
    if (parent->kind == FRAME_BARRIER) {
        report->nested_in_barrier = parent->nested;
        report->finish = now;
    }
}

static int64_t leave_top(Thread *thread, int64_t now)
{
    now = frame_check_cpu(thread, now);
    frame_bound_estimates(thread, now);
    const Frame *frame = thread->top--;
    if (frame->kind == FRAME_BARRIER) {
        thread->top->nested += frame->nested;
        return now;
    }
    if (observes_events && frame->kind == FRAME_MUTEX)
        observe_event(thread, EVENT_RELEASE, now, frame->lock, true, 0);
    if (frame->kind != FRAME_MPI)
        observe_event(thread, EVENT_LEAVE, now, frame->row->key.path, 0, 0);
    /* The probe's work before the first reading and after the last lies outside the frame, but is charged to it. */
    const int64_t outside = clock_cost + bookkeeping_cost, elapsed = now - frame->start + outside;
    int64_t own = most(0, now - frame->start - frame->nested - frame->entry_wait - frame->entry_ctrl);
    Instance instance = {.start = frame->start};
    Times *times = &instance.times;
    times->of[METRIC_duration] = most(0, elapsed - frame->foreign);
    times->of[METRIC_probe] = outside + take(&own, clock_cost);
    times->of[METRIC_io] = take(&own, frame->io);
    times->of[METRIC_no_cpu] = take(&own, frame->no_cpu);
    account(thread, frame, times, own, now);

    Row *row = frame->row;
    times_add(&row->times[0], times);
    if (frame->kind == FRAME_TASK_WAIT || frame->kind == FRAME_CREATION)
        observe_charge(thread, CHARGE_HERE, row->key.path, TIME_IN_SYNC(times));
    const bool is_execution = frame->kind != FRAME_CREATION && !frame->is_later_part &&
                              (frame->kind != FRAME_TASK_WAIT || row->key.kind != ROW_TASKLOOP);
    if (is_execution && frame->kind != FRAME_CONSTRUCT)
        row->nr_executions++;
    if (is_execution && row->reservoir.capacity[KEPT_BY_CHANCE])
        row_keep_instance(thread, row, &instance);
    IntervalReport *report = thread->strand->report;
    report->no_cpu += times->of[METRIC_no_cpu];
    report->probe += times->of[METRIC_probe];
    /* What this frame was too short to hold fell just before it. */
    thread->top->no_cpu += frame->no_cpu - times->of[METRIC_no_cpu];
    tell_parent(thread, frame, elapsed, now);
    return now;
}

void frame_leave(Thread *thread, Frame *frame, int64_t now)
{
    while (frame && thread->strand && thread->top >= frame && thread->top > thread->strand->base)
        now = leave_top(thread, now);
}

void strand_begin(Thread *thread, Strand *strand)
{
    strand->base = thread->depth++ ? thread->top + 1 : thread->frames;
    thread->strand = strand;
    /* A program may bind its threads itself, after they have started. Looking at the 1st, 2nd, 4th... strand finds
     * that. */
    const uint64_t count = ++thread->nr_strands;
    if ((count & (count - 1)) == 0)
        thread_note_affinity(thread);
}

void strand_end(Thread *thread, Strand *outer)
{
    thread->top = thread->strand->base - (outer != NULL);
    thread->strand = outer;
    thread->depth--;
}
