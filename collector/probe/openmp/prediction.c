#include "collector/probe/openmp/prediction.h"

#include "collector/probe/core/figures.h"
#include "collector/probe/core/frames.h"
#include "collector/probe/openmp/modelled_interval.h"
#include "collector/probe/simulation/modelled_clock.h"

/* A thread's part in the modelled team, since its last barrier. */
static PER_THREAD struct {
    const Member *member; /* NULL outside that team */
    int64_t shift;        /* from its own time to its place in the interval: waits, less the pieces that it has run */
    int64_t chain;
    bool has_run_single;
    size_t nr_loops;
    Row *loops[MOST_DEALT_ROWS];
    struct {
        const Frame *frame; /* NULL between chunks */
        uint64_t ticket;
        int64_t start, last_ordered;
    } chunk;
} own;

static const Team *_Atomic modelled_team;

static bool is_modelled(const Thread *thread)
{
    return own.member && member_of(thread) == own.member;
}

static ModelledInterval *present_interval(void)
{
    return modelled_interval(own.member->ordinal);
}

static Milestone position(const Thread *thread, int64_t now)
{
    const Frame *task = thread->top;
    while (task > own.member->strand.base && !(task->kind == FRAME_TASK && task->link))
        task--;
    const int64_t time = own_time_of(thread, task, now);
    return task->kind == FRAME_TASK ? (Milestone){task->link->start.at + time, task->link->start.chain + time}
                                    : (Milestone){time + own.shift, own.chain};
}

static void begin_own_interval(void)
{
    own = (__typeof__(own)){.member = own.member};
}

void predict_team_begin(Thread *thread)
{
    const Member *member = member_of(thread);
    const Team *other = NULL;
    if (member->strand.team_size == 1)
        return;
    if (!member->team->outer || member->team->outer_width == 1)
        atomic_compare_exchange_strong(&modelled_team, &other, member->team);
    if (modelled_team != member->team || member->strand.team_size > MOST_MODELLED_THREADS) {
        process_flag(thread->process, PROCESS_HAS_UNMODELLED_TEAMS);
        return;
    }
    own.member = member;
    begin_own_interval();
    modelled_clock_set(thread, member->team->forked);
}

void predict_barrier_end(Thread *thread, bool closes_region)
{
    if (!is_modelled(thread))
        return;
    if (own.member->strand.index == 0) {
        if (own.member->team->has_detached_tasks)
            process_flag(thread->process, PROCESS_HAS_UNMODELLED_WAITS);
        modelled_clock_set(thread, rewrite_reports(thread, own.member, closes_region));
    }
    begin_own_interval();
    if (!closes_region)
        return;
    own.member = NULL;
    modelled_team = NULL;
}

static void begin_chunk(Thread *thread, int64_t now)
{
    Row *row = thread->top->row;
    own.chunk = (__typeof__(own.chunk)){thread->top, present_interval()->nr_tickets++, position(thread, now).at, 0};
    if (own.nr_loops < MOST_DEALT_ROWS && (!own.nr_loops || own.loops[own.nr_loops - 1] != row))
        own.loops[own.nr_loops++] = row;
}

static void end_chunk(Thread *thread, int64_t end)
{
    const int64_t length = most(0, end - own.chunk.start);
    note_piece(thread, present_interval(), (Piece){0, own.chunk.ticket, length, length, 1, PIECE_CHUNK}, NULL);
    own.shift -= length;
    own.chunk.frame = NULL;
}

void predict_chunk_call(Thread *thread)
{
    const int64_t now = clock_now();
    if (is_modelled(thread) && own.chunk.frame == thread->top)
        end_chunk(thread, position(thread, now).at);
    thread->is_in_runtime = true;
}

/* Fetching a chunk passes one cache line round, as a lock would. */
void predict_chunk_begin(Thread *thread, bool got_chunk)
{
    modelled_clock_skip(thread);
    const Row *row = thread->top->row;
    if (!is_modelled(thread) || !got_chunk || thread->top->kind != FRAME_CONSTRUCT ||
        (row->key.kind == ROW_LOOP && row->schedule == SCHEDULE_STATIC))
        return;
    const int64_t cost = process_settings()->costs.handover;
    begin_chunk(thread, clock_now());
    modelled_clock_advance(cost);
    tally_turns(locks_of(present_interval(), own.member),
                &(LockTally){row->key.path, row, NULL, 1, cost, cost, 0, 0, .is_in_pieces = true});
}

TaskLink *predict_task_creation(Thread *thread)
{
    if (!is_modelled(thread))
        return NULL;
    modelled_clock_advance(process_settings()->costs.task);
    TaskLink *link = link_create(thread, position(thread, clock_now()));
    present_interval()->nr_open_tasks += link != NULL;
    return link;
}

void predict_taskloop(Thread *thread)
{
    if (is_modelled(thread))
        present_interval()->taskloop_start = position(thread, clock_now()).at;
}

TaskLink *predict_task_begin(Thread *thread, TaskLink *link)
{
    if (!is_modelled(thread))
        return link;
    ModelledInterval *interval = present_interval();
    const int64_t cost = process_settings()->costs.task;
    if (!link && (link = link_create(thread, (Milestone){atomic_fetch_add(&interval->taskloop_start, cost) + cost, 0})))
        interval->nr_open_tasks++;
    if (link)
        link->ticket = interval->nr_tickets++;
    return link;
}

