/* CUBE 4, as Score-P and Scalasca write it. */
#include "engine/import/cube/cube.h"

#include <math.h>
#include <string.h>

#include "engine/import/scorep_timers.h"

enum { MOST_VALUES = 200000000 };

static const CubeMetric *metric_named(const Cube *cube, const char *name)
{
    EACH (metric, cube->metrics)
        if (same_ignoring_case((*metric)->name, name))
            return *metric;
    return NULL;
}

static void add_row(const Cube *cube, double **sum, const double *part, double factor, Arena *arena)
{
    if (part && !*sum)
        *sum = arena_allocate(arena, cube->locations.count * sizeof **sum);
    for (size_t column = 0; part && column < cube->locations.count; column++)
        (*sum)[column] += factor * part[column];
}

/* A stored metric includes those below it. One that is not stored is their sum. */
static bool is_stored_part(const Cube *cube, const CubeMetric *part, const CubeMetric *whole)
{
    if (!cube_has_values(cube, part))
        return false;
    while (part != whole && part->parent && !cube_has_values(cube, part->parent))
        part = part->parent;
    return part == whole;
}

/* NULL if nothing of it is stored. */
static MetricRows exclusive_rows(Cube *cube, const CubeMetric *whole, Arena *arena)
{
    MetricRows sum = NULL;
    EACH (part, cube->metrics) {
        const bool is_wanted =
            whole && (cube_has_values(cube, whole) ? *part == whole : is_stored_part(cube, *part, whole));
        Arena scratch = {0};
        MetricRows rows = is_wanted ? cube_read_values(cube, *part, &scratch) : NULL;
        sum = rows && !sum ? arena_allocate(arena, cube->nodes.count * sizeof *sum) : sum;
        for (size_t node = 0; rows && node < cube->nodes.count; node++) {
            const size_t parent = cube->nodes.items[node].parent;
            add_row(cube, &sum[node], rows[node], 1, arena);
            if ((*part)->is_inclusive && parent != SIZE_MAX)
                add_row(cube, &sum[parent], rows[node], -1, arena);
        }
        arena_free(&scratch);
    }
    return sum;
}

static MetricRows inclusive_rows(const Cube *cube, MetricRows exclusive, Arena *arena)
{
    MetricRows rows = arena_allocate(arena, cube->nodes.count * sizeof *rows);
    for (size_t node = cube->nodes.count; node-- > 0;) {
        add_row(cube, &rows[node], exclusive[node], 1, arena);
        if (cube->nodes.items[node].parent != SIZE_MAX)
            add_row(cube, &rows[cube->nodes.items[node].parent], rows[node], 1, arena);
    }
    return rows;
}

static double value_in(MetricRows rows, size_t node, uint64_t column)
{
    return rows && rows[node] ? rows[node][column] : 0;
}

static bool is_thread(const CubeLocation *location)
{
    return strcasestr(location->type, "thread") != NULL;
}

static int by_thread(const void *a, const void *b)
{
    const CubeLocation *first = a, *second = b;
    int order = ORDER(is_thread(second), is_thread(first));
    order = order ? order : ORDER(first->location.process, second->location.process);
    order = order ? order : ORDER(first->location.thread, second->location.thread);
    return order ? order : ORDER(first->column, second->column);
}

/* Score-P can merge a process's threads into one location, or into a few. A sum over one thread is that thread. */
static bool merges_threads(const Cube *cube, const CubeLocation *location)
{
    if (!same_ignoring_case(location->name, "aggregated threads"))
        return same_ignoring_case(location->name, "aggregated worker threads") ||
               starts_with(location->name, "cluster ");
    EACH (node, cube->nodes)
        if (same_ignoring_case(node->region->paradigm, "openmp") ||
            same_ignoring_case(node->region->paradigm, "pthread") || starts_with(node->region->name, "!$omp"))
            return true;
    return false;
}

static bool add_locations(Cube *cube)
{
    CallTree *tree = cube->tree;
    bool *is_taken = arena_allocate(&tree->arena, cube->locations.count), has_devices = false;
    SORT(cube->locations, by_thread);
    EACH (location, cube->locations) {
        if (location->column >= cube->locations.count || is_taken[location->column])
            return import_error(tree, cube->path, 0,
                                "anchor.xml: the locations' ids do not count from 0 to their number");
        if (merges_threads(cube, location))
            return import_error(
                tree, cube->path, 0,
                "its location '%s' stands for several threads, whose own times are lost; record with "
                "SCOREP_PROFILING_FORMAT=cube4, not thread_sum, thread_tuple, key_threads or cluster_threads",
                location->name);
        is_taken[location->column] = true;
        has_devices |= !is_thread(location) && !same_ignoring_case(location->type, "metric");
        if (is_thread(location))
            PUSH_IN(&tree->arena, tree->locations, location->location);
    }
    if (has_devices)
        PUSH_IN(&tree->arena, tree->remarks, "What ran on accelerators is left out.");
    if (!tree->locations.count || !cube->nodes.count)
        return import_error(tree, cube->path, 0, "anchor.xml has no threads or no call paths");
    if (cube->nodes.count > MOST_VALUES / cube->locations.count)
        return import_error(tree, cube->path, 0, "it has more than %d call paths times threads", MOST_VALUES);
    return true;
}

