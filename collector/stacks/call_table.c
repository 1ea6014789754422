#include "collector/stacks/call_table.h"

enum { MOST_CALLS = 400000, MOST_OWN_DEPTH = 200 };

StackLink *call_below(CallTable *table, StackLink *parent, CallKind kind, uint64_t value)
{
    StackLink *call = parent->kind == CALL_OTHER ? parent : map_get(&table->children, key_of(parent) + kind, value);
    if (call)
        return call;
    if (*table->nr_all_calls >= MOST_CALLS && kind != CALL_OTHER)
        return call_below(table, parent, CALL_OTHER, 0);
    ++*table->nr_all_calls;
    call = arena_copy(&table->arena, &(StackLink){parent, kind, value, 0}, sizeof *call);
    map_put(&table->children, key_of(parent) + kind, value, call);
    PUSH(table->calls, call);
    return call;
}

static bool has_site(const Site *sites, size_t count, Site site)
{
    while (count > 0 && sites[count - 1] != site)
        count--;
    return count > 0;
}

/* A call that comes again closes a circle. That is left out if it has no new call, so recursion makes no new stacks. */
static size_t depth_after(const Site *kept, size_t depth, Site site)
{
    size_t same = depth;
    while (same > 0 && kept[same - 1] != site)
        same--;
    for (size_t between = same; same && between < depth; between++)
        if (!has_site(kept, same, kept[between]))
            return depth + 1;
    return same ? same : depth + 1;
}

OwnStack add_own_stack(CallTable *table, const UnwoundStack *stack)
{
    Site kept[MOST_OWN_DEPTH]; /* the innermost first */
    size_t depth = 0, next = 0;
    for (; next < stack->count && depth < MOST_OWN_DEPTH; next++) {
        depth = depth_after(kept, depth, stack->sites[next]);
        kept[depth - 1] = stack->sites[next];
    }
    OwnStack own = {&table->root, next < stack->count ? END_CUT : stack->end, stack->has_users_code};
    while (depth > 0)
        own.innermost = call_below(table, own.innermost, CALL_CODE, kept[--depth]);
    return own;
}

static StackLink *append(CallTable *table, StackLink *parent, const StackLink *innermost, const StackLink *excluded)
{
    return innermost == excluded ? parent
                                 : call_below(table, append(table, parent, innermost->parent, excluded),
                                              innermost->kind, innermost->value);
}

static StackLink *append_cut(CallTable *table, StackLink *parent, OwnStack own)
{
    return append(table, call_below(table, parent, CALL_CUT, 0), own.innermost, &table->root);
}

StackLink *place_alone(CallTable *table, OwnStack own)
{
    return own.end == END_OUTERMOST && own.has_users_code ? own.innermost : append_cut(table, &table->root, own);
}

/* After a tail call from a team's code, the master's stack goes straight on to the fork, and a worker's to its start.
 */
StackLink *place_below(CallTable *table, StackLink *construct, const StackLink *fork, OwnStack own)
{
    if (fork->kind == CALL_CODE && own.innermost->kind == CALL_CODE && own.innermost->value == fork->value)
        return construct;
    if (own.end == END_OUTERMOST)
        return own.has_users_code ? own.innermost : construct;
    return own.end == END_CUT ? append_cut(table, construct, own)
                              : append(table, construct, own.innermost, &table->root);
}

void add_call_time(CallTable *table, CallTime time)
{
    CallTime *sum = map_get(&table->times_by_key, key_of(time.call) + time.use, time.path);
    if (sum) {
        sum->time += time.time;
        return;
    }
    PUSH(table->times, arena_copy(&table->arena, &time, sizeof time));
    map_put(&table->times_by_key, key_of(time.call) + time.use, time.path, LAST(table->times));
}

/* Most calls were only a step on the way to their place in a team. */
static uint32_t number_used_calls(CallTable *table)
{
    EACH (call, table->calls)
        (*call)->number = 0;
    EACH (time, table->times)
        for (StackLink *call = (*time)->call; call->parent && !call->number; call = call->parent)
            call->number = 1;
    uint32_t count = 1;
    EACH (call, table->calls)
        (*call)->number = (*call)->number ? count++ : 0;
    return count;
}

void write_call_table(CallTable *table, const Images *images, StacksHeader header, Text *out)
{
    header.nr_modules = (uint32_t)images->all.count;
    header.nr_calls = number_used_calls(table);
    header.nr_times = (uint32_t)table->times.count;
    text_add_bytes(out, (const char *)&header, sizeof header);
    EACH (image, images->all)
        text_add_bytes(out, (const char *)(*image)->record, STACK_MODULE_SIZE);
    text_add_bytes(out, (const char *)&(RecordedCall){0}, sizeof(RecordedCall));
    EACH (call, table->calls)
        if ((*call)->number)
            text_add_bytes(out, (const char *)&(RecordedCall){(*call)->parent->number, (*call)->kind, (*call)->value},
                           sizeof(RecordedCall));
    EACH (time, table->times)
        text_add_bytes(
            out, (const char *)&(RecordedStackTime){(*time)->call->number, (*time)->use, (*time)->path, (*time)->time},
            sizeof(RecordedStackTime));
}

void call_table_free(CallTable *table)
{
    map_free(&table->children);
    map_free(&table->times_by_key);
    RELEASE(table->calls);
    RELEASE(table->times);
    arena_free(&table->arena);
}
