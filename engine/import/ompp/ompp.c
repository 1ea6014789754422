/* ompP's report, as text or CSV: a table for each region, and again for each call path, with a row for each thread. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "engine/import/readers.h"

enum { MOST_COLUMNS = 64, MOST_THREADS = 1 << 16, DEEPEST = 100 };

typedef struct {
    TreeNodeList nodes; /* the root first */
    Map by_parent;
} Tables;

/* The flat tables serve only if there are none for call paths. */
typedef struct {
    CallTree *tree;
    Lines lines;
    char separator[2]; /* empty for text */
    double duration;
    Map timers, last_lines;
    Tables flat, paths;
    TreeNode *stack[DEEPEST];
    TreeNode *node; /* whose table is being read */
    StringList columns;
    double sums[MOST_COLUMNS]; /* of that table's rows so far, in the columns that are read */
    size_t nr_rows;
    double last_thread;
    bool is_csv, is_in_table;
    bool awaits_table; /* a region has been named, and has had none yet */
} Ompp;

/* A column that is a part of execT. Its time goes to a node of its own. */
static const struct {
    const char *column;
    Timer timer;
} parts[] = {
    {"exitBarT", {.bucket = BUCKET_region_wait}},        {"startupT", {.bucket = BUCKET_region_ctrl}},
    {"shutdwnT", {.bucket = BUCKET_region_ctrl}},        {"enterT", {.bucket = BUCKET_cross_thread_dep_wait}},
    {"exitT", {.bucket = BUCKET_cross_thread_dep_ctrl}},
};
static const Timer HELD = {.is_held = true};

static const struct {
    const char *word;
    Timer timer;
} kinds[] = {
    {"PARALLEL LOOP", {.kind = "parallel for"}},
    {"PARALLEL SECTIONS", {.kind = "parallel sections"}},
    {"PARALLEL WORKSHARE", {.kind = "parallel for"}},
    {"PARALLEL", {.kind = "parallel"}},
    {"LOOP", {.kind = "for"}},
    {"WORKSHARE", {.kind = "for"}},
    {"SECTIONS", {.kind = "sections"}},
    {"SINGLE", {.kind = "single"}},
    {"MASTER", {.kind = "master"}},
    {"CRITICAL", {.kind = "critical"}},
    {"LOCK", {.kind = "lock"}},
    {"ORDERED", {.kind = "ordered"}},
    {"ATOMIC", {.kind = "atomic"}},
    {"BARRIER", {"barrier", .bucket = BUCKET_region_wait}},
    {"TASKWAIT", {"taskwait", .bucket = BUCKET_region_wait}},
    {"TASK", {.kind = "task"}},
    {"FLUSH", {0}},
    {"", {.kind = "user"}},
};

static bool fail(Ompp *ompp, const char *why)
{
    return import_error(ompp->tree, ompp->lines.file, ompp->lines.number, "%s", why);
}

static size_t split(const Ompp *ompp, char *line, char **fields)
{
    size_t count = 0;
    const char *separators = *ompp->separator ? ompp->separator : " \t";
    for (char *field = NULL; count < MOST_COLUMNS && (field = strsep(&line, separators));)
        if (*field || *ompp->separator)
            fields[count++] = field;
    while (count > 0 && !*fields[count - 1])
        count--;
    return count;
}

static Timer kind_in(const char *words)
{
    size_t i = 0;
    while (strncasecmp(words, kinds[i].word, strlen(kinds[i].word)) != 0)
        i++;
    return kinds[i].timer;
}

