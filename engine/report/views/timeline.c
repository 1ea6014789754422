#include "engine/report/views/timeline.h"

#include "engine/report/views/visits.h"

enum { MOST_ROWS = 8, NR_COLUMNS = 360 };

/* What a thread did in the middle of one column. */
typedef struct {
    Value visit;
    TimeGroup group;
} Dot;

static size_t column_at(Slice window, int64_t time)
{
    const double column = NR_COLUMNS * (double)(time - window.start) / (double)(window.end - window.start);
    return (size_t)lround(fmin(fmax(column, 0), NR_COLUMNS));
}

/* A visit comes after those around it, and so paints over them. */
static void paint(const Store *store, Value thread, Slice window, Dot dots[NR_COLUMNS])
{
    const Value visits = get(store, thread, ATTR_visits);
    const Attribute *of_end = store_attribute(store, store_model_class(store, CLASS_Visit), ATTR_end);
    for (size_t i = 0; i < set_count(visits); i++) {
        const Value visit = set_item(visits, i);
        if (1e9 * number_or(store_get(store, visit, of_end), 0) < (double)window.start)
            continue;
        const Slice slice = slice_of(store, visit);
        if (slice.start >= window.end)
            break;
        const size_t first = column_at(window, slice.start), end = column_at(window, slice.end);
        const TimeGroup group = first < end ? visit_group(store, visit) : TIME_WORK;
        const int64_t wait = group == TIME_MPI ? llround(1e9 * number_or(get(store, visit, ATTR_wait), 0)) : 0;
        for (size_t column = first; column < end; column++)
            dots[column] = (Dot){visit, column < column_at(window, slice.start + wait) ? TIME_WAITING : group};
    }
}

/* A run is its first column, its width, its group and its name. */
static json_t *json_of_row(const Store *store, Value thread, Slice window, const WorstInstance *worst)
{
    Dot dots[NR_COLUMNS] = {0};
    json_t *runs = json_array();
    paint(store, thread, window, dots);
    for (int first = 0, end = 0; first < NR_COLUMNS; first = end) {
        while (end < NR_COLUMNS && dots[end].visit.kind == dots[first].visit.kind &&
               dots[end].visit.bits == dots[first].visit.bits && dots[end].group == dots[first].group)
            end++;
        if (!is_defined(dots[first].visit))
            continue;
        Text name = {0};
        add_visit_name(&name, store, dots[first].visit);
        json_array_append_new(runs,
                              json_pack("[i i i o]", first, end - first, dots[first].group, json_take_text(&name)));
    }
    return json_pack("{so sb sb so}", "name", json_text(string_or(get(store, thread, ATTR_name), "")), "is_worst",
                     values_equal(thread, worst->slice.thread), "is_awaited",
                     is_defined(worst->awaited) && values_equal(thread, worst->awaited), "runs", runs);
}

json_t *json_of_timeline(const Store *store, const Finding *finding)
{
    const WorstInstance worst = worst_instance(store, finding);
    if (!is_defined(worst.slice.thread))
        return json_null();
    const Value threads = get(store, get(store, finding->experiment, ATTR_trace), ATTR_threads);
    const int64_t margin = (worst.slice.end - worst.slice.start) / 2 + 1;
    const Slice window = {.start = worst.slice.start > margin ? worst.slice.start - margin : 0,
                          .end = worst.slice.end + margin};
    json_t *rows = json_array();
    for (size_t i = 0, nr_others = 0; i < set_count(threads); i++) {
        const Value thread = set_item(threads, i);
        if (values_equal(thread, worst.slice.thread) ||
            (is_defined(worst.awaited) && values_equal(thread, worst.awaited)) || nr_others++ < MOST_ROWS - 2)
            json_array_append_new(rows, json_of_row(store, thread, window, &worst));
    }
    return json_pack("{sI sI sI si s[ii] sI so}", "start", (json_int_t)window.start, "end", (json_int_t)window.end,
                     "length", (json_int_t)(worst.slice.end - worst.slice.start), "columns", NR_COLUMNS, "worst",
                     (int)column_at(window, worst.slice.start), (int)column_at(window, worst.slice.end), "threads",
                     (json_int_t)set_count(threads), "rows", rows);
}
