/*
 * The user's regions and instrumented functions. In serial code a scope takes that time into its own buckets. In a team
 * it has only inclusive and exclusive times, so that what the constructs report does not depend on instrumentation.
 */
#include "collector/probe/core/scopes.h"

#include "collector/probe/core/frames.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/serial.h"

/* Serial time can belong to only one thread's scopes. */
static Thread *_Atomic serial_owner;

void scopes_after_fork(void)
{
    serial_owner = NULL;
}

static bool may_record(Thread *thread, RowKind kind)
{
    if (thread->nr_unrecorded || (is_paused && kind == ROW_FUNCTION))
        return false;
    if (thread->strand)
        return thread->top->kind != FRAME_BARRIER;
    Thread *owner = atomic_load_explicit(&serial_owner, memory_order_relaxed);
    const bool is_owner = owner == thread || (!owner && atomic_compare_exchange_strong(&serial_owner, &owner, thread));
    if (!is_owner)
        process_flag(thread->process, PROCESS_LOST_SCOPES);
    return is_owner;
}

/* Recursion makes no new call paths. */
static Row *row_of_earlier_call(const Thread *thread, const Scope *scope)
{
    for (const Scope *inner = scope; inner > thread->scopes && !inner->begins_task && inner[-1].level == scope->level;
         inner--)
        if (inner[-1].id == scope->id && inner[-1].kind == scope->kind && inner[-1].row)
            return inner[-1].row;
    return NULL;
}

static Row *row_of(Thread *thread, const Scope *scope)
{
    const Strand *strand = thread->strand;
    const uint64_t parent = strand ? thread->top->path : 0, outer = present_scope(thread);
    return row_find(thread,
                    &(RowKey){path_below(parent + outer, scope->id, scope->kind), parent, scope->id, 0,
                              strand ? strand->team_size : 1, strand ? strand->width : 1, strand ? strand->index : 0,
                              (uint16_t)scope->kind, strand ? ROLE_IN_TEAM : ROLE_IN_SERIAL_CODE, outer});
}

/* Another thread's team may be running, and then this is no serial time. */
static int64_t flush_time(Thread *thread)
{
    const int64_t now = clock_now();
    if (thread->strand) {
        thread_add_probe(thread, clock_cost + bookkeeping_cost);
        return now;
    }
    return atomic_load_explicit(&thread->process->nr_open_teams, memory_order_relaxed) ? now
                                                                                       : serial_flush(thread, now);
}

void scope_enter(Thread *thread, RowKind kind, Site id, StackCall call)
{
    if (thread->nr_scopes == MOST_SCOPES)
        return;
    Scope *scope = &thread->scopes[thread->nr_scopes];
    const Scope *outer = thread->nr_scopes ? scope - 1 : NULL;
    scope->id = id;
    scope->kind = kind;
    scope->call = call;
    scope->row = NULL;
    scope->active = active_scope(thread);
    scope->frame = thread->top;
    scope->level = thread->depth;
    scope->nested = scope->foreign = 0;
    scope->begins_task = false;
    if (may_record(thread, kind)) {
        const Frame *task = thread->strand ? frame_find(thread, FRAME_TASK) : NULL;
        scope->begins_task = task && (!outer || outer->level != scope->level || outer->frame < task);
        scope->row = row_of_earlier_call(thread, scope);
        scope->is_recursive = scope->row != NULL;
        scope->row = scope->row ? scope->row : row_of(thread, scope);
        scope->start = flush_time(thread);
        scope->active = scope->row ? scope : scope->active;
        if (scope->row)
            observe_event(thread, EVENT_ENTER, scope->start, scope->row->key.path, ENTRY_PLAIN, 0);
    }
    scope->times = (Times){0};
    thread->nr_scopes++;
}

typedef enum {
    SCOPE_ENDS,
    SCOPE_MOVES,    /* it begins again at once, on another path, and counts as an execution there */
    SCOPE_WAS_LEFT, /* some time ago, so the time since the last event is not its own */
} Ending;

