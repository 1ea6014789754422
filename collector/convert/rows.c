/* Adds the rows of all processes to the accounts of their constructs. */
#include "collector/convert/conversion.h"

#include <math.h>
#include <string.h>

#include "collector/constructs/serial_places.h"
#include "collector/constructs/work_holders.h"
#include "collector/convert/disturbance.h"

/* In a wider team, brief serial code lists only the thread that ran it, or its rows would outnumber all others. */
enum { WIDEST_LISTED_TEAM = 64 };
static const double BRIEF_SERIAL_SHARE = 0.01;

/* One process's rows are being added. */
typedef struct {
    Conversion *conversion;
    uint32_t process;
    const Lifetime *life;
    double accounted;  /* in thread time at its usual width */
    double *idle_from; /* by thread: what it and all after it spent beside narrower teams */
    Sums unlisted;     /* what each thread but the first spent in serial code that has no row for it */
} RowPass;

static ConstructFacts *facts_of(const RowPass *pass, const CallPath *path)
{
    return &pass->conversion->facts[path->construct->index];
}

static void add(const RowPass *pass, const CallPath *path, uint32_t thread, const Sums *sums)
{
    account_add(&pass->conversion->threads, pass->conversion->paths[path->index], pass->process, thread, sums);
}

static void add_to_program(const RowPass *pass, uint32_t thread, const Sums *sums)
{
    add(pass, pass->conversion->placer.paths.items[0], thread, sums);
}

static void add_instance(const RowPass *pass, const CallPath *path, const RecordedInstance *kept, Sums sums)
{
    Conversion *conversion = pass->conversion;
    keep_instance(conversion->arena, &conversion->accounts[path->construct->index].instances,
                  &(WeightedInstance){kept->instance.start - conversion->timeline.start, kept->weight, sums,
                                      kept->instance.ordinal});
}

/* Losses weigh most, since the width is there to turn them into wall time. */
static void note_team(const RowPass *pass, ConstructFacts *facts, const Sums *total, uint32_t team_size, uint32_t width)
{
    const double own = own_time(total);
    const double lost =
        own - (total->of[METRIC_work] + total->of[METRIC_probe]) + total->of[METRIC_induced_wait] + 1e-6 * own + 1e-3;
    facts->least_team = facts->least_team && facts->least_team < team_size ? facts->least_team : team_size;
    facts->largest_team = facts->largest_team > team_size ? facts->largest_team : team_size;
    facts->thread_seconds += own + 1e-3;
    facts->team_seconds += (own + 1e-3) / team_size;
    facts->lost += lost;
    facts->lost_wall += lost / (width * pass->life->concurrency);
}

static void add_serial(RowPass *pass, const CallPath *path, const Sums *sums, const RecordedRow *recorded)
{
    const uint32_t width = pass->life->width;
    const Sums idle = idle_beside_serial_code(sums);
    const bool lists_all = width <= WIDEST_LISTED_TEAM ||
                           own_time(sums) >= BRIEF_SERIAL_SHARE * (double)(pass->life->end - pass->life->start);
    for (uint32_t thread = 0; thread < (lists_all ? width : 1); thread++)
        add(pass, path, thread, thread ? &idle : sums);
    if (!lists_all) {
        Sums others = {0};
        for (Metric metric = 0; metric < NR_METRICS; metric++)
            others.of[metric] = idle.of[metric] * (width - 1);
        account_add_whole(pass->conversion->paths[path->index], &others);
        sums_add(&pass->unlisted, &idle);
    }
    note_team(pass, facts_of(pass, path), sums, 1, width);
    EACH (kept, recorded->instances) {
        Sums whole = sums_of_times(&kept->instance.times);
        const Sums other = idle_beside_serial_code(&whole);
        for (Metric metric = 0; metric < NR_METRICS; metric++)
            whole.of[metric] += other.of[metric] * (width - 1);
        add_instance(pass, path, kept, whole);
    }
    pass->accounted += own_time(sums) * width;
}

static void add_narrow_team(RowPass *pass, const CallPath *path, const Row *row, const Sums *total)
{
    const uint32_t usual = pass->life->width, width = row->key.width;
    const Sums each = idle_beside_team(total, width);
    if (width < usual) {
        pass->idle_from[width] += each.of[METRIC_idle];
        add(pass, path, row->key.thread,
            &(Sums){.of[METRIC_induced_idle] = each.of[METRIC_induced_idle] * (usual - width)});
    }
    pass->accounted += own_time(total) * usual / width;
}

