/* Makes one list of findings from those of several repeats. */
#include <math.h>

#include "engine/eval/ranking.h"

static int by_falling_severity(const void *a, const void *b)
{
    const Finding *first = *(Finding *const *)a, *second = *(Finding *const *)b;
    const int order = ORDER(second->severity, first->severity);
    return order ? order : ORDER(first->experiment.bits, second->experiment.bits);
}

static int by_falling_gain(const void *a, const void *b)
{
    const int order = ORDER((*(Finding *const *)b)->gain, (*(Finding *const *)a)->gain);
    return order ? order : by_falling_severity(a, b);
}

/* The result is one repeat's own finding, so that its gain and its message agree. The severity is a median of its own,
 * because a disturbed repeat can have an ordinary gain and a far lower share. */
FindingList merge_repeats(Arena *arena, const FindingList *repeats, size_t nr_repeats)
{
    Map groups = {0};
    VECTOR(FindingList *) ordered = {0};
    for (size_t i = 0; i < nr_repeats; i++) {
        EACH (finding, repeats[i]) {
            FindingList *group = map_get(&groups, (*finding)->key, 0);
            if (!group) {
                group = ARENA_NEW(arena, FindingList);
                map_put(&groups, (*finding)->key, 0, group);
                PUSH(ordered, group);
            }
            PUSH_IN(arena, *group, *finding);
        }
    }
    FindingList merged = {0};
    EACH (entry, ordered) {
        FindingList group = **entry;
        SORT(group, by_falling_severity);
        /* Of two middle values the higher is taken, and a note is worth knowing even if one repeat has it. */
        const size_t median = group.items[0]->property->is_note ? 0 : (nr_repeats - 1) / 2;
        if (median >= group.count)
            continue;
        const double severity = group.items[median]->severity;
        SORT(group, by_falling_gain);
        Finding *typical = group.items[median];
        typical->severity = severity;
        typical->least_gain = group.count < nr_repeats ? 0 : typical->gain;
        typical->most_gain = typical->gain;
        EACH (repeat, group) {
            typical->least_gain = fmin(typical->least_gain, (*repeat)->gain);
            typical->most_gain = fmax(typical->most_gain, (*repeat)->gain);
        }
        PUSH_IN(arena, merged, typical);
    }
    RELEASE(ordered);
    map_free(&groups);
    return merged;
}