static void leave_innermost(Thread *thread, Ending ending)
{
    Scope *scope = &thread->scopes[thread->nr_scopes - 1];
    Row *row = scope->row;
    const int64_t elapsed = !row ? 0 : ending == SCOPE_WAS_LEFT ? scope->nested : flush_time(thread) - scope->start;
    if (row)
        observe_event(thread, EVENT_LEAVE, scope->start + elapsed, row->key.path, 0, 0);
    thread->nr_scopes--;
    Scope *outer = active_scope(thread);
    if (!outer && !thread->depth && serial_owner == thread)
        serial_owner = NULL;
    if (!row || (is_paused && elapsed <= 0))
        return;
    const int64_t cost = scope->level ? clock_cost + bookkeeping_cost : 0;
    const int64_t duration = most(0, elapsed - scope->foreign), exclusive = most(0, elapsed - scope->nested - cost);
    scope->times.of[METRIC_duration] += duration;
    scope->times.of[METRIC_exclusive] += exclusive;
    row->times[0].of[METRIC_duration] += scope->is_recursive ? 0 : duration;
    row->times[0].of[METRIC_exclusive] += exclusive;
    row->nr_executions += ending != SCOPE_MOVES;
    if (scope->kind == ROW_USER && ending != SCOPE_MOVES)
        row_keep_instance(thread, row, &(Instance){scope->start, .times = scope->times});
    if (outer && outer->level == scope->level) {
        outer->nested += elapsed + cost;
        outer->foreign += scope->begins_task ? elapsed : scope->foreign;
    }
}

static void leave_down_to(Thread *thread, size_t count)
{
    while (thread->nr_scopes > count) {
        if (thread->scopes[thread->nr_scopes - 1].kind == ROW_USER)
            thread->process->unended_region = thread->scopes[thread->nr_scopes - 1].id;
        leave_innermost(thread, SCOPE_ENDS);
    }
}

/* A wrapper or a constructor begins a region and returns, and another ends it from within. */
static void leave_at(Thread *thread, size_t index, Scope *ended)
{
    Scope *scopes = thread->scopes;
    const size_t count = thread->nr_scopes;
    const RowKind kind = scopes[index].kind;
    while (thread->nr_scopes > index + 1) {
        const Scope *inner = &scopes[thread->nr_scopes - 1];
        if (inner->kind == kind && kind == ROW_USER)
            thread->process->unended_region = inner->id;
        else if (inner->kind == kind)
            process_flag(thread->process, PROCESS_MISSED_EXITS);
        leave_innermost(thread, inner->kind != kind ? SCOPE_MOVES : kind == ROW_USER ? SCOPE_ENDS : SCOPE_WAS_LEFT);
    }
    leave_innermost(thread, SCOPE_ENDS);
    *ended = scopes[index];
    for (const Scope *moving = scopes + index + 1; moving < scopes + count; moving++) {
        if (moving->kind == kind)
            continue;
        scope_enter(thread, moving->kind, moving->id, moving->call);
        scopes[thread->nr_scopes - 1].times = moving->times;
    }
}

bool scope_leave(Thread *thread, RowKind kind, Site id, Scope *ended)
{
    for (size_t i = thread->nr_scopes; i-- > 0 && thread->scopes[i].level == thread->depth;) {
        if (thread->scopes[i].id == id && thread->scopes[i].kind == kind) {
            leave_at(thread, i, ended);
            return true;
        }
    }
    return false;
}

/* A function that is still running has its stack above that of each call within it, return address included. */
static bool was_left(StackCall function, StackCall now)
{
    enum { MOST_SEARCHED_WORDS = 256, LARGEST_STACK_WORDS = 1 << 20 };
    const ptrdiff_t above = ((intptr_t)function.stack - (intptr_t)now.stack) / (ptrdiff_t)sizeof *now.stack;
    if (above < 0)
        return above > -LARGEST_STACK_WORDS;
    if (above == 0 && now.entry == function.entry)
        return true;
    /* An inlined function has the return address of the one around it. */
    if (CALLS_PUSH_RETURN_ADDRESS && now.caller && now.caller != function.caller && above < MOST_SEARCHED_WORDS) {
        ptrdiff_t at = 0;
        while (at < above && now.stack[at] != now.caller)
            at++;
        return at == above;
    }
    return false;
}

void scopes_unwind(Thread *thread, StackCall call)
{
    while (thread->nr_scopes) {
        const Scope *scope = &thread->scopes[thread->nr_scopes - 1];
        if (scope->kind != ROW_FUNCTION || scope->level != thread->depth || !was_left(scope->call, call))
            return;
        process_flag(thread->process, PROCESS_MISSED_EXITS);
        leave_innermost(thread, SCOPE_WAS_LEFT);
    }
}

void scopes_leave(Thread *thread, uint32_t level)
{
    size_t count = thread->nr_scopes;
    while (count > 0 && thread->scopes[count - 1].level >= level)
        count--;
    leave_down_to(thread, count);
}

uint64_t present_user_region(const Thread *thread)
{
    for (size_t i = thread->nr_scopes; i-- > 0;)
        if (thread->scopes[i].kind == ROW_USER && thread->scopes[i].row)
            return thread->scopes[i].row->key.path;
    return thread->strand ? thread->strand->group->user_region : 0;
}
