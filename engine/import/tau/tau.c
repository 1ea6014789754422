/* TAU's profiles: a file for each thread, in a folder for each metric. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/number.h"
#include "engine/import/readers.h"
#include "engine/import/tau/timers.h"

enum { DEEPEST = 10000, NR_FIGURES = 5 };
typedef enum { CALLS, CHILD_CALLS, EXCLUSIVE, INCLUSIVE } Figure;

static const char METRIC_PREFIX[] = "MULTI__", ARROW[] = " => ";

/* Call-path rows repeat the flat ones, so both are kept apart until it is known whether the paths are whole. */
typedef struct {
    CallTree *tree;
    Map timers, paths, events;
    TauTimerList all_timers;
    TreeNodeList flat, in_paths;
    bool has_cut_paths;
    double flat_seconds, path_seconds; /* exclusive */
    const char *counter;               /* of the present files; NULL for the time */
    uint32_t location;
} Tau;

static bool parse_file_name(const char *name, Location *location)
{
    unsigned numbers[3] = {0};
    if (strncasecmp(name, "profile.", strlen("profile.")) != 0)
        return false;
    char *rest = (char *)name + strlen("profile");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (rest[0] != '.' || rest[1] < '0' || rest[1] > '9')
            return false;
        numbers[i] = (unsigned)strtoul(rest + 1, &rest, 10);
    }
    *location = (Location){numbers[0], numbers[2], 0};
    return !*rest || same_ignoring_case(rest, ".gz");
}

bool is_tau_name(const char *name)
{
    return parse_file_name(name, &(Location){0}) || starts_with(name, METRIC_PREFIX);
}

static TauTimer *timer_named(Tau *tau, const char *start, size_t length)
{
    static const char THROTTLED[] = "[THROTTLED]";
    CallTree *tree = tau->tree;
    const char *mark = memmem(start, length, THROTTLED, strlen(THROTTLED));
    length = mark ? (size_t)(mark - start) : length;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    const char *name = intern_bytes(tree->interner, start, length);
    TauTimer *timer = map_get(&tau->timers, key_of(name), 0);
    if (!timer) {
        const TauTimer made = tau_timer(tree, name);
        map_put(&tau->timers, key_of(name), 0, timer = arena_copy(&tree->arena, &made, sizeof made));
        PUSH_IN(&tree->arena, tau->all_timers, timer);
    }
    timer->timer->is_throttled |= mark != NULL;
    return timer;
}

/* NULL if the path does not begin at the thread's root. */
static TreeNode *node_of_path(Tau *tau, const char *path, const TauTimer *root)
{
    TreeNode *node = NULL;
    for (int depth = 0; path && depth < DEEPEST; depth++) {
        const char *arrow = strstr(path, ARROW);
        const TauTimer *timer = timer_named(tau, path, arrow ? (size_t)(arrow - path) : strlen(path));
        if (!node && timer != root)
            return NULL;
        TreeNode *child = map_get(&tau->paths, key_of(node), key_of(timer));
        if (!child)
            map_put(&tau->paths, key_of(node), key_of(timer),
                    child = add_node(tau->tree, &tau->in_paths, timer->timer, node));
        node = child;
        path = arrow ? arrow + strlen(ARROW) : NULL;
    }
    return path ? NULL : node;
}

static void add_to_node(Tau *tau, TreeNode *node, const double *figures)
{
    if (tau->counter)
        add_count(tau->tree, &node->counts, tau->counter, figures[EXCLUSIVE]);
    else
        PUSH_IN(&tau->tree->arena, node->cells,
                (Cell){tau->location, figures[CALLS], figures[INCLUSIVE] / 1e6, figures[EXCLUSIVE] / 1e6});
}

/* Names may hold anything, so the numbers are taken from the right. Leaves the name without its quotes. */
static bool split_row(char *line, char *end, double *figures, const char **name)
{
    while (end > line && end[-1] != '"')
        end--;
    if (*line != '"' || end <= line + 1)
        return false;
    const char *rest = end;
    for (size_t i = 0; rest && i < NR_FIGURES; i++)
        if ((rest = scan_number(rest + strspn(rest, " \t"), &figures[i])) && fabs(figures[i]) > 1e100)
            return false;
    end[-1] = '\0';
    *name = line + 1;
    return rest != NULL;
}

