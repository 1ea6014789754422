/* Tasks belong to their team's region, wherever they run, so that recursion makes no new call paths. */
#include "collector/probe/probe.h"

static Row *task_row(Thread *thread, RowKind kind, Site site)
{
    return row_for(thread, kind, site, thread->member->team->path);
}

static Row *note_creation(Thread *thread, RowKind kind, Site site)
{
    const Member *member = thread->member;
    if (atomic_load_explicit(&member->team->task_ordinal, memory_order_relaxed) < member->ordinal)
        atomic_store(&member->team->task_ordinal, member->ordinal);
    return task_row(thread, kind, site);
}

Frame *task_creation_begin(Thread *thread, RowKind kind, Site site, int64_t start)
{
    Row *row = note_creation(thread, kind, site);
    return frame_push(thread, FRAME_CREATION, row, start ? most(start, thread->cpu.at) : clock_now());
}

void task_note_detached(Thread *thread)
{
    atomic_store(&thread->member->team->has_detached_tasks, true);
}

Frame *task_begin(Thread *thread, RowKind kind, Site site)
{
    /* A thread that is slow to leave one of libgomp's barriers can be handed the next stretch's tasks there. */
    const Member *member = thread->member;
    if (thread->top->kind == FRAME_BARRIER && atomic_load(&member->team->task_ordinal) > member->ordinal)
        barrier_leave(thread);
    Row *row = task_row(thread, kind, site);
    return frame_push(thread, FRAME_TASK, row, clock_now());
}

Frame *task_wait_begin(Thread *thread, RowKind kind, Site site)
{
    Row *row =
        kind == ROW_TASKLOOP ? note_creation(thread, kind, site) : row_for(thread, kind, site, thread->top->path);
    return frame_push(thread, FRAME_TASK_WAIT, row, clock_now());
}
