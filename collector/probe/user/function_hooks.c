/* What -finstrument-functions calls. A tiny and frequent function is throttled: its time is its caller's. */
#include "collector/probe/core/attach.h"
#include "collector/probe/core/index.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/sites.h"

enum { CALLS_BEFORE_THROTTLING = 10000, LONGEST_THROTTLED_CALL = 5 * MICROSECOND };

/* One thread's own. */
typedef struct {
    Site site;
    int64_t nr_calls, time;
    uint64_t nr_skipped; /* the calls under way that have no scope */
    bool is_throttled;
} InstrumentedFunction;

static InstrumentedFunction *function_at(Thread *thread, const void *address)
{
    const uint64_t hash = mix(mix((uintptr_t)address, ROW_FUNCTION), 0);
    InstrumentedFunction *function = index_find(thread, hash);
    if (!function && (function = index_add(thread, hash, sizeof *function)))
        function->site = site_of_entry(thread, address);
    return function;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED void __cyg_profile_func_enter(void *address, void *caller)
{
    HOLD(thread, thread_attach());
    InstrumentedFunction *function = thread ? function_at(thread, address) : NULL;
    const StackCall call = {CALLERS_STACK, caller, CALLER};
    if (function && !function->is_throttled)
        scopes_unwind(thread, call);
    if (function && (function->is_throttled || function->nr_skipped || thread->nr_scopes == MOST_SCOPES))
        function->nr_skipped++;
    else if (function)
        scope_enter(thread, ROW_FUNCTION, function->site, call);
}

static void note_call(InstrumentedFunction *function, const Scope *scope)
{
    function->time += scope->times.of[scope->is_recursive ? METRIC_exclusive : METRIC_duration];
    if (++function->nr_calls >= CALLS_BEFORE_THROTTLING &&
        function->time < function->nr_calls * LONGEST_THROTTLED_CALL) {
        function->is_throttled = true;
        scope->row->is_throttled = true;
    }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED void __cyg_profile_func_exit(void *address, void *caller)
{
    (void)caller;
    HOLD(thread, this_thread);
    if (!thread)
        return;
    InstrumentedFunction *function = function_at(thread, address);
    Scope scope;
    if (function && !function->nr_skipped && scope_leave(thread, ROW_FUNCTION, function->site, &scope) && scope.row)
        note_call(function, &scope);
    else if (function && function->nr_skipped)
        function->nr_skipped--;
}