typedef struct {
    MetricRows inclusive, exclusive;
    MetricRows visits, idle; /* the latter: what post-processing has added to the time */
} CubeTimes;

static void add_cells(Cube *cube, const CubeTimes *times, TreeNode *node)
{
    CallTree *tree = cube->tree;
    const size_t at = node->index;
    if (!times->inclusive[at] && !(times->visits && times->visits[at]))
        return;
    node->cells.items = arena_allocate(&tree->arena, tree->locations.count * sizeof(Cell));
    for (uint32_t i = 0; i < tree->locations.count; i++) {
        const uint64_t column = cube->locations.items[i].column;
        const double inclusive = value_in(times->inclusive, at, column), visits = value_in(times->visits, at, column);
        const double exclusive = value_in(times->exclusive, at, column);
        if (exclusive < -1e-3 * fabs(inclusive) - 1e-5)
            import_doubt(tree, cube->path, "on thread %u of process %u, what %s calls takes %g s longer than itself",
                         tree->locations.items[i].thread, tree->locations.items[i].process,
                         cube->nodes.items[at].region->name, -exclusive);
        if (inclusive > 0 || visits > 0)
            node->cells.items[node->cells.count++] =
                (Cell){i, visits, fmax(inclusive, 0), fmax(exclusive - value_in(times->idle, at, column), 0)};
        if (!node->parent && !node->timer->is_duplicate)
            tree->locations.items[i].seconds += inclusive;
    }
}

static bool refuse_without_time(Cube *cube)
{
    Text names = {0};
    for (size_t i = 0; i < cube->metrics.count && i < 6; i++)
        text_format(&names, "%s%s", i ? ", " : "", cube->metrics.items[i]->name);
    import_error(cube->tree, cube->path, 0,
                 "it has no values of the metric 'time', so there is nothing to rank; its metrics are %s%s",
                 names.length ? names.bytes : "none", cube->metrics.count > 6 ? " and more" : "");
    text_free(&names);
    return false;
}

static bool add_nodes(Cube *cube)
{
    CallTree *tree = cube->tree;
    Arena arena = {0};
    CubeTimes times = {.exclusive = exclusive_rows(cube, metric_named(cube, "time"), &arena),
                       .visits = exclusive_rows(cube, metric_named(cube, "visits"), &arena),
                       .idle = exclusive_rows(cube, metric_named(cube, "omp_idle_threads"), &arena)};
    if (times.exclusive)
        times.inclusive = inclusive_rows(cube, times.exclusive, &arena);
    else
        refuse_without_time(cube);
    for (size_t i = 0; times.inclusive && !tree->has_failed && i < cube->nodes.count; i++) {
        const CubeNode *node = &cube->nodes.items[i];
        const bool is_root = node->parent == SIZE_MAX;
        CubeRegion *region = node->region;
        if (!region->timer)
            region->timer = scorep_timer(
                tree, &(ScorepRegion){region->name, region->paradigm, region->role, region->file, region->line},
                is_root);
        add_cells(cube, &times,
                  add_node(tree, &tree->nodes, region->timer, is_root ? NULL : tree->nodes.items[node->parent]));
        if (i % 64 == 0)
            report_progress(tree->diagnostics, tree->path, 0.3 + 0.3 * (double)i / (double)cube->nodes.count);
    }
    arena_free(&arena);
    return !tree->has_failed;
}

/* Score-P gives counters the unit #. */
static void add_counts(Cube *cube, const CubeMetric *metric)
{
    CallTree *tree = cube->tree;
    const bool is_bytes = strcmp(metric->name, "bytes_sent") == 0 || strcmp(metric->name, "bytes_received") == 0;
    const bool is_counter =
        starts_with(metric->name, "PAPI_") || (strcmp(metric->unit, "#") == 0 && strcmp(metric->name, "visits") != 0);
    Arena arena = {0};
    MetricRows rows =
        (is_bytes || is_counter) && cube_has_values(cube, metric) ? exclusive_rows(cube, metric, &arena) : NULL;
    tree->has_bytes |= is_bytes && rows;
    for (size_t at = 0; rows && at < cube->nodes.count; at++) {
        double sum = 0;
        for (size_t i = 0; rows[at] && i < tree->locations.count; i++)
            sum += rows[at][cube->locations.items[i].column];
        if (is_bytes)
            tree->nodes.items[at]->bytes += sum;
        else
            add_count(tree, &tree->nodes.items[at]->counts, metric->name, fmax(sum, 0));
    }
    arena_free(&arena);
}

bool read_cube(CallTree *tree, const char *path)
{
    Cube cube = {.tree = tree, .path = path};
    Text archive = {0};
    if (read_bytes(tree, path, &archive) && cube_list_members(&cube, &archive) && cube_read_anchor(&cube) &&
        add_locations(&cube) && add_nodes(&cube)) {
        EACH (metric, cube.metrics)
            add_counts(&cube, *metric);
        const CubeRegion *root = cube.nodes.items[0].region;
        tree->tool = cube.creator && *cube.creator ? cube.creator : "CUBE";
        tree->command = strcmp(root->paradigm, "measurement") == 0 ? root->name : NULL;
        tree->is_measured[BUCKET_cross_thread_dep_wait] = true;
    }
    map_free(&cube.members);
    text_free(&archive);
    return !tree->has_failed;
}