static RowSort sort_of(RowKind kind)
{
    return kind == ROW_INTERVAL ? SORT_INTERVAL : kind == ROW_PARALLEL || kind == ROW_TEAMS ? SORT_REGION : SORT_FRAME;
}

static void add_counts(const RowPass *pass, const CallPath *path, const Row *row)
{
    ConstructFacts *facts = facts_of(pass, path);
    const RowSort counting = facts->sorts & SORT_REGION  ? SORT_REGION
                             : facts->sorts & SORT_FRAME ? SORT_FRAME
                                                         : SORT_INTERVAL;
    if (sort_of(row->key.kind) == counting || !facts->sorts)
        add(pass, path, row->key.thread, &(Sums){.nr_executions = (double)row->nr_executions});
    facts->nr_iterations += row->nr_iterations;
    facts->is_sampled |= row->nr_untimed > 0;
    facts->nr_chunks += row->nr_chunks;
    facts->nr_tasks += row->nr_tasks;
    if (row->schedule) {
        facts->schedule = row->schedule;
        facts->chunk_size = row->chunk_size;
    }
}

/* What was charged to a single whose end was not seen is the imbalance of the loop that has absorbed it. */
static Sums corrected_sums(const Placement *placement, const Row *row, const Times *times)
{
    Sums sums = sums_of_times(times);
    if (placement->is_absorbed)
        sums.of[METRIC_duration] = sums.of[METRIC_held] = sums.of[METRIC_induced_wait] = 0;
    double passed_on = 0;
    for (uint32_t i = 0; placement->absorbed_wait > 0 && i < row->nr_times; i++)
        passed_on += (double)(row->times[i].of[METRIC_passed_on_wait] - row->times[i].of[METRIC_no_cpu_wait]);
    if (passed_on > 0)
        sums.of[METRIC_passed_on_wait] -= floor(fmin(1, placement->absorbed_wait / passed_on) *
                                                (sums.of[METRIC_passed_on_wait] - sums.of[METRIC_no_cpu_wait]));
    return sums;
}

static void add_instances(const RowPass *pass, const Placement *placement, const RecordedRow *recorded)
{
    const bool closes = recorded->row->key.kind == ROW_INTERVAL && recorded->row->key.role == BARRIER_CLOSING;
    EACH (kept, recorded->instances) {
        Sums sums = corrected_sums(placement, recorded->row, &kept->instance.times);
        if (closes && !placement->region)
            sums.of[METRIC_duration] = (double)kept->instance.enclosing;
        add_instance(pass, placement->path, kept, sums);
        if (placement->region)
            add_instance(pass, placement->region, kept,
                         (Sums){.of[METRIC_duration] = (double)kept->instance.enclosing});
    }
}

static void add_scope(RowPass *pass, const Placement *placement, const RecordedRow *recorded, Sums sums)
{
    const RowKey *key = &recorded->row->key;
    const CallPath *path = placement->path;
    if (placement->is_recursive || placement->is_folded)
        sums.of[METRIC_duration] = is_scope(path->construct) ? 0 : own_time(&sums);
    if (placement->is_folded)
        sums.nr_executions =
            !is_scope(path->construct) && !pass->conversion->accounts[path->construct->index].sums.nr_executions;
    else
        facts_of(pass, path)->is_throttled |= recorded->row->is_throttled;
    if (key->role == ROLE_IN_SERIAL_CODE) {
        add_serial(pass, path, &sums, recorded);
    } else if (is_scope(path->construct)) {
        add(pass, path, key->thread, &sums);
        add_instances(pass, placement, recorded);
        note_team(pass, facts_of(pass, path), &sums, key->team_size, key->width);
    }
}

/* A combined construct has no code beside its loop, which libomp takes long to set up for a team of one. */
static bool is_mere_set_up(const Construct *construct, const ConstructFacts *facts, const RowKey *key)
{
    return key->kind == ROW_INTERVAL && key->team_size == 1 && facts->sorts & SORT_FRAME && construct->directive &&
           strcmp(construct->kind, "parallel for") == 0;
}

