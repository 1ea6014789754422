/* One page that needs no network: the files of html/, and the JSON report with the detail that the page draws. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "engine/report/forecast_table.h"
#include "engine/report/formats/json.h"
#include "engine/report/formats/page.h"
#include "engine/report/views/call_trees.h"
#include "engine/report/views/loops.h"
#include "engine/report/views/region_tree.h"
#include "engine/report/views/scaling.h"
#include "engine/report/views/thread_times.h"
#include "engine/report/views/timeline.h"
#include "engine/report/views/traffic_matrix.h"

enum {
    MOST_HOT_FUNCTIONS = 30,
    MOST_HOT_LOOPS = 30,
    MOST_DETAILED_FINDINGS = 50,
    MOST_CURVES = 6,
    LARGEST_MATRIX = 64,
    LINES_BEFORE = 1,
    LINES_AFTER = 3,
    LONGEST_LINE = 200
};

/* Whole nanoseconds, which are short to write. */
static json_t *json_of_time(double seconds)
{
    return fabs(seconds) < 1e9 ? json_integer(llround(seconds * 1e9)) : json_null();
}

static json_t *json_of_groups(const double seconds[NR_TIME_GROUPS])
{
    json_t *array = json_array();
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        json_array_append_new(array, json_of_time(seconds[group]));
    return array;
}

static json_t *json_of_sums(const Store *store, Value sums)
{
    double seconds[NR_TIME_GROUPS];
    group_times(store, sums, seconds);
    return json_of_groups(seconds);
}

static json_t *json_of_threads(const Store *store, Value region, Value experiment)
{
    json_t *array = json_array();
    ThreadTimesList threads = thread_times(store, region, experiment);
    EACH (times, threads) {
        Text name = {0};
        text_add_thread(&name, times, threads);
        json_array_append_new(
            array, json_pack("{so so}", "name", json_take_text(&name), "times", json_of_groups(times->seconds)));
    }
    RELEASE(threads);
    return array;
}

static json_t *json_of_instances(const Store *store, Value summary)
{
    json_t *array = json_array();
    const Value instances = get(store, summary, ATTR_instance_sums);
    for (size_t i = 0; i < set_count(instances); i++) {
        const Value instance = set_item(instances, i);
        json_array_append_new(array, json_pack("{so so so}", "start",
                                               json_of_time(number_or(get(store, instance, ATTR_start), NAN)), "weight",
                                               json_figure(number_or(get(store, instance, ATTR_weight), 1)), "times",
                                               json_of_sums(store, instance)));
    }
    return array;
}

static json_t *json_of_source(Span line)
{
    json_t *array = json_array();
    const size_t number = line.source ? span_line(line) : 0;
    for (size_t at = number > LINES_BEFORE ? number - LINES_BEFORE : 1;
         line.source && at <= number + LINES_AFTER && at <= line.source->line_starts.count; at++) {
        const Span span = source_line(line.source, at);
        Text text = {0};
        for (uint32_t i = span.start; i < span.end && i < span.start + LONGEST_LINE; i++)
            text_add_bytes(&text, line.source->text[i] == '\t' ? "    " : &line.source->text[i],
                           line.source->text[i] == '\t' ? 4 : 1);
        json_array_append_new(array, json_pack("{sI so sb}", "number", (json_int_t)at, "text", json_take_text(&text),
                                               "marked", at == number));
    }
    return array;
}

static void add_detail(json_t *object, const Report *report, const Finding *finding)
{
    const Store *store = report->ranking->store;
    const Finding *part = located_part(store, finding);
    const Value region = is_defined(finding->location) ? finding->location : part->location;
    json_object_update_new(object,
                           json_pack("{so ss so so so so so}", "timeline", json_of_timeline(store, finding),
                                     "advice_lead", advice_lead(finding), "advice", json_text(adviser(finding)->advice),
                                     "caution", json_text(adviser(finding)->caution), "source",
                                     json_of_source(place_source_line(report->places, pointed_at(part))), "threads",
                                     json_of_threads(store, region, finding->experiment), "instances",
                                     json_of_instances(store, store_summary(store, region, finding->experiment))));
}

static void add_regions(json_t *rows, const Store *store, const RegionNode *node, int depth)
{
    Text name = {0};
    add_region_label(&name, store, node->region);
    json_array_append_new(rows, json_pack("[i o o o o]", depth, json_take_text(&name),
                                          json_figure(number_or(node->executions, NAN)),
                                          json_of_time(number_or(get(store, node->sums, ATTR_duration), NAN)),
                                          json_of_sums(store, node->sums)));
    EACH (child, node->children)
        add_regions(rows, store, *child, depth + 1);
}

