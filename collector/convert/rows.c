#include "collector/convert/rows.h"

#include <math.h>

typedef struct {
    Ledger ledger;
    Placer *placer;
    Arena *arena;
    uint32_t process;
    const Lifetime *life;
    double accounted; /* of the present process, in thread time at its usual width */
} Clerk;

static Account *account_of(const Clerk *clerk, const CallPath *context)
{
    return &clerk->ledger.accounts[context->construct->index];
}

static void sums_add(Sums *sum, const Sums *part)
{
    times_add(&sum->times, &part->times);
    sum->idle += part->idle;
    sum->induced_idle += part->induced_idle;
    sum->unmeasured += part->unmeasured;
    sum->mpi_wait += part->mpi_wait;
}

void ledger_book(Ledger *ledger, Arena *arena, const CallPath *context, uint32_t process, uint32_t thread,
                 const Sums *sums)
{
    Account *account = &ledger->accounts[context->construct->index];
    const uint64_t who = (uint64_t)process << 32 | thread;
    ThreadSums *own = map_get(&ledger->threads, key_of(account), who);
    if (!own) {
        own = ARENA_NEW(arena, ThreadSums);
        *own = (ThreadSums){.process = process, .thread = thread};
        map_put(&ledger->threads, key_of(account), who, own);
        PUSH_IN(arena, account->threads, own);
    }
    sums_add(&own->sums, sums);
    sums_add(&account->sums, sums);
    sums_add(&ledger->paths[context->index].sums, sums);
    for (; context; context = context->parent)
        ledger->paths[context->index].is_used = true;
}

static void book(Clerk *clerk, const CallPath *context, uint32_t thread, const Sums *sums)
{
    ledger_book(&clerk->ledger, clerk->arena, context, clerk->process, thread, sums);
}

static void count_executions(const Clerk *clerk, const CallPath *context, uint64_t count)
{
    account_of(clerk, context)->nr_executions += count;
    clerk->ledger.paths[context->index].nr_executions += count;
}

/* With thousands of ranks, they are thinned on the way. */
static void keep_instance(const Clerk *clerk, Account *account, WeightedInstance instance)
{
    enum { MOST_UNTHINNED = 4096 };
    if (account->instances.count == MOST_UNTHINNED)
        thin_instances(&account->instances);
    PUSH_IN(clerk->arena, account->instances, instance);
}

/* Losses weigh most, since the width is there to turn them into wall time. */
static void note_team(const Clerk *clerk, Account *account, const Times *total, uint32_t team_size, uint32_t width)
{
    const double own = (double)own_time(total);
    const double lost = own - (double)(total->of[METRIC_WORK] + total->of[METRIC_PROBE]) +
                        (double)total->of[METRIC_INDUCED] + 1e-6 * own + 1e-3;
    account->least_team = account->least_team && account->least_team < team_size ? account->least_team : team_size;
    account->largest_team = account->largest_team > team_size ? account->largest_team : team_size;
    account->thread_seconds += own + 1e-3;
    account->team_seconds += (own + 1e-3) / team_size;
    account->lost += lost;
    account->lost_wall += lost / (width * clerk->life->concurrency);
}

/* While one thread runs serial code, the others idle; while it is in the probe, that is the probe's cost to all. */
static Sums idle_beside(const Times *serial)
{
    Sums sums = {.idle = serial->of[METRIC_WORK] + serial->of[METRIC_NO_CPU] + serial->of[METRIC_IO] +
                         serial->of[METRIC_MPI]};
    sums.times.of[METRIC_EXCLUSIVE] = serial->of[METRIC_EXCLUSIVE];
    sums.times.of[METRIC_DURATION] = serial->of[METRIC_DURATION];
    sums.times.of[METRIC_PROBE] = serial->of[METRIC_PROBE];
    sums.times.of[METRIC_NO_CPU_WAIT] = serial->of[METRIC_NO_CPU];
    return sums;
}

static void book_serial(Clerk *clerk, const CallPath *context, const Times *times, uint64_t nr_executions,
                        InstanceList instances)
{
    const uint32_t width = clerk->life->width;
    const Sums idle = idle_beside(times);
    Account *account = account_of(clerk, context);
    for (uint32_t thread = 0; thread < width; thread++)
        book(clerk, context, thread, thread ? &idle : &(Sums){.times = *times});
    count_executions(clerk, context, nr_executions);
    note_team(clerk, account, times, 1, width);
    EACH (kept, instances) {
        WeightedInstance copy = *kept;
        const Sums others = idle_beside(&kept->instance.times);
        for (Metric metric = 0; metric < NR_METRICS; metric++)
            copy.instance.times.of[metric] += others.times.of[metric] * (width - 1);
        copy.idle = others.idle * (width - 1);
        keep_instance(clerk, account, copy);
    }
    clerk->accounted += (double)own_time(times) * width;
}