/* A task that is not deferred is part of its parent. */
void predict_task_end(Thread *thread, const TaskLink *link, Row *row, int64_t length, bool is_last_part)
{
    if (!is_modelled(thread))
        return;
    ModelledInterval *interval = present_interval();
    TaskLink *parent = present_task(thread)->kind == FRAME_TASK ? present_task(thread)->link : NULL;
    if (link->is_undeferred && parent)
        parent->start = (Milestone){parent->start.at + length, parent->start.chain + length};
    else if (link->is_undeferred)
        own.shift += length;
    if (!link->is_undeferred || parent)
        note_piece(thread, interval, (Piece){link->start.at, link->ticket, length, length, 1, PIECE_TASK}, row);
    interval->nr_open_tasks -= is_last_part;
}

/*
 * Within a task, waiting only delays what follows, since its thread can run others. The team's own code really waits,
 * and if no task is left, those so far are dealt at once: then 20 tasks take two rounds on 16 threads, in every step.
 */
void predict_task_wait_end(Thread *thread)
{
    if (!is_modelled(thread))
        return;
    const Milestone now = position(thread, clock_now()), children = end_of_children(thread);
    TaskLink *link = present_task(thread)->kind == FRAME_TASK ? present_task(thread)->link : NULL;
    if (link) {
        link->start.at += most(0, children.at - now.at);
        link->start.chain += most(0, children.chain - now.chain);
        return;
    }
    int64_t end = children.at, worked = 0;
    if (!own.chunk.frame && !present_interval()->nr_open_tasks)
        end = most(end, deal_so_far(thread, present_interval(), own.member, now.at, &worked));
    own.shift += worked;
    own.chain = most(own.chain, children.chain);
    modelled_clock_advance(most(0, end - now.at - worked));
}

static const Row *construct_at_or_below(const Frame *frame)
{
    return frame->kind == FRAME_CONSTRUCT ? frame->row : NULL;
}

static void note_turn(Thread *thread, uint64_t lock, const Row *row, int64_t since, int64_t now)
{
    const int64_t release = position(thread, now).at;
    int64_t held = now - since;
    if (row->key.kind == ROW_ORDERED && !own.chunk.frame) {
        present_interval()->ordered_release = release;
        return;
    }
    /* A chunk keeps the turn from its first ordered block to its last. */
    if (row->key.kind == ROW_ORDERED) {
        held = own.chunk.last_ordered ? now - own.chunk.last_ordered : held;
        own.chunk.last_ordered = now;
    }
    const bool is_in_pieces = own.chunk.frame || present_task(thread)->kind == FRAME_TASK;
    const int64_t cost = held + process_settings()->costs.handover;
    tally_turns(locks_of(present_interval(), own.member),
                &(LockTally){lock, row, construct_at_or_below(thread->top), 1, cost, cost, release - held, release,
                             is_in_pieces});
}

/* With a static schedule the turns really come in the modelled machine's order, so the wait is known at once. */
static void wait_for_ordered_turn(Thread *thread, int64_t now)
{
    const int64_t wait = present_interval()->ordered_release - position(thread, now).at;
    if (own.chunk.frame || wait <= 0)
        return;
    own.shift += wait;
    book_wait(thread, thread->top->row, construct_at_or_below(thread->top - 1), own.member->strand.index,
              own.member->strand.report, wait);
}

static void on_release(Thread *thread, const Event *event)
{
    const Frame *block = thread->top + 1;
    if (event->detail)
        note_turn(thread, event->subject, block->row, block->start + block->entry_wait + block->entry_ctrl,
                  event->time);
    for (const HeldLock *held = thread->locks.held; !event->detail && held < thread->locks.held + thread->locks.nr_held;
         held++)
        if ((uintptr_t)held->id == event->subject)
            note_turn(thread, event->subject, held->row, held->since, event->time);
}

static void on_arrival(Thread *thread, int64_t now)
{
    for (size_t i = 0; i < own.nr_loops; i++)
        note_piece(thread, present_interval(), (Piece){0}, own.loops[i]);
    note_arrival(present_interval(), own.member, position(thread, now).at);
}

/* The first to come runs a single. On a crowded machine that is one thread again and again, and on a wide one not. */
static void on_single(Thread *thread, int64_t now)
{
    if (own.has_run_single && !own.chunk.frame)
        begin_chunk(thread, now);
    own.has_run_single = true;
}

static void on_event(Thread *thread, const Event *event, bool repeats)
{
    (void)repeats;
    if (!own.member || !thread->strand)
        return;
    if (event->kind == EVENT_RELEASE)
        on_release(thread, event);
    if (!is_modelled(thread))
        return;
    if (event->kind == EVENT_ACQUIRE && event->detail && thread->top->row->key.kind == ROW_ORDERED)
        wait_for_ordered_turn(thread, event->time);
    else if (event->kind == EVENT_ENTER && event->detail == ENTRY_EXECUTOR && thread->top->row->key.kind == ROW_SINGLE)
        on_single(thread, event->time);
    else if (event->kind == EVENT_LEAVE && own.chunk.frame == thread->top + 1)
        end_chunk(thread, position(thread, event->time).at - own.chunk.frame->foreign);
    else if (event->kind == EVENT_ARRIVE)
        on_arrival(thread, event->time);
}

static bool is_wanted(const ProbeSettings *settings)
{
    return settings->predicts;
}

static void start(Startup startup)
{
    (void)startup;
    if (modelled_intervals_create())
        modelled_clock_start();
}

static void finish(Thread *thread)
{
    const bool has_plain_threads = atomic_load(&thread->process->flags) & PROCESS_HAS_PLAIN_THREADS;
    Figures *figures = has_plain_threads ? figures_for_path(thread, 0, 0, (Subject){.kind = FIGURES_UNMODELLED}) : NULL;
    if (figures)
        figures->values[0] = unmodelled_cpu_time();
}

static void after_fork(void)
{
    own.member = NULL;
    modelled_team = NULL;
}

const Observer prediction_observer = {is_wanted, .start = start, .on_event = on_event, .after_fork = after_fork,
                                      .finish = finish};
