#include "engine/attribution/callers.h"

#include <string.h>

#include "engine/profile/call_nodes.h"

enum { MOST_CALLERS_NAMED = 5, LEAST_PERCENT = 5 };

static Caller caller_at(const Store *store, Value call, double seconds)
{
    return (Caller){string_or(get(store, get(store, call, ATTR_parent), ATTR_own_function), NULL), call,
                    .seconds = seconds};
}

static uint64_t key_of_site(const Store *store, const Caller *caller)
{
    return hash_word(hash_word(key_of(caller->function), get(store, caller->call, ATTR_file).bits),
                     get(store, caller->call, ATTR_line).bits);
}

static int by_seconds(const void *a, const void *b)
{
    const Caller *first = a, *second = b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                             : ORDER(first->call.bits, second->call.bits);
}

/* Adds the calls up by their site, and keeps those that matter among so many seconds. */
static CallerList by_site(Arena *arena, const Store *store, CallerList calls, double whole)
{
    CallerList sites = {0};
    Map indices = {0};
    EACH (call, calls) {
        size_t *number =
            call->function ? map_obtain(&indices, key_of_site(store, call), 0, arena, sizeof *number) : NULL;
        if (number && *number && sites.items) {
            sites.items[*number - 1].seconds += call->seconds;
        } else if (number) {
            PUSH_IN(arena, sites, *call);
            *number = sites.count;
        }
    }
    map_free(&indices);
    SORT(sites, by_seconds);
    size_t count = 0;
    while (count < sites.count && count < MOST_CALLERS_NAMED &&
           100 * sites.items[count].seconds >= LEAST_PERCENT * whole)
        count++;
    sites.count = count;
    return sites;
}

/* A helper that only one line calls says little, so this goes on outwards until the stacks differ. */
static CallerList first_parting(Arena *arena, const Store *store, CallerList calls, Caller common)
{
    for (;;) {
        const uint64_t site = key_of_site(store, &common);
        size_t count = 0;
        EACH (call, calls)
            if (call->function && key_of_site(store, call) == site)
                calls.items[count++] =
                    caller_at(store, users_call(store, get(store, call->call, ATTR_parent)), call->seconds);
        calls.count = count;
        const CallerList outer = by_site(arena, store, calls, common.seconds);
        if (outer.count != 1)
            return outer;
        common = outer.items[0];
    }
}

/* A task's stack does not pass through the function that has made it, but its construct is in that function. */
static bool is_in_function(const Store *store, Value node, const char *function)
{
    const Value region = get(store, node, ATTR_region);
    return string_or(is_defined(region) ? get(store, region, ATTR_function) : get(store, node, ATTR_name), NULL) ==
           function;
}

bool is_under_function(const Store *store, Value node, const char *function)
{
    while (is_defined(node) && !is_in_function(store, node, function))
        node = get(store, node, ATTR_parent);
    return is_defined(node);
}

CallerList callers_among(Arena *arena, const Store *store, Value stacks, double seconds, const char *function)
{
    CallerList calls = {0};
    double total = 0;
    for (size_t i = 0; i < set_count(stacks) && seconds > 0; i++) {
        const Value node = get(store, set_item(stacks, i), ATTR_node);
        const double time = number_or(get(store, set_item(stacks, i), ATTR_seconds), 0);
        if (time > 0 && (!function || is_under_function(store, node, function))) {
            PUSH(calls, caller_at(store, users_call(store, node), time));
            total += time;
        }
    }
    EACH (call, calls)
        call->seconds *= seconds / total;
    const CallerList callers = by_site(arena, store, calls, seconds);
    if (callers.count)
        callers.items[0].through = first_parting(arena, store, calls, callers.items[0]);
    RELEASE(calls);
    return callers;
}

Value work_stacks_near(const Store *store, Value summary, Value experiment)
{
    const Value paths = get(store, summary, ATTR_path_sums);
    Value stacks = get(store, summary, ATTR_work_stacks),
          path = set_count(paths) ? get(store, set_item(paths, 0), ATTR_path) : UNDEFINED;
    while (!set_count(stacks) && is_defined(path = get(store, path, ATTR_parent)) &&
           is_defined(get(store, path, ATTR_parent)))
        if (starts_with(get(store, get(store, path, ATTR_region), ATTR_kind).string, "parallel"))
            stacks = get(store, store_summary(store, get(store, path, ATTR_region), experiment), ATTR_work_stacks);
    return stacks;
}

Caller caller_of_library(const Store *store, const char *function, double seconds, Value region, Value experiment)
{
    const Value stacks =
        is_defined(region) ? work_stacks_near(store, store_summary(store, region, experiment), experiment) : UNDEFINED;
    CallerList calls = {0};
    double total = 0;
    for (size_t i = 0; i < set_count(stacks); i++) {
        const Value node = get(store, set_item(stacks, i), ATTR_node);
        if (get(store, node, ATTR_name).string != function || !is_true(get(store, node, ATTR_is_library)))
            continue;
        PUSH(calls,
             caller_at(store, users_call(store, node), number_or(get(store, set_item(stacks, i), ATTR_seconds), 0)));
        total += LAST(calls).seconds;
    }
    Arena arena = {0};
    const CallerList sites = by_site(&arena, store, calls, total);
    Caller caller = sites.count && sites.items[0].seconds > total / 2 ? sites.items[0] : (Caller){0};
    caller.seconds *= caller.function ? seconds / total : 0;
    arena_free(&arena);
    RELEASE(calls);
    return caller;
}