/* The threads that a narrow team leaves over idle in the program, and the region is noted as the cause. */
static void book_narrow_team(Clerk *clerk, const CallPath *context, const Row *row, const Times *total)
{
    const uint32_t usual = clerk->life->width, width = row->key.width;
    for (uint32_t thread = width; thread < usual; thread++)
        book(clerk, clerk->placer->contexts.items[0], thread, &(Sums){.idle = own_time(total) / width});
    if (width < usual)
        book(clerk, context, row->key.thread,
             &(Sums){.induced_idle = total->of[METRIC_WORK] / width * (usual - width)});
    clerk->accounted += (double)own_time(total) * usual / width;
}

static RowSort sort_of(RowKind kind)
{
    return kind == ROW_INTERVAL ? SORT_INTERVAL : kind == ROW_PARALLEL || kind == ROW_TEAMS ? SORT_REGION : SORT_FRAME;
}

static void book_counts(Clerk *clerk, const CallPath *context, const Row *row)
{
    Account *account = account_of(clerk, context);
    const RowSort counting = account->sorts & SORT_REGION  ? SORT_REGION
                             : account->sorts & SORT_FRAME ? SORT_FRAME
                                                           : SORT_INTERVAL;
    if (sort_of(row->key.kind) == counting)
        count_executions(clerk, context, row->nr_executions);
    account->nr_iterations += row->nr_iterations;
    account->has_iterations |= row->nr_iterations > 0;
    account->is_sampled |= row->nr_untimed > 0;
    account->nr_chunks += row->nr_chunks;
    account->nr_tasks += row->nr_tasks;
    if (row->schedule) {
        account->schedule = row->schedule;
        account->chunk_size = row->chunk_size;
    }
}

static void book_instances(const Clerk *clerk, const Placement *placement, const RecordedRow *recorded)
{
    Account *account = account_of(clerk, placement->context);
    const bool closes = recorded->row->key.kind == ROW_INTERVAL && recorded->row->key.role == BARRIER_CLOSING;
    EACH (kept, recorded->instances) {
        WeightedInstance copy = *kept;
        if (closes && !placement->region)
            copy.instance.times.of[METRIC_DURATION] = kept->instance.enclosing;
        keep_instance(clerk, account, copy);
        if (placement->region) {
            copy.instance.times = (Times){.of[METRIC_DURATION] = kept->instance.enclosing};
            keep_instance(clerk, account_of(clerk, placement->region), copy);
        }
    }
}

static void book_scope(Clerk *clerk, const Placement *placement, const RecordedRow *recorded)
{
    const Row *row = recorded->row;
    const CallPath *context = placement->context;
    Account *account = account_of(clerk, context);
    Times times = row->times[0];
    uint64_t nr_executions = row->nr_executions;
    if (placement->is_recursive || placement->is_folded)
        times.of[METRIC_DURATION] = is_scope(context->construct) ? 0 : own_time(&times);
    if (placement->is_folded)
        nr_executions = !is_scope(context->construct) && !account->nr_executions;
    else
        account->is_throttled |= row->is_throttled;
    if (row->key.role == ROLE_IN_SERIAL_CODE) {
        book_serial(clerk, context, &times, nr_executions, recorded->instances);
    } else if (is_scope(context->construct)) {
        book(clerk, context, row->key.thread, &(Sums){.times = times});
        count_executions(clerk, context, nr_executions);
        book_instances(clerk, placement, recorded);
        note_team(clerk, account, &times, row->key.team_size, row->key.width);
    }
}

static void book_row(Clerk *clerk, const Placement *placement, const RecordedRow *recorded)
{
    const Row *row = recorded->row;
    const CallPath *context = placement->context;
    map_put(&clerk->ledger.contexts, clerk->process, row->key.path, placement->context);
    if (row->key.kind >= ROW_USER) {
        book_scope(clerk, placement, recorded);
        return;
    }
    if (row->key.kind == ROW_SERIAL || (row->key.kind == ROW_MPI && row->key.role != ROLE_IN_TEAM)) {
        book_serial(clerk, context, &row->times[0], row->nr_executions, recorded->instances);
        return;
    }
    Account *account = account_of(clerk, context);
    const bool is_outermost_sort = (account->sorts & (sort_of(row->key.kind) - 1)) == 0;
    Times total = {0};
    for (uint32_t i = 0; i < row->nr_times; i++) {
        Sums sums = {.times = row->times[i]};
        if (!is_outermost_sort || placement->is_recursive)
            sums.times.of[METRIC_DURATION] = 0;
        book(clerk, context, row->key.thread + i, &sums);
        times_add(&total, &sums.times);
    }
    book_counts(clerk, context, row);
    book_instances(clerk, placement, recorded);
    note_team(clerk, account, &total, row->key.team_size, row->key.width);
    book_narrow_team(clerk, context, row, &total);
}