/* "solver.c (9-14) ('name') USER REGION", or "USER REGION,solver.c,9,14,name". A lock has no place. */
static Timer parse_region(Ompp *ompp, char *text, int *last_line)
{
    char *fields[MOST_COLUMNS] = {0}, *lines = text;
    if (*ompp->separator) {
        split(ompp, text, fields);
    } else {
        while ((lines = strstr(lines, " (")) && (lines[2] < '0' || lines[2] > '9'))
            lines++;
        char *end = strrchr(text, ')'), *name = lines ? strchr(lines + 2, '(') : NULL;
        fields[0] = end ? end + 1 + strspn(end + 1, " ") : strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text;
        if (lines && end && end > lines) {
            *lines = *end = '\0';
            fields[1] = text;
            fields[2] = lines + 2;
            fields[3] = strchr(lines + 2, '-') ? strchr(lines + 2, '-') + 1 : NULL;
            fields[4] = name && name < end ? name + 1 : NULL;
        }
    }
    Timer timer = kind_in(fields[0] ? fields[0] : "");
    timer.line = fields[2] ? scan_line_number(fields[2]) : 0;
    timer.file = timer.line && fields[1] ? intern(ompp->tree->interner, fields[1]) : NULL;
    *last_line = fields[3] ? scan_line_number(fields[3]) : timer.line;
    const char *name = fields[4] ? fields[4] + strspn(fields[4], "'\"") : "";
    if (timer_is(&timer, "user") && *name)
        timer.identity = timer.name = intern_bytes(ompp->tree->interner, name, strcspn(name, "'\""));
    return timer;
}

static bool names_region(const char *text)
{
    return (*text == 'R' || *text == 'r') && strspn(text + 1, "0123456789") >= 5;
}

static const Timer *timer_of(Ompp *ompp, char *text)
{
    CallTree *tree = ompp->tree;
    const size_t length = 1 + strspn(text + 1, "0123456789");
    const char *id = intern_bytes(tree->interner, text + 1, length - 1);
    Timer *timer = map_get(&ompp->timers, key_of(id), 0);
    if (!timer) {
        int last_line = 0;
        timer = add_timer(tree, parse_region(ompp, text + length + (text[length] != '\0'), &last_line));
        timer->identity = timer->file ? timer->identity : intern_format(tree->interner, "R%s", id);
        map_put(&ompp->timers, key_of(id), 0, timer);
        map_put(&ompp->last_lines, key_of(timer), 0, arena_copy(&tree->arena, &last_line, sizeof last_line));
    }
    return timer;
}

static TreeNode *child_of(Ompp *ompp, Tables *tables, const TreeNode *parent, const Timer *timer)
{
    TreeNode *node = map_get(&tables->by_parent, key_of(parent), key_of(timer));
    if (!node)
        map_put(&tables->by_parent, key_of(parent), key_of(timer),
                node = add_node(ompp->tree, &tables->nodes, timer, parent));
    return node;
}

/* A flat table's region lies within the last one before it whose lines hold its own. */
static const TreeNode *enclosing_by_lines(const Ompp *ompp, const Timer *timer)
{
    for (const TreeNode *outer = ompp->node; outer && outer->parent; outer = outer->parent) {
        const int *last_line = map_get(&ompp->last_lines, key_of(outer->timer), 0);
        if (timer->file && outer->timer->file == timer->file && outer->timer->line <= timer->line && last_line &&
            timer->line <= *last_line)
            return outer;
    }
    return ompp->flat.nodes.items[0];
}

/* As in "[+01] R00001 ...". */
static void read_path_step(Ompp *ompp, char *line)
{
    char *rest = NULL;
    const long depth = strtol(line + 2, &rest, 10);
    if (*rest != ']' || depth < 0 || depth >= DEEPEST ||
        (depth > 0 && (!ompp->stack[depth - 1] || !rest[1] || !names_region(rest + 2)))) {
        fail(ompp, "expected a step of a call path, as in [+01] R00001");
        return;
    }
    ompp->node = ompp->stack[depth] =
        depth ? child_of(ompp, &ompp->paths, ompp->stack[depth - 1], timer_of(ompp, rest + 2))
              : ompp->paths.nodes.items[0];
}

static bool is_named(const char *column, const char *name)
{
    const size_t length = strlen(name);
    return strncasecmp(column, name, length) == 0 && (!column[length] || same_ignoring_case(column + length, "/I"));
}

/* Times end in T and counts in C, before any /I or /E; other columns are counters, with dots between thousands. */
static void read_counter(Ompp *ompp, const char *column, const char *field)
{
    const size_t length = strcspn(column, "/");
    const bool is_own =
        length > 1 && strchr("TC", column[length - 1]) && column[length - 2] >= 'a' && column[length - 2] <= 'z';
    if (is_own || same_ignoring_case(column + length, "/I"))
        return;
    double count = 0;
    for (; (*field >= '0' && *field <= '9') || *field == '.'; field++)
        count = *field == '.' ? count : 10 * count + (*field - '0');
    add_count(ompp->tree, &ompp->node->counts, intern_bytes(ompp->tree->interner, column, length), count);
}