static void add_construct(RowPass *pass, const Placement *placement, const RecordedRow *recorded)
{
    const Row *row = recorded->row;
    ConstructFacts *facts = facts_of(pass, placement->path);
    const bool is_outermost_sort = (facts->sorts & (sort_of(row->key.kind) - 1)) == 0;
    Sums total = {0};
    for (uint32_t i = 0; i < row->nr_times; i++) {
        Sums sums = corrected_sums(placement, row, &row->times[i]);
        if (is_mere_set_up(placement->path->construct, facts, &row->key)) {
            sums.of[METRIC_region_ctrl] += sums.of[METRIC_work];
            sums.of[METRIC_work] = 0;
        }
        charge_disturbance(&row->key, &sums);
        if (!is_outermost_sort || placement->is_recursive)
            sums.of[METRIC_duration] = 0;
        add(pass, placement->path, row->key.thread + i, &sums);
        sums_add(&total, &sums);
    }
    if (placement->counted) {
        add_counts(pass, placement->counted, row);
        note_team(pass, facts_of(pass, placement->counted), &(Sums){0}, row->key.team_size, row->key.width);
    }
    if (!placement->is_absorbed) {
        add_counts(pass, placement->path, row);
        add_instances(pass, placement, recorded);
    }
    note_team(pass, facts, &total, row->key.team_size, row->key.width);
    add_narrow_team(pass, placement->path, row, &total);
}

/* The buckets of such a process are its threads' roles', as those of a team are its constructs'. */
static void add_beside_plain_threads(const RowPass *pass, const Placement *placement, const RowKey *key,
                                     const Sums *sums)
{
    if (key->kind == ROW_SERIAL || placement->is_folded)
        return;
    const Sums outline = {.of = {[METRIC_duration] = placement->is_recursive ? 0 : sums->of[METRIC_duration],
                                 [METRIC_exclusive] = sums->of[METRIC_exclusive]},
                          sums->nr_executions};
    account_add_whole(pass->conversion->paths[placement->path->index], &outline);
    note_team(pass, facts_of(pass, placement->path), &outline, 1, 1);
}

static void add_row(RowPass *pass, const Placement *placement, const RecordedRow *recorded)
{
    const RowKey *key = &recorded->row->key;
    map_put(&pass->conversion->paths_of_rows, pass->process, key->path, placement->path);
    Sums sums = sums_of_times(&recorded->row->times[0]);
    sums.nr_executions = (double)recorded->row->nr_executions;
    if (pass->conversion->run->processes.items[pass->process].plain_width)
        add_beside_plain_threads(pass, placement, key, &sums);
    else if (key->kind >= ROW_USER)
        add_scope(pass, placement, recorded, sums);
    else if (key->kind == ROW_SERIAL || (key->kind == ROW_MPI && key->role != ROLE_IN_TEAM))
        add_serial(pass, placement->path, &sums, recorded);
    else
        add_construct(pass, placement, recorded);
}

/* The probe ends the last serial code in an exit handler, which a signal or _exit skips. */
static int64_t unfinished_serial_time(const RecordedProcess *process, const Lifetime *life)
{
    const bool is_unfinished = process->nr_open_teams == 0 && !process->end && process->rows.count;
    return is_unfinished ? life->end + process->paused_time + process->open_serial_time - process->serial_since : 0;
}

static void add_idle_threads(RowPass *pass)
{
    Conversion *conversion = pass->conversion;
    double idle = 0;
    pass->unlisted.of[METRIC_duration] = 0;
    for (uint32_t thread = 0; thread < pass->life->width; thread++) {
        idle += pass->idle_from[thread];
        if (idle > 0)
            add_to_program(pass, thread, &(Sums){.of[METRIC_idle] = idle});
        if (thread && own_time(&pass->unlisted) > 0)
            sums_add(&account_of_thread(&conversion->threads, conversion->accounts, pass->process, thread)->sums,
                     &pass->unlisted);
    }
}

