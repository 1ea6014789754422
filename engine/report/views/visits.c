#include "engine/report/views/visits.h"

#include <string.h>

static int64_t nanoseconds(Value seconds)
{
    return llround(fmin(fmax(number_or(seconds, 0), 0), 1e9) * 1e9);
}

static int64_t length_of(Slice slice)
{
    return is_defined(slice.thread) ? slice.end - slice.start : -1;
}

Slice slice_of(const Store *store, Value object)
{
    return (Slice){get(store, object, ATTR_thread), nanoseconds(get(store, object, ATTR_start)),
                   nanoseconds(get(store, object, ATTR_end))};
}

TimeGroup visit_group(const Store *store, Value visit)
{
    static const struct {
        const char *word;
        TimeGroup group;
    } groups[] = {{"barrier", TIME_WAITING}, {"critical", TIME_WAITING}, {"lock", TIME_WAITING},
                  {"ordered", TIME_WAITING}, {"atomic", TIME_WAITING},   {"taskwait", TIME_WAITING},
                  {"wait", TIME_WAITING},    {"join", TIME_WAITING},     {"creation", TIME_RUNTIME},
                  {"mpi", TIME_MPI}};
    if (!is_defined(get(store, visit, ATTR_parent)))
        return get(store, get(store, visit, ATTR_thread), ATTR_thread).integer ? TIME_IDLE : TIME_WORK;
    const char *word =
        string_or(get(store, visit, ATTR_part), string_or(get(store, get(store, visit, ATTR_region), ATTR_kind), ""));
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strcmp(word, groups[i].word) == 0)
            return groups[i].group;
    return TIME_WORK;
}

void add_visit_name(Text *text, const Store *store, Value visit)
{
    const Value region = get(store, visit, ATTR_region);
    const char *part = string_or(get(store, visit, ATTR_part), NULL);
    if (part && strcmp(part, string_or(get(store, region, ATTR_kind), "")) != 0)
        text_format(text, "%s of ", part);
    text_add(text, string_or(get(store, region, ATTR_name), ""));
}

static Slice longest_visit(const Store *store, Value trace, Value region)
{
    const Value visits = get(store, trace, ATTR_visits);
    const Attribute *of_region = store_attribute(store, store_model_class(store, CLASS_Visit), ATTR_region);
    Slice longest = {0};
    for (size_t i = 0; i < set_count(visits); i++) {
        const Value visit = set_item(visits, i);
        if (store_get(store, visit, of_region).bits != region.bits || !is_defined(get(store, visit, ATTR_parent)))
            continue;
        const Slice slice = slice_of(store, visit);
        longest = length_of(slice) > length_of(longest) ? slice : longest;
    }
    return longest;
}

/* Gives -1 for a region without instances. */
static int64_t start_of_longest_instance(const Store *store, Value summary)
{
    const Value instances = get(store, summary, ATTR_instance_sums);
    Value longest = UNDEFINED;
    for (size_t i = 0; i < set_count(instances); i++)
        if (number_or(get(store, set_item(instances, i), ATTR_work), 0) > number_or(get(store, longest, ATTR_work), -1))
            longest = set_item(instances, i);
    return is_defined(longest) ? nanoseconds(get(store, longest, ATTR_start)) : -1;
}

static bool is_better_gap(Slice gap, Slice best, int64_t start)
{
    return !is_defined(best.thread) ||
           (start < 0 ? length_of(gap) > length_of(best) : llabs(gap.start - start) < llabs(best.start - start));
}

/* Serial code is what lies between a first thread's visits. Finds the gap that starts then, or for -1 the longest. */
static Slice serial_gap(const Store *store, Value trace, int64_t start)
{
    const Value threads = get(store, trace, ATTR_threads);
    Slice best = {0};
    for (size_t i = 0; i < set_count(threads); i++) {
        const Value visits = get(store, set_item(threads, i), ATTR_visits);
        if (!set_count(visits) || get(store, set_item(threads, i), ATTR_thread).integer != 0)
            continue;
        const Slice life = slice_of(store, set_item(visits, 0));
        Slice gap = life;
        for (size_t j = 1; j <= set_count(visits); j++) {
            const Slice next =
                j < set_count(visits) ? slice_of(store, set_item(visits, j)) : (Slice){life.thread, life.end, life.end};
            gap.end = next.start;
            best = length_of(gap) > 0 && is_better_gap(gap, best, start) ? gap : best;
            gap.start = next.end > gap.start ? next.end : gap.start;
        }
    }
    return best;
}

WorstInstance worst_instance(const Store *store, const Finding *finding)
{
    const Value trace = get(store, finding->experiment, ATTR_trace), region = finding->location;
    const bool is_of_whole_run =
        !is_defined(region) || values_equal(region, get(store, finding->experiment, ATTR_program));
    if (is_defined(finding->worst))
        return (WorstInstance){slice_of(store, finding->worst),
                               get(store, get(store, finding->worst, ATTR_awaited), ATTR_thread)};
    if (finding->refinements.count && (is_of_whole_run || is_defined(finding->refinements.items[0]->worst)))
        return worst_instance(store, finding->refinements.items[0]);
    if (is_of_whole_run || !is_defined(trace))
        return (WorstInstance){0};
    if (strcmp(string_or(get(store, region, ATTR_kind), ""), "serial") != 0)
        return (WorstInstance){.slice = longest_visit(store, trace, region)};
    const Value summary = store_summary(store, region, finding->experiment);
    return (WorstInstance){.slice = serial_gap(store, trace, start_of_longest_instance(store, summary))};
}