static json_t *json_of_scaling(Arena *arena, const Store *store, Value experiment)
{
    json_t *array = json_array();
    const ScalingCurves curves = scaling_curves(arena, store, experiment, MOST_CURVES);
    EACH (curve, curves) {
        json_t *points = json_array();
        EACH (point, curve->points)
            json_array_append_new(points, json_pack("{so so so}", "threads", json_figure(point->threads), "speed_up",
                                                    json_figure(point->speed_up), "efficiency",
                                                    json_figure(point->efficiency)));
        json_array_append_new(
            array,
            json_pack("{so so}", "name", json_text(get(store, curve->region, ATTR_name).string), "points", points));
    }
    return array;
}

/* Each with its depth, name, work, kind and work in the baseline, after its caller. */
static void add_calls(json_t *rows, const NamedCall *caller, const NamedCall *old_caller, int depth)
{
    EACH (entry, caller->children) {
        const NamedCall *call = *entry, *old = old_caller ? twin_of(call, caller, old_caller) : NULL;
        if (call->inclusive <= 0)
            continue;
        json_array_append_new(rows,
                              json_pack("[i o o s o]", depth, json_text(call->name), json_of_time(call->inclusive),
                                        call->is_construct ? "construct"
                                        : call->is_library ? "library"
                                                           : "own",
                                        json_of_time(old ? old->inclusive : 0)));
        add_calls(rows, call, old, depth + 1);
    }
}

static void add_stacks(json_t *data, Arena *arena, const Store *store, Value experiment, const Ranking *baseline)
{
    json_t *calls = json_array(), *functions = json_array();
    const NamedCall *old = baseline ? top_down_tree(arena, baseline->store, baseline->selection->typical) : NULL;
    add_calls(calls, top_down_tree(arena, store, experiment), old, 0);
    json_object_set_new(data, "has_old_calls", json_boolean(old && old->children.count));
    const NamedCall *all = bottom_up_tree(arena, store, experiment);
    for (size_t i = 0; i < all->children.count && i < MOST_HOT_FUNCTIONS && all->children.items[i]->exclusive > 0;
         i++) {
        const NamedCall *function = all->children.items[i];
        json_array_append_new(functions,
                              json_pack("[o o o o]", json_text(function->name), json_of_time(function->exclusive),
                                        json_of_time(function->inclusive),
                                        json_text(function->children.count ? function->children.items[0]->name : "")));
    }
    json_object_update_new(data, json_pack("{so so}", "calls", calls, "functions", functions));
}

static void add_plain_threads(json_t *data, const Store *store, Value experiment)
{
    static const AttributeId times[] = {ATTR_start, ATTR_end, ATTR_cpu_time, ATTR_waiting};
    const Value profile = get(store, experiment, ATTR_profile), levels = get(store, experiment, ATTR_concurrency);
    json_t *roles = json_array(), *concurrency = json_array();
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i), role = get(store, summary, ATTR_role);
        json_t *row =
            is_defined(role)
                ? json_pack("[o o]", json_text(get(store, get(store, summary, ATTR_region), ATTR_name).string),
                            json_figure(number_or(get(store, summary, ATTR_nr_executions), 0)))
                : NULL;
        for (size_t j = 0; row && j < COUNT_OF(times); j++)
            json_array_append_new(row, json_of_time(number_or(get(store, role, times[j]), NAN)));
        if (row)
            json_array_append_new(roles, row);
    }
    for (size_t i = 0; i < set_count(levels); i++)
        json_array_append_new(
            concurrency, json_pack("[o o]", json_figure(number_or(get(store, set_item(levels, i), ATTR_nr_running), 0)),
                                   json_of_time(number_or(get(store, set_item(levels, i), ATTR_seconds), 0))));
    json_object_update_new(data, json_pack("{so so}", "roles", roles, "concurrency", concurrency));
}