static bool parse_figure(const Ompp *ompp, char *field, double *value)
{
    if (*ompp->separator && strchr(field, ','))
        *strchr(field, ',') = '.';
    return parse_number(field, value) && *value >= 0 && *value < 1e18;
}

static void read_row(Ompp *ompp, char **fields, size_t count)
{
    CallTree *tree = ompp->tree;
    Tables *tables = ompp->stack[0] ? &ompp->paths : &ompp->flat;
    double thread = 0;
    if (count != ompp->columns.count || !parse_number(fields[0], &thread) || thread < 0 || thread >= MOST_THREADS) {
        fail(ompp, "expected a thread's number and a value for each column; the report is cut short or damaged");
        return;
    }
    if (ompp->nr_rows++ && thread <= ompp->last_thread) {
        fail(ompp, "this thread's row is repeated or out of order; a SUM and a header may be missing before it");
        return;
    }
    ompp->last_thread = thread;
    while ((double)tree->locations.count <= thread)
        PUSH_IN(&tree->arena, tree->locations, (Location){0, (uint32_t)tree->locations.count, 0});
    Cell cell = {.location = (uint32_t)thread};
    for (size_t i = 1; i < count; i++) {
        const char *column = ompp->columns.items[i];
        const bool is_held = (is_named(column, "bodyT") &&
                              (timer_is(ompp->node->timer, "critical") || timer_is(ompp->node->timer, "lock"))) ||
                             is_named(column, "singleBodyT");
        const Timer *part = is_held ? &HELD : NULL;
        for (size_t j = 0; j < COUNT_OF(parts); j++)
            part = is_named(column, parts[j].column) ? &parts[j].timer : part;
        double value = 0, *place = part                        ? &value
                                   : is_named(column, "execT") ? &cell.inclusive
                                   : is_named(column, "execC") ? &cell.visits
                                                               : NULL;
        if (!place)
            read_counter(ompp, column, fields[i]);
        else if (!parse_figure(ompp, fields[i], place))
            import_error(tree, ompp->lines.file, ompp->lines.number, "%s is \"%.40s\", but must be a number from 0 on",
                         column, fields[i]);
        ompp->sums[i] = place ? ompp->sums[i] + *place : NAN;
        if (!part)
            continue;
        TreeNode *node = child_of(ompp, tables, ompp->node, part);
        PUSH_IN(&tree->arena, node->cells, (Cell){cell.location, 0, value, is_held ? 0 : value});
    }
    PUSH_IN(&tree->arena, ompp->node->cells, cell);
}

static bool has_column(const Ompp *ompp, const char *name)
{
    EACH (column, ompp->columns)
        if (is_named(*column, name))
            return true;
    return false;
}

/* Without the column for a construct's waiting, that would pass for work. */
static void check_columns(Ompp *ompp)
{
    const Timer *timer = ompp->node ? ompp->node->timer : &HELD;
    const bool has_barrier = timer->kind && (starts_with(timer->kind, "parallel") || timer_is(timer, "for") ||
                                             timer_is(timer, "sections") || timer_is(timer, "single"));
    const char *const needed[] = {"execC", timer_is(timer, "critical") || timer_is(timer, "lock") ? "enterT"
                                           : has_barrier                                          ? "exitBarT"
                                                                                                  : NULL};
    if (!has_column(ompp, "execT"))
        fail(ompp, "this table has no column execT");
    for (size_t i = 0; i < COUNT_OF(needed) && !ompp->tree->has_failed; i++)
        if (needed[i] && !has_column(ompp, needed[i]))
            import_doubt(ompp->tree, ompp->lines.file, "the table at line %zu has no column %s", ompp->lines.number,
                         needed[i]);
}