static void add_process(RowPass *pass, const Placement *placements, const CallPath *last_serial)
{
    pass->idle_from = arena_allocate(pass->conversion->arena, pass->life->width * sizeof *pass->idle_from);
    const RecordedProcess *process = &pass->conversion->run->processes.items[pass->process];
    map_put(&pass->conversion->paths_of_rows, pass->process, 0, pass->conversion->placer.paths.items[0]);
    for (size_t i = 0; i < process->rows.count; i++)
        add_row(pass, &placements[i], &process->rows.items[i]);
    pass->accounted += account_thread_rows(pass->conversion, pass->process);
    if (last_serial && !process->plain_width) {
        RecordedInstance only = {.instance = {process->serial_since, .ordinal = 1}, .weight = 1};
        only.instance.times.of[METRIC_duration] = only.instance.times.of[METRIC_work] =
            unfinished_serial_time(process, pass->life);
        Sums sums = sums_of_times(&only.instance.times);
        sums.nr_executions = 1;
        add_serial(pass, last_serial, &sums, &(RecordedRow){.instances = {&only, 1, 1}});
    }
    add_idle_threads(pass);
    const double length = (double)(pass->life->end - pass->life->start),
                 rest = fmax(length - pass->accounted / pass->life->width, 0);
    const double width = pass->life->width;
    if (process->plain_width)
        account_add_whole(pass->conversion->paths[0],
                          &(Sums){.of = {[METRIC_duration] = width * length,
                                         [METRIC_unmeasured] = process->end ? 0 : floor(width * rest),
                                         [METRIC_idle] = process->end ? floor(width * rest) : 0}});
    for (uint32_t thread = 0; !process->plain_width && thread < pass->life->width; thread++)
        add_to_program(pass, thread, &(Sums){.of = {[METRIC_duration] = length, [METRIC_unmeasured] = floor(rest)}});
}

/* The run's threads that no process occupied, before the first one's start or between processes, are unmeasured. */
static void complete_program(Conversion *conversion)
{
    const Timeline *timeline = &conversion->timeline;
    Sums *sums = &conversion->accounts[0].sums;
    const double vacant = (double)(timeline->end - timeline->start) * timeline->nr_threads - sums->of[METRIC_duration];
    sums_add(sums, &(Sums){.of = {[METRIC_duration] = vacant, [METRIC_unmeasured] = vacant}});
    sums->nr_executions = 1;
    conversion->paths[0]->sums = *sums;
    conversion->paths[0]->is_used = true;
    keep_instance(conversion->arena, &conversion->accounts[0].instances, &(WeightedInstance){0, 1, *sums, 1});
    ConstructFacts *facts = conversion->facts;
    facts->least_team = facts->largest_team = timeline->nr_threads;
    facts->thread_seconds = facts->lost = timeline->nr_threads;
    facts->team_seconds = facts->lost_wall = 1;
}

static void open_accounts(Conversion *conversion)
{
    Arena *arena = conversion->arena;
    conversion->nr_constructs = conversion->placer.constructs.all.count;
    conversion->accounts = arena_allocate(arena, conversion->nr_constructs * sizeof(Account));
    conversion->facts = arena_allocate(arena, conversion->nr_constructs * sizeof(ConstructFacts));
    conversion->paths = arena_allocate(arena, conversion->placer.paths.count * sizeof(PathAccount *));
    EACH (path, conversion->placer.paths)
        conversion->paths[(*path)->index] =
            account_add_path(arena, &conversion->accounts[(*path)->construct->index],
                             (*path)->parent ? conversion->paths[(*path)->parent->index] : NULL);
}

static Placement *place_by_evidence(Placer *placer, const RecordedProcess *process)
{
    Placement *placements = place_rows(placer, process);
    RowSamples samples = {placer, .process = process};
    row_samples_start(&samples);
    move_to_work_holders(&samples, placements);
    place_serial_rows(&samples, placements);
    row_samples_free(&samples);
    return placements;
}

static void note_sort(Conversion *conversion, const Placement *placement, RowKind kind)
{
    if (!placement->is_absorbed)
        conversion->facts[placement->path->construct->index].sorts |= sort_of(kind);
}

void account_rows(Conversion *conversion)
{
    const RecordedProcess *processes = conversion->run->processes.items;
    const size_t count = conversion->run->processes.count;
    Placement **placements = arena_allocate(conversion->arena, count * sizeof(Placement *));
    CallPath **last_serial = arena_allocate(conversion->arena, count * sizeof(CallPath *));
    for (size_t i = 0; i < count; i++) {
        placements[i] = place_by_evidence(&conversion->placer, &processes[i]);
        if (unfinished_serial_time(&processes[i], &conversion->timeline.processes[i]) > 0)
            last_serial[i] = place_serial_code(&conversion->placer, &processes[i], processes[i].last_region, 0);
    }
    place_thread_rows(conversion);
    open_accounts(conversion);
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < processes[i].rows.count; row++)
            note_sort(conversion, &placements[i][row], processes[i].rows.items[row].row->key.kind);
    for (uint32_t i = 0; i < count; i++)
        add_process(&(RowPass){conversion, i, &conversion->timeline.processes[i], .accounted = 0}, placements[i],
                    last_serial[i]);
    complete_program(conversion);
}
