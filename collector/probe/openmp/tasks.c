/* Tasks belong to their team's region, wherever they run, so that recursion makes no new call paths. */
#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/prediction.h"

enum {
    CREATIONS_ALWAYS_TIMED = 1000,
    LONGEST_BRIEF_CREATION = MICROSECOND,
    CREATIONS_PER_SAMPLE = 32,
    LONGEST_WAKE_UP = 100 * MICROSECOND,
    COUNTING_COST = 4
};

static Row *task_row(Thread *thread, RowKind kind, Site site)
{
    return row_for(thread, kind, site, member_of(thread)->team->group.path);
}

static Row *note_creation(Thread *thread, RowKind kind, Site site)
{
    const Member *member = member_of(thread);
    if (atomic_load_explicit(&member->team->task_ordinal, memory_order_relaxed) < member->ordinal)
        atomic_store(&member->team->task_ordinal, member->ordinal);
    return task_row(thread, kind, site);
}

Frame *task_creation_begin(Thread *thread, RowKind kind, Site site, int64_t start)
{
    Row *row = note_creation(thread, kind, site);
    return frame_push(thread, FRAME_CREATION, row, start ? most(start, thread->cpu.last.at) : clock_now());
}

bool task_creation_skips(Thread *thread, const void *entry)
{
    member_of(thread)->creation.untimed = NULL;
    BriefTask *brief = member_of(thread)->brief_tasks, *end = brief + MOST_BRIEF_TASKS;
    while (brief < end && brief->entry != entry)
        brief++;
    if (brief == end || brief->countdown == 0 || observes_events)
        return false;
    brief->countdown--;
    brief->row->nr_untimed++;
    Times *times = &brief->row->times[0];
    times->of[METRIC_region_ctrl] += brief->ctrl;
    times->of[METRIC_probe] += COUNTING_COST;
    times->of[METRIC_duration] += brief->ctrl + COUNTING_COST;
    thread->top->nested += brief->ctrl + COUNTING_COST;
    thread->strand->report->probe += COUNTING_COST;
    report_cause(thread, brief->row, brief->ctrl);
    thread->top->estimated += brief->ctrl;
    thread->top->estimated_row = brief->row;
    member_of(thread)->creation.untimed = brief;
    return true;
}

Frame *task_begin_at_once(Thread *thread)
{
    Row *row = member_of(thread)->creation.untimed->row;
    member_of(thread)->creation.untimed = NULL;
    return frame_push(thread, FRAME_TASK, row, clock_now());
}

void task_creation_end(Thread *thread, Frame *frame, const void *entry)
{
    if (thread && thread->strand)
        member_of(thread)->creation.untimed = NULL;
    if (!thread || !frame)
        return;
    Row *row = frame->row;
    const int64_t now = clock_now(), elapsed = now - frame->start;
    const int64_t ctrl = most(0, elapsed - frame->nested - clock_cost);
    frame_leave(thread, frame, now);
    if (elapsed > LONGEST_WAKE_UP && ctrl > elapsed / 2)
        return; /* most likely it had no CPU, which must not be multiplied */
    row->nr_creations++;
    row->creation_ctrl += ctrl;
    const int64_t count = (int64_t)row->nr_creations;
    if (count < CREATIONS_ALWAYS_TIMED || row->creation_ctrl > count * LONGEST_BRIEF_CREATION || !thread->strand)
        return;
    BriefTask *brief = member_of(thread)->brief_tasks;
    while (brief + 1 < member_of(thread)->brief_tasks + MOST_BRIEF_TASKS && brief->entry && brief->entry != entry)
        brief++;
    /* The gaps vary, so that the sample does not keep step with a pattern in the program. */
    *brief = (BriefTask){entry, row, (uint32_t)thread_random(thread, UINT64_C(2) * CREATIONS_PER_SAMPLE),
                         row->creation_ctrl / count};
}

void task_note_detached(Thread *thread)
{
    atomic_store(&member_of(thread)->team->has_detached_tasks, true);
}

Frame *task_begin(Thread *thread, RowKind kind, Site site)
{
    /* A thread that is slow to leave one of libgomp's barriers can be handed the next interval's tasks there. */
    const Member *member = member_of(thread);
    if (thread->top->kind == FRAME_BARRIER && atomic_load(&member->team->task_ordinal) > member->ordinal)
        barrier_leave(thread);
    Row *row = task_row(thread, kind, site);
    return frame_push(thread, FRAME_TASK, row, clock_now());
}

TaskLink *task_link(Thread *thread, bool has_dependences)
{
    return modelled_clock    ? predict_task_creation(thread)
           : has_dependences ? link_create(thread, (Milestone){0})
                             : NULL;
}

void task_follow(Thread *thread, Frame *frame, TaskLink *link)
{
    frame->link = modelled_clock ? predict_task_begin(thread, link) : link;
    if (frame->link)
        link_begin(frame->link);
}

void task_end(Thread *thread, Frame *frame, bool is_last_part)
{
    const int64_t now = clock_now();
    TaskLink *link = frame->link;
    Row *row = frame->row;
    const int64_t length = link && thread->strand ? own_time_of(thread, frame, now) : 0;
    frame_leave(thread, frame, now);
    if (!link || !thread->strand)
        return;
    if (modelled_clock)
        predict_task_end(thread, link, row, length, is_last_part);
    link_end(thread, link, row, length, is_last_part);
}

void task_wait_end(Thread *thread, Frame *frame)
{
    if (modelled_clock && frame && frame->kind == FRAME_TASK_WAIT)
        predict_task_wait_end(thread);
    frame_leave(thread, frame, clock_now());
}

Frame *task_wait_begin(Thread *thread, RowKind kind, Site site)
{
    Row *row =
        kind == ROW_TASKLOOP ? note_creation(thread, kind, site) : row_for(thread, kind, site, thread->top->path);
    return frame_push(thread, FRAME_TASK_WAIT, row, clock_now());
}