/* Samples and the parts of a timer by parameter or call site repeat the time of other rows. */
static bool is_repetition(const char *name, const char *groups)
{
    static const char *const marks[] = {"[SAMPLE]", "[CONTEXT]", "[SUMMARY]", "[UNWIND]", "[CALLSITE]"};
    for (size_t i = 0; strchr(name, '[') && i < COUNT_OF(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    return strstr(groups, "TAU_PARAM") != NULL;
}

static void add_row(Tau *tau, const char *name, const double *figures, const TauTimer **root)
{
    CallTree *tree = tau->tree;
    TauTimer *timer = strstr(name, ARROW) ? NULL : timer_named(tau, name, strlen(name));
    const double seconds = tau->counter ? 0 : figures[EXCLUSIVE] / 1e6;
    if (timer && !*root) {
        *root = timer;
        tree->locations.items[tau->location].seconds += tau->counter ? 0 : figures[INCLUSIVE] / 1e6;
    }
    if (timer) {
        timer->flat = timer->flat ? timer->flat : add_node(tree, &tau->flat, timer->timer, NULL);
        timer->nr_calls += tau->counter ? 0 : figures[CALLS];
        add_to_node(tau, timer->flat, figures);
        tau->flat_seconds += seconds;
    }
    TreeNode *node = !timer || timer == *root ? node_of_path(tau, name, *root) : NULL;
    tau->has_cut_paths |= !timer && !node;
    if (node) {
        add_to_node(tau, node, figures);
        tau->path_seconds += seconds;
    }
}

static bool read_timers(Tau *tau, Lines *lines, double count)
{
    const TauTimer *root = NULL;
    for (size_t i = 0; (double)i < count; i++) {
        char *line = next_line(lines), *groups = NULL;
        for (char *found = line; found && (found = strcasestr(found, " GROUP=\"")); found++)
            groups = found;
        double figures[NR_FIGURES];
        const char *name = NULL;
        if (!line || !split_row(line, groups ? groups : line + strlen(line), figures, &name))
            return import_error(
                tau->tree, lines->file, lines->number,
                "expected timer %zu of %.0f, a quoted name and five numbers; the file is cut short or damaged", i + 1,
                count);
        if (is_repetition(name, groups ? groups : ""))
            continue;
        if (!tau->counter && (figures[EXCLUSIVE] < -1e-3 * figures[INCLUSIVE] - 10 || figures[INCLUSIVE] < 0))
            import_doubt(tau->tree, lines->file, "what %s calls takes %g s longer than itself", name,
                         -figures[EXCLUSIVE] / 1e6);
        else if (!tau->counter && root &&
                 figures[INCLUSIVE] / 1e6 > 1.02 * tau->tree->locations.items[tau->location].seconds + 1e-3)
            import_doubt(tau->tree, lines->file, "%s takes %g s, which is longer than its thread runs", name,
                         figures[INCLUSIVE] / 1e6);
        for (Figure figure = CALLS; figure <= INCLUSIVE; figure++)
            figures[figure] = fmax(figures[figure], 0);
        add_row(tau, name, figures, &root);
    }
    const char *line = next_line(lines);
    return (line && strcasestr(line, "aggregates")) ||
           import_error(tau->tree, lines->file, lines->number,
                        "expected \"0 aggregates\" after %.0f timers; the file is cut short or damaged", count);
}

/* Those with a context repeat the plain ones. */
static void read_events(Tau *tau, Lines *lines)
{
    enum { COUNT, MAXIMUM, MINIMUM, MEAN };
    CallTree *tree = tau->tree;
    for (char *line = NULL; (line = next_line(lines));) {
        double figures[NR_FIGURES];
        const char *name = NULL;
        if (*line == '"' && !split_row(line, line + strlen(line), figures, &name))
            import_error(tree, lines->file, lines->number,
                         "expected a user event, a quoted name and five numbers; the file is cut short or damaged");
        if (!name || tree->has_failed || strstr(name, " : ") || figures[COUNT] <= 0)
            continue;
        name = intern(tree->interner, name);
        const size_t *index = map_get(&tau->events, key_of(name), 0);
        if (!index) {
            map_put(&tau->events, key_of(name), 0, arena_copy(&tree->arena, &tree->events.count, sizeof *index));
            PUSH_IN(&tree->arena, tree->events, (UserEvent){name, 0, 0, figures[MINIMUM], figures[MAXIMUM]});
        }
        UserEvent *event = index ? &tree->events.items[*index] : &LAST(tree->events);
        *event = (UserEvent){name, event->count + figures[COUNT], event->sum + figures[COUNT] * figures[MEAN],
                             fmin(event->minimum, figures[MINIMUM]), fmax(event->maximum, figures[MAXIMUM])};
    }
}

static const char *metadata(CallTree *tree, const char *header, const char *name)
{
    const char *key = intern_format(tree->interner, "<name>%s</name><value>", name), *start = strstr(header, key);
    return start ? intern_bytes(tree->interner, start + strlen(key), strcspn(start + strlen(key), "<")) : NULL;
}

static bool is_time(const char *metric)
{
    return !*metric || (strcasestr(metric, "TIME") && !strcasestr(metric, "CPU") && !strcasestr(metric, "VIRTUAL") &&
                        !strcasestr(metric, "USER"));
}

static void read_header(Tau *tau, const char *header)
{
    CallTree *tree = tau->tree;
    const char *version = metadata(tree, header, "TAU Version"), *program = metadata(tree, header, "Executable");
    tree->tool = version ? intern_format(tree->interner, "TAU %s", version) : "TAU";
    tree->command = program ? path_basename(program) : NULL;
}

static void read_file(Tau *tau, const char *path)
{
    Lines lines;
    double count = 0;
    const char *first = read_lines(tau->tree, path, &lines) ? next_line(&lines) : NULL,
               *rest = first ? scan_number(first, &count) : NULL;
    const char *header = next_line(&lines), *metric = rest ? strcasestr(rest, "_MULTI_") : NULL;
    if (!rest || !strcasestr(rest, "templated_functions") || !header)
        import_error(
            tau->tree, path, 1,
            "this is no TAU profile, or it is cut short: expected the number of timers and \"templated_functions\"");
    else if (!tau->counter && metric && !is_time(metric + strlen("_MULTI_")))
        import_error(tau->tree, path, 1,
                     "its metric is %s, and there is none for the wall time; add TIME to TAU_METRICS",
                     metric + strlen("_MULTI_"));
    else if (read_timers(tau, &lines, count) && !tau->counter)
        read_events(tau, &lines);
    if (header && !tau->tree->tool)
        read_header(tau, header);
    text_free(&lines.text);
}

static void check_sequence(CallTree *tree, const char *folder, const Location *last, Location location)
{
    const bool is_same_process = last && last->process == location.process;
    const uint32_t next_process = last ? last->process + 1 : 0;
    if (is_same_process && location.thread > last->thread + 1)
        import_doubt(tree, folder, "profile.%u.0.%u is missing, and with it that thread", location.process,
                     last->thread + 1);
    else if (!is_same_process && location.process > next_process)
        import_doubt(tree, folder, "profile.%u.0.0 is missing, and with it that rank", next_process);
}

static void read_metric(Tau *tau, const char *folder, const char *counter)
{
    CallTree *tree = tau->tree;
    const StringList names = names_in_folder(tree, folder);
    tau->counter = counter;
    tau->location = 0;
    size_t nr_files = 0;
    EACH (name, names) {
        Location location;
        if (tree->has_failed || !parse_file_name(*name, &location))
            continue;
        const Location *last = tree->locations.count ? &LAST(tree->locations) : NULL;
        if (!counter && (!last || last->process != location.process) && location.thread != 0)
            import_error(tree, folder, 0, "process %u has no file for its thread 0", location.process);
        else if (!counter)
            check_sequence(tree, folder, last, location);
        nr_files++;
        if (!counter) {
            tau->location = (uint32_t)tree->locations.count;
            PUSH_IN(&tree->arena, tree->locations, location);
        }
        read_file(tau, intern_format(tree->interner, "%s/%s", folder, *name));
        report_progress(tree->diagnostics, tree->path, 0.6 * (double)(name - names.items) / (double)names.count);
    }
    if (!tree->locations.count)
        import_error(tree, folder, 0, "this folder has no files named profile.N.N.N");
    else if (!tree->has_failed && nr_files != tree->locations.count)
        import_doubt(tree, folder, "the metric %s has %zu files, but the time has %zu", counter, nr_files,
                     tree->locations.count);
}

static void read_metrics(Tau *tau, const char *folder)
{
    CallTree *tree = tau->tree;
    const StringList names = names_in_folder(tree, folder);
    StringList metrics = {0};
    const char *time = NULL;
    EACH (name, names) {
        const char *metric = starts_with(*name, METRIC_PREFIX) ? *name + strlen(METRIC_PREFIX) : NULL;
        if (metric)
            PUSH_IN(&tree->arena, metrics, metric);
        time = metric && is_time(metric) && (!time || strcmp(metric, "TIME") == 0) ? metric : time;
    }
    if (metrics.count && !time)
        import_error(tree, folder, 0, "none of its metrics, such as %s, is the wall time; add TIME to TAU_METRICS",
                     metrics.items[0]);
    else
        read_metric(tau, time ? intern_format(tree->interner, "%s/%s%s", folder, METRIC_PREFIX, time) : folder, NULL);
    EACH (metric, metrics)
        if (!tree->has_failed && !strcasestr(*metric, "TIME"))
            read_metric(tau, intern_format(tree->interner, "%s/%s%s", folder, METRIC_PREFIX, *metric),
                        intern(tree->interner, *metric));
}

/* Without call paths, a first thread's serial code is what its teams and its MPI calls leave. */
static void add_serial_code(Tau *tau)
{
    CallTree *tree = tau->tree;
    double *elsewhere = arena_allocate(&tree->arena, tree->locations.count * sizeof *elsewhere);
    bool has_teams = false;
    EACH (timer, tau->all_timers) {
        const bool opens_team = (*timer)->opens_team && (*timer)->timer->kind;
        has_teams |= opens_team;
        for (size_t i = 0;
             (*timer)->flat && (opens_team || timer_is((*timer)->timer, "mpi")) && i < (*timer)->flat->cells.count;
             i++) {
            const Cell *cell = &(*timer)->flat->cells.items[i];
            elsewhere[cell->location] += opens_team ? cell->inclusive : cell->exclusive;
        }
    }
    if (!has_teams)
        return;
    TreeNode *serial = add_node(tree, &tree->nodes, add_timer(tree, (Timer){"serial", .name = "serial code"}), NULL);
    TreeNode *correction = add_node(tree, &tree->nodes, add_timer(tree, (Timer){0}), NULL);
    for (uint32_t i = 0; i < tree->locations.count; i++) {
        const double seconds = tree->locations.items[i].seconds - elsewhere[i];
        if (tree->locations.items[i].thread == 0 && seconds > 0) {
            PUSH_IN(&tree->arena, serial->cells, (Cell){i, 1, seconds, seconds});
            PUSH_IN(&tree->arena, correction->cells, (Cell){i, 0, 0, -seconds});
        }
    }
    PUSH_IN(&tree->arena, tree->remarks,
            "The profile has no whole call paths, so the time of functions is given to no construct. TAU_CALLPATH=1 "
            "with a large TAU_CALLPATH_DEPTH records them.");
}

static const char *folder_of_run(CallTree *tree, const char *path)
{
    struct stat status;
    const char *folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? path : path_folder(tree->interner, path);
    const char *real = path_resolved(tree->interner, folder);
    if (real && starts_with(path_basename(real), METRIC_PREFIX))
        folder = intern_format(tree->interner, "%s/..", folder);
    return folder;
}

bool read_tau(CallTree *tree, const char *path)
{
    Tau tau = {.tree = tree};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) && !is_tau_name(path_basename(path))) {
        PUSH_IN(&tree->arena, tree->locations, (Location){0});
        PUSH_IN(&tree->arena, tree->remarks,
                "The file's name is not profile.N.N.N, so it is read alone, as a run of one thread.");
        read_file(&tau, path);
    } else {
        read_metrics(&tau, folder_of_run(tree, path));
    }
    tau_relate_timers(tree, tau.all_timers);
    tree->is_flat = tau.has_cut_paths || fabs(tau.path_seconds - tau.flat_seconds) > 1e-3 * tau.flat_seconds;
    tree->nodes = tree->is_flat ? tau.flat : tau.in_paths;
    if (tree->is_flat)
        add_serial_code(&tau);
    map_free(&tau.timers);
    map_free(&tau.paths);
    map_free(&tau.events);
    return !tree->has_failed;
}