static void check_sums(Ompp *ompp, char **fields, size_t count)
{
    const double rounding = (double)(ompp->nr_rows + 1) * (*ompp->separator ? 1e-6 : 0.00501);
    if (count != ompp->columns.count)
        fail(ompp, "expected a sum for each column; the report is cut short or damaged");
    for (size_t i = 1; i < count && !ompp->tree->has_failed; i++) {
        double sum = 0;
        if (!isnan(ompp->sums[i]) && parse_figure(ompp, fields[i], &sum) &&
            fabs(sum - ompp->sums[i]) > rounding + 1e-3 * sum) {
            import_doubt(ompp->tree, ompp->lines.file, "at line %zu, the SUM of %s is %g, but its rows add up to %g",
                         ompp->lines.number, ompp->columns.items[i], sum, ompp->sums[i]);
            return;
        }
    }
}

static void read_table_line(Ompp *ompp, char *line)
{
    char *fields[MOST_COLUMNS];
    const size_t count = split(ompp, line, fields);
    if (count && same_ignoring_case(fields[0], "TID")) {
        ompp->columns.count = 0;
        for (size_t i = 0; i < count; i++)
            PUSH_IN(&ompp->tree->arena, ompp->columns, fields[i]);
        ompp->is_in_table = true;
        if (!ompp->node || !ompp->awaits_table)
            fail(ompp, "this table is of no region; the line that names one, as in R00001, is missing before it");
        ompp->awaits_table = false;
        ompp->nr_rows = 0;
        memset(ompp->sums, 0, sizeof ompp->sums);
        check_columns(ompp);
    } else if (count && same_ignoring_case(fields[0], "SUM")) {
        check_sums(ompp, fields, count);
        ompp->is_in_table = false;
    } else if (count) {
        read_row(ompp, fields, count);
    }
}

/* A spreadsheet saves the report with a separator of its own, and leaves the header's word on that as it was. */
static void note_separator(Ompp *ompp, const char *line)
{
    line += *line == '"';
    ompp->is_csv |= strncasecmp(line, "##BEG header", strlen("##BEG header")) == 0;
    if (ompp->is_csv && !*ompp->separator && strncasecmp(line, "Duration", strlen("Duration")) == 0)
        ompp->separator[0] = line[strlen("Duration") + strspn(line + strlen("Duration"), "\" ")];
}

/* Drops what a spreadsheet or an editor adds: quotes, blanks around cells, empty last cells and no-break spaces. */
static void tidy(const Ompp *ompp, char *line)
{
    const char separator = *ompp->separator;
    char *end = line;
    for (const char *at = line; *at; at++) {
        const bool is_hard_space = starts_with(at, "\u00a0");
        const char character = (char)(is_hard_space ? ' ' : *at);
        at += is_hard_space;
        while (character == separator && end > line && end[-1] == ' ')
            end--;
        if (!(ompp->is_csv && character == '"') && !(character == ' ' && (end == line || end[-1] == separator)))
            *end++ = character;
    }
    while (end > line && (end[-1] == separator || end[-1] == ' '))
        end--;
    *end = '\0';
}

/* What follows a header's name, or NULL. */
static char *value_of(char *line, const char *name)
{
    return strncasecmp(line, name, strlen(name)) == 0 ? line + strlen(name) + strspn(line + strlen(name), " :,;|\t")
                                                      : NULL;
}

static void read_header_line(Ompp *ompp, char *line)
{
    const char *name = value_of(line, "Application Name");
    char *duration = value_of(line, "Duration");

    if (name)
        ompp->tree->command = intern(ompp->tree->interner, name);
    if (duration) {
        duration[strcspn(duration, *ompp->separator ? ompp->separator : " ")] = '\0';
        parse_figure(ompp, duration, &ompp->duration);
    }
}

