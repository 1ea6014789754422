#include "engine/report/views/loops.h"

typedef struct {
    Value loop;
    double seconds;
} TimedLoop;

static int by_seconds(const void *a, const void *b)
{
    const TimedLoop *first = a, *second = b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                             : ORDER(first->loop.bits, second->loop.bits);
}

ValueList hot_loops_by_time(const Store *store, Value experiment)
{
    const Value profile = get(store, experiment, ATTR_profile);
    VECTOR(TimedLoop) all = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value loops = get(store, set_item(profile, i), ATTR_hot_loops);
        for (size_t j = 0; j < set_count(loops); j++)
            PUSH(all, (TimedLoop){set_item(loops, j), number_or(get(store, set_item(loops, j), ATTR_seconds), 0)});
    }
    SORT(all, by_seconds);
    ValueList loops = {0};
    EACH (entry, all)
        PUSH(loops, entry->loop);
    RELEASE(all);
    return loops;
}

void add_loop_name(Text *text, const Store *store, Value loop)
{
    text_add_printable(text, string_or(get(store, loop, ATTR_function), "?"));
    if (!is_defined(get(store, loop, ATTR_file)))
        return;
    text_add(text, " (");
    text_add_printable(text, get(store, loop, ATTR_file).string);
    text_format(text, ":%.0f)", number_or(get(store, loop, ATTR_line), 0));
}