/* The probe closes the last serial interval in an exit handler, which a signal or _exit skips. */
static CallPath *unfinished_serial_code(Placer *placer, const RecordedProcess *process, const Lifetime *life)
{
    const bool is_unfinished = process->nr_open_teams == 0 &&
                               life->end + process->paused_time + process->open_serial_time > process->serial_since &&
                               !process->end;
    return is_unfinished && process->rows.count ? place_serial_code(placer, process, process->last_region, 0) : NULL;
}

static void book_process(Clerk *clerk, const RecordedProcess *process, const Placement *placements,
                         const CallPath *last_serial)
{
    const Lifetime *life = clerk->life;
    clerk->accounted = 0;
    map_put(&clerk->ledger.contexts, clerk->process, 0, clerk->placer->contexts.items[0]);
    for (size_t i = 0; i < process->rows.count; i++)
        book_row(clerk, &placements[i], &process->rows.items[i]);
    if (last_serial) {
        WeightedInstance only = {.instance.start = process->serial_since, .weight = 1};
        only.instance.times.of[METRIC_DURATION] = only.instance.times.of[METRIC_WORK] =
            life->end + process->paused_time + process->open_serial_time - process->serial_since;
        book_serial(clerk, last_serial, &only.instance.times, 1, (InstanceList){&only, 1, 1});
    }
    const double rest = fmax((double)(life->end - life->start) - clerk->accounted / life->width, 0);
    for (uint32_t thread = 0; thread < life->width; thread++)
        book(clerk, clerk->placer->contexts.items[0], thread,
             &(Sums){.times.of[METRIC_DURATION] = life->end - life->start, .unmeasured = (int64_t)rest});
}

/* The threads of the run that no process occupied, before the first one's start or between processes, are unmeasured.
 */
static void book_program(Clerk *clerk, const Timeline *timeline)
{
    const CallPath *root = clerk->placer->contexts.items[0];
    Account *account = account_of(clerk, root);
    const int64_t vacant =
        (timeline->end - timeline->start) * timeline->nr_threads - account->sums.times.of[METRIC_DURATION];
    const Sums sums = {.times.of[METRIC_DURATION] = vacant, .unmeasured = vacant};
    sums_add(&account->sums, &sums);
    clerk->ledger.paths[0] = (PathAccount){account->sums, 1, true};
    account->nr_executions = 1;
    account->least_team = account->largest_team = timeline->nr_threads;
    account->thread_seconds = account->lost = timeline->nr_threads;
    account->team_seconds = account->lost_wall = 1;
    PUSH_IN(clerk->arena, account->instances,
            (WeightedInstance){{timeline->start, 0, account->sums.times}, 1, account->sums.idle});
}

Ledger make_ledger(Placer *placer, const RecordedRun *run, const Timeline *timeline)
{
    Clerk clerk = {.placer = placer, .arena = &placer->constructs.arena};
    const size_t count = run->processes.count;
    Placement **placements = arena_allocate(clerk.arena, count * sizeof(Placement *));
    CallPath **last_serial = arena_allocate(clerk.arena, count * sizeof(CallPath *));
    for (size_t i = 0; i < count; i++) {
        placements[i] = place_rows(placer, &run->processes.items[i]);
        last_serial[i] = unfinished_serial_code(placer, &run->processes.items[i], &timeline->processes[i]);
    }
    clerk.ledger.accounts = arena_allocate(clerk.arena, placer->constructs.all.count * sizeof(Account));
    clerk.ledger.paths = arena_allocate(clerk.arena, placer->contexts.count * sizeof(PathAccount));
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < run->processes.items[i].rows.count; row++)
            account_of(&clerk, placements[i][row].context)->sorts |=
                sort_of(run->processes.items[i].rows.items[row].row->key.kind);
    for (clerk.process = 0; clerk.process < count; clerk.process++) {
        clerk.life = &timeline->processes[clerk.process];
        book_process(&clerk, &run->processes.items[clerk.process], placements[clerk.process],
                     last_serial[clerk.process]);
    }
    book_program(&clerk, timeline);
    return clerk.ledger;
}

void ledger_free(Ledger *ledger)
{
    map_free(&ledger->contexts);
    map_free(&ledger->threads);
}