/* Gives whether the report came to its last section. */
static bool read_sections(Ompp *ompp)
{
    bool has_tables = false;
    for (char *line = NULL; !ompp->tree->has_failed && (line = next_line(&ompp->lines));) {
        if (ompp->lines.number % 4096 == 0)
            report_progress(ompp->tree->diagnostics, ompp->tree->path,
                            0.3 + 0.3 * (double)ompp->lines.at / (double)ompp->lines.text.length);
        note_separator(ompp, line);
        tidy(ompp, line);
        if (ompp->is_in_table || (has_tables && strncasecmp(line, "TID", 3) == 0)) {
            read_table_line(ompp, line);
        } else if (strcasestr(line, "overhead analysis")) {
            return true;
        } else if (strcasestr(line, "region profile")) {
            has_tables = true;
        } else if (!has_tables) {
            read_header_line(ompp, line);
        } else if (isdigit((unsigned char)*line) || strncasecmp(line, "SUM", 3) == 0) {
            fail(ompp, "this row is in no table; the header that begins with TID is missing");
        } else if (*line == '[' && line[1]) {
            read_path_step(ompp, line);
            ompp->awaits_table = true;
        } else if (names_region(line) && !ompp->stack[0]) {
            const Timer *timer = timer_of(ompp, line);
            ompp->node = child_of(ompp, &ompp->flat, enclosing_by_lines(ompp, timer), timer);
            ompp->awaits_table = true;
        }
    }
    return false;
}

/* Text has two decimals, so a child may seem a little longer than its parent. */
static void find_exclusive_times(Ompp *ompp)
{
    CallTree *tree = ompp->tree;
    TreeNode *root = tree->nodes.items[0];
    Map below = {0};
    for (uint32_t i = 0; i < tree->locations.count; i++)
        PUSH_IN(&tree->arena, root->cells, (Cell){i, i == 0, 0, 0});
    EACH (node, tree->nodes)
        EACH (cell, (*node)->cells)
            map_put(&below, key_of(*node), cell->location, cell);
    EACH (node, tree->nodes) {
        EACH (cell, (*node)->cells) {
            Cell *outer = (*node)->timer == &HELD ? NULL : map_get(&below, key_of((*node)->parent), cell->location);
            if (outer)
                outer->exclusive -= cell->inclusive;
        }
    }
    EACH (cell, root->cells)
        tree->locations.items[cell->location].seconds = cell->inclusive =
            cell->location ? -cell->exclusive : ompp->duration;
    EACH (node, tree->nodes) {
        for (size_t i = 0; (*node)->timer->kind && i < (*node)->cells.count; i++) {
            Cell *cell = &(*node)->cells.items[i];
            cell->exclusive += cell->inclusive;
            if (cell->exclusive < -0.02 * cell->inclusive - (*ompp->separator ? 1e-3 : 0.05))
                import_doubt(tree, tree->path,
                             "on thread %u, the parts of the %s at line %d take %g s longer than itself",
                             cell->location, (*node)->timer->kind, (*node)->timer->line, -cell->exclusive);
            cell->exclusive = fmax(cell->exclusive, 0);
        }
    }
    map_free(&below);
}

bool read_ompp(CallTree *tree, const char *path)
{
    Ompp ompp = {.tree = tree};
    Timer *root = add_timer(tree, (Timer){"function", .name = "application", .is_thread = true});
    add_node(tree, &ompp.flat.nodes, root, NULL);
    add_node(tree, &ompp.paths.nodes, root, NULL);
    if (read_lines(tree, path, &ompp.lines) && !read_sections(&ompp))
        fail(&ompp, "the report ends before its overhead analysis; it is cut short");
    if (!(ompp.duration > 0))
        import_error(tree, path, 0, "its header gives no Duration above 0, so there is nothing to rank");
    if (!tree->locations.count)
        PUSH_IN(&tree->arena, tree->locations, (Location){0});
    root->name = tree->command ? tree->command : root->name;
    tree->nodes = ompp.paths.nodes.count > 1 ? ompp.paths.nodes : ompp.flat.nodes;
    tree->tool = "ompP";
    tree->is_measured[BUCKET_region_ctrl] = tree->is_measured[BUCKET_cross_thread_dep_wait] =
        tree->is_measured[BUCKET_cross_thread_dep_ctrl] = true;
    if (!*ompp.separator)
        PUSH_IN(&tree->arena, tree->remarks,
                "ompP's text rounds times to 10 ms. With OMPP_OUTFORMAT=CSV they are exact.");
    if (!tree->has_failed)
        find_exclusive_times(&ompp);
    text_free(&ompp.lines.text);
    map_free(&ompp.timers);
    map_free(&ompp.last_lines);
    map_free(&ompp.flat.by_parent);
    map_free(&ompp.paths.by_parent);
    return !tree->has_failed;
}
