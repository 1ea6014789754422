#include "engine/report/show/show.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "engine/eval/describe.h"
#include "engine/report/grid.h"
#include "engine/report/show/parts.h"
#include "engine/report/views/region_tree.h"
#include "engine/report/views/scaling.h"
#include "engine/report/views/thread_times.h"

enum { BRIEF_CURVES = 8 };
static const double SMALLEST_BRIEF_CALL = 0.05;

typedef struct {
    const Store *store;
    Grid grid;
    double least_duration;
    size_t nr_hidden;
} Tree;

static void add_rows(Tree *tree, const RegionNode *node, size_t depth)
{
    if (depth > 0 && node->duration < tree->least_duration && is_defined(get(tree->store, node->sums, ATTR_duration))) {
        tree->nr_hidden++;
        return;
    }
    double seconds[NR_TIME_GROUPS];
    group_times(tree->store, node->sums, seconds);
    Text *count = grid_cell(&tree->grid, true);
    if (is_defined(node->executions))
        text_add_count(count, number_or(node->executions, 0));
    add_time_cell(&tree->grid, number_or(get(tree->store, node->sums, ATTR_duration), NAN));
    const double own = isnan(seconds[TIME_WORK])
                           ? NAN
                           : total_time(seconds) + number_or(get(tree->store, node->sums, ATTR_unmeasured), 0);
    add_time_cell(&tree->grid, number_or(get(tree->store, node->sums, ATTR_exclusive), own));
    for (TimeGroup group = 0; group <= TIME_IDLE; group++)
        add_time_cell(&tree->grid, seconds[group]);
    Text *name = grid_cell(&tree->grid, false);
    text_repeat(name, "  ", depth);
    add_region_label(name, tree->store, node->region);
    if (node->is_throttled)
        text_add(name, " (throttled)");
    EACH (child, node->children)
        add_rows(tree, *child, depth + 1);
}

static void write_regions(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const char *const headings[] = {"count",   "inclusive", "exclusive", "work",
                                           "waiting", "runtime",   "idle",      "region"};
    Arena arena = {0};
    const RegionNode *root = region_tree(&arena, store, experiment);
    Tree tree = {store,
                 {.nr_columns = COUNT_OF(headings)},
                 root && presentation.is_brief ? SMALLEST_BRIEF_SHARE * root->duration : 0,
                 0};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        text_add(grid_cell(&tree.grid, i + 1 < COUNT_OF(headings)), headings[i]);
    if (root)
        add_rows(&tree, root, 0);
    write_title(out, "Regions (times add over threads)", presentation);
    grid_write(out, &tree.grid);
    if (tree.nr_hidden)
        text_format(out, "Left out: %zu under %g%% of the run. --all shows them.\n", tree.nr_hidden,
                    100 * SMALLEST_BRIEF_SHARE);
    arena_free(&arena);
}

static void write_scaling(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    static const char *const headings[] = {"threads", "wall time", "speed-up", "efficiency", "region"};
    Arena arena = {0};
    const ScalingCurves curves =
        scaling_curves(&arena, store, experiment, presentation.is_brief ? BRIEF_CURVES : SIZE_MAX);
    Grid grid = {.nr_columns = COUNT_OF(headings)};
    for (size_t i = 0; curves.count && i < COUNT_OF(headings); i++)
        text_add(grid_cell(&grid, i + 1 < COUNT_OF(headings)), headings[i]);
    EACH (curve, curves) {
        EACH (point, curve->points) {
            text_add_count(grid_cell(&grid, true), point->threads);
            add_time_cell(&grid, point->seconds);
            text_format(grid_cell(&grid, true), "%.2f", point->speed_up);
            text_add_percent(grid_cell(&grid, true), point->efficiency);
            text_add_printable(grid_cell(&grid, false),
                               point == curve->points.items ? get(store, curve->region, ATTR_name).string : "");
        }
    }
    if (curves.count)
        write_title(out, "Scaling (medians of the repeats)", presentation);
    grid_write(out, &grid);
    arena_free(&arena);
}

static void write_metrics(Text *out, Evaluator *evaluator, Value experiment, const File *metrics,
                          Presentation presentation)
{
    Grid grid = {.nr_columns = 3};
    EACH (entry, metrics->definitions) {
        const Definition *metric = *entry;
        if (!metric->documentation || name_is_internal(metric->name) || metric->parameters.count != 1 ||
            metric->parameters.items[0]->type.class != store_model_class(evaluator->store, CLASS_Experiment))
            continue;
        evaluator_restart(evaluator);
        const Value value = evaluate_function(evaluator, metric, &experiment);
        if (!is_defined(value))
            continue;
        text_add(grid_cell(&grid, false), metric->name.text);
        describe_value(grid_cell(&grid, true), evaluator->store, value, format_of_unit(metric->type.unit));
        text_add_printable_bytes(grid_cell(&grid, false), metric->documentation, strcspn(metric->documentation, "\n"));
    }
    write_title(out, "Metrics (each is an ASL function of e)", presentation);
    grid_write(out, &grid);
}

void write_profile_view(Text *out, Evaluator *evaluator, Value experiment, const File *metrics,
                        Presentation presentation)
{
    write_run_summary(out, evaluator->store, experiment);
    if (is_defined(get(evaluator->store, experiment, ATTR_peak_memory))) {
        text_add(out, ", at most ");
        text_add_byte_count(out, number_or(get(evaluator->store, experiment, ATTR_peak_memory), 0));
        text_add(out, " of memory");
    }
    text_add_char(out, '\n');
    write_gaps(out, evaluator->store, experiment, presentation);
    write_regions(out, evaluator->store, experiment, presentation);
    write_threads(out, evaluator->store, experiment, presentation);
    write_roles(out, evaluator->store, experiment, presentation);
    write_mpi_calls(out, evaluator->store, experiment, presentation);
    write_mpi_traffic(out, evaluator->store, experiment, presentation);
    write_scaling(out, evaluator->store, experiment, presentation);
    write_code(out, evaluator->store, experiment, presentation);
    write_loops(out, evaluator->store, experiment, presentation);
    write_top_down(out, evaluator->store, experiment,
                   presentation.is_brief ? SMALLEST_BRIEF_CALL : SMALLEST_BRIEF_SHARE, presentation);
    write_files(out, evaluator->store, experiment, presentation);
    write_values(out, evaluator->store, experiment, presentation);
    write_variables(out, evaluator->store, experiment, presentation);
    write_counters(out, evaluator, experiment, metrics, presentation);
    write_metrics(out, evaluator, experiment, metrics, presentation);
}