/* Each with its name, time, vectors' width, footprint and shares. */
static json_t *json_of_loops(const Store *store, Value experiment)
{
    json_t *rows = json_array(), *kinds = json_array();
    ValueList loops = hot_loops_by_time(store, experiment);
    for (size_t i = 0; i < loops.count && i < MOST_HOT_LOOPS; i++) {
        const Value loop = loops.items[i];
        Text name = {0}, footprint = {0};
        add_loop_name(&name, store, loop);
        if (is_defined(get(store, loop, ATTR_footprint)))
            text_add_byte_count(&footprint, number_or(get(store, loop, ATTR_footprint), 0));
        json_t *row =
            json_pack("[o o o o]", json_take_text(&name), json_of_time(number_or(get(store, loop, ATTR_seconds), NAN)),
                      json_figure(number_or(get(store, loop, ATTR_vector_bits), 0)), json_take_text(&footprint));
        for (size_t j = 0; j < COUNT_OF(INSTRUCTION_MIX); j++)
            json_array_append_new(row, json_figure(number_or(get(store, loop, INSTRUCTION_MIX[j].share), 0)));
        json_array_append_new(rows, row);
    }
    RELEASE(loops);
    for (size_t j = 0; j < COUNT_OF(INSTRUCTION_MIX); j++)
        json_array_append_new(kinds, json_string(INSTRUCTION_MIX[j].name));
    return json_pack("{so so}", "kinds", kinds, "rows", rows);
}

/* Each cell with its row, its column, its bytes as a number and in words, and its messages. */
static json_t *json_of_traffic(Arena *arena, const Store *store, Value experiment)
{
    const TrafficMatrix matrix = traffic_matrix(arena, store, experiment, LARGEST_MATRIX);
    json_t *cells = json_array();
    for (size_t cell = 0; cell < matrix.size * matrix.size; cell++) {
        if (matrix.nr_messages[cell] <= 0)
            continue;
        Text bytes = {0};
        text_add_byte_count(&bytes, matrix.bytes[cell]);
        json_array_append_new(cells, json_pack("[i i o o o]", (int)(cell / matrix.size), (int)(cell % matrix.size),
                                               json_figure(matrix.bytes[cell]), json_take_text(&bytes),
                                               json_figure(matrix.nr_messages[cell])));
    }
    return json_pack("{si si si so}", "size", (int)matrix.size, "ranks", (int)matrix.nr_ranks, "ranks_in_cell",
                     (int)matrix.ranks_in_cell, "cells", cells);
}

static json_t *page_data(const Report *report)
{
    const Ranking *ranking = report->ranking;
    const Value experiment = ranking->selection->typical;
    json_t *data = report_as_json(report), *regions = json_array(), *groups = json_array();
    for (size_t i = 0; i < ranking->findings.count && i < MOST_DETAILED_FINDINGS; i++)
        add_detail(json_array_get(json_object_get(data, "findings"), i), report, ranking->findings.items[i]);
    for (TimeGroup group = 0; group < NR_TIME_GROUPS; group++)
        json_array_append_new(groups, json_string(time_group_names[group]));
    Arena arena = {0};
    const RegionNode *root = region_tree(&arena, ranking->store, experiment);
    if (root)
        add_regions(regions, ranking->store, root, 0);
    add_plain_threads(data, ranking->store, experiment);
    add_stacks(data, &arena, ranking->store, experiment, report->comparison ? report->comparison->baseline : NULL);
    json_object_set_new(data, "loops", json_of_loops(ranking->store, experiment));
    json_object_set_new(data, "traffic", json_of_traffic(&arena, ranking->store, experiment));
    Text headline = {0}, causes = {0}, lack = {0}, skipped = {0};
    Text real_loss = {0};
    add_real_loss(&real_loss, ranking);
    json_object_set_new(data, "real_loss", json_take_text(&real_loss));
    Text paying = {0};
    add_paying_threads(&paying, &ranking->forecast);
    json_object_set_new(data, "paying", json_take_text(&paying));
    add_headline(&headline, ranking);
    add_causes(&causes, ranking);
    add_lack_of_findings(&lack, ranking);
    if (ranking->skipped.count)
        add_skipped(&skipped, ranking);
    json_object_update_new(data, json_pack("{so so so so so so so}", "headline", json_take_text(&headline), "causes",
                                           json_take_text(&causes), "lack_of_findings", json_take_text(&lack),
                                           "not_looked_at", json_take_text(&skipped), "groups", groups, "regions",
                                           regions, "scaling", json_of_scaling(&arena, ranking->store, experiment)));
    arena_free(&arena);
    return data;
}

void write_html_report(Text *out, const Report *report)
{
    write_page(out, page_data(report), PAGE_OF_REPORT);
}
