/*
 * Turns the census of plain threads into buckets. The run's width times its wall time is what there was to use. Of
 * that, the threads' CPU time is work; a CPU that stood idle goes to the lock or the barrier at which a thread was held
 * up, else to the join that was waiting for the last thread, else to the threads that ran meanwhile.
 */
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "collector/constructs/serial_places.h"
#include "collector/constructs/thread_places.h"
#include "collector/convert/conversion.h"

/* A first thread that runs beside others for less of its time than this is no stage of a pipeline, but serial code. */
static const double LEAST_STAGE_OVERLAP = 0.1;

/* The rows of one construct in one process, added up. */
typedef struct {
    CallPath *path;
    const RowKey *key;
    double values[MOST_VALUES];
    double nr_executions, lifetime, held, probe;
    double waiting, scarce_waiting; /* of a role, in its waits */
    const char *function, *name, *module;
} PlainPart;

struct PlainThreads {
    VECTOR(PlainPart *) roles, waits;
    PlainPart *first, *peers; /* the latter: a role whose function the first thread runs too */
    CallPath *serial;
    Map by_path;
};

typedef struct PlainThreads PlainThreads;

static PlainPart *part_for(Conversion *conversion, PlainThreads *plain, const RowKey *key, CallPath *path)
{
    PlainPart *part = map_obtain(&plain->by_path, key_of(path), 1, conversion->arena, sizeof *part);
    if (!part->path) {
        *part = (PlainPart){path, key, .values[THREAD_FIRST_START] = key->kind == ROW_THREAD ? INFINITY : 0};
        PUSH_IN(conversion->arena, *(key->kind == ROW_THREAD ? &plain->roles : &plain->waits), part);
    }
    map_put(&plain->by_path, key->path, 0, part);
    return part;
}

static void place_role(Conversion *conversion, PlainThreads *plain, const RecordedProcess *process, const RowKey *key)
{
    Placer *placer = &conversion->placer;
    Symbols *symbols = &placer->constructs.symbols;
    const UsersCall call = key->other ? users_call_of(symbols, process, key->path, key->other) : (UsersCall){0};
    const char *function = key->other ? function_of_role(symbols, process, key) : NULL;
    const char *name = !key->other ? "main thread"
                       : function  ? intern_format(conversion->interner, "thread %s", function)
                                   : NULL;
    Construct *construct = construct_at_place(&placer->constructs, "thread", call.code, call.place,
                                              name ? intern(conversion->interner, name) : NULL);
    PlainPart *role = part_for(conversion, plain, key, place_within(placer, placer->paths.items[0], construct).path);
    const ModuleRecord *module = module_of(process, key->scope ? key->scope : key->site);
    role->function = function;
    role->module = module ? intern(conversion->interner, path_basename(module->path)) : NULL;
    plain->first = key->other ? plain->first : role;
}

/* A wait stands below the program, so that its threads are one team whatever their roles. */
static void place_wait(Conversion *conversion, PlainThreads *plain, const RecordedProcess *process, const RowKey *key)
{
    static const char *const kinds[] = {[WAIT_LOCK] = "lock",
                                        [WAIT_BARRIER] = "barrier",
                                        [WAIT_JOIN] = "join",
                                        [WAIT_QUEUE] = "wait",
                                        [WAIT_OUTSIDE] = "wait"};
    Placer *placer = &conversion->placer;
    const UsersCall call = users_call_of(&placer->constructs.symbols, process, key->path, key->site);
    Construct *construct = construct_at_place(&placer->constructs, kinds[key->role], call.code, call.place, NULL);
    if (key->role == WAIT_LOCK)
        describe_lock(&placer->constructs.symbols, process, key->path, construct);
    part_for(conversion, plain, key, place_within(placer, placer->paths.items[0], construct).path);
}

static void add_figures(PlainPart *part, const Figures *figures, Interner *interner)
{
    for (size_t i = 0; i < MOST_VALUES; i++) {
        const double value = (double)figures->values[i];
        if (part->key->kind != ROW_THREAD || i < THREAD_FIRST_START)
            part->values[i] += value;
        else if (i == THREAD_LAST_END)
            part->values[i] = fmax(part->values[i], value);
        else if (value || part->key->other == 0)
            part->values[i] = fmin(part->values[i], value);
    }
    if (!part->name && figures->example[0])
        part->name = intern_bytes(interner, (const char *)figures->example,
                                  strnlen((const char *)figures->example, sizeof figures->example));
}

static void add_up(Conversion *conversion, PlainThreads *plain, const RecordedProcess *process)
{
    Map roles_of_waits = {0};
    EACH (recorded, process->thread_rows) {
        const Row *row = recorded->row;
        PlainPart *part = map_get(&plain->by_path, row->key.path, 0),
                  *role = map_get(&plain->by_path, row->key.parent_path, 0);
        if (role && row->key.kind == ROW_THREAD_WAIT)
            map_put(&roles_of_waits, row->key.path, 0, role);
        if (!part)
            continue;
        part->nr_executions += (double)row->nr_executions;
        part->lifetime += (double)row->times[0].of[METRIC_duration];
        part->held += (double)row->times[0].of[METRIC_held];
        part->probe += (double)row->times[0].of[METRIC_probe];
    }
    EACH (record, process->figures) {
        if (record->figures.subject.kind != FIGURES_THREAD && record->figures.subject.kind != FIGURES_WAITS)
            continue;
        PlainPart *part = map_get(&plain->by_path, record->path, 0), *role = map_get(&roles_of_waits, record->path, 0);
        if (part)
            add_figures(part, &record->figures, conversion->interner);
        if (role) {
            role->waiting += (double)record->figures.values[WAITS_TIME];
            role->scarce_waiting +=
                part && part->key->role == WAIT_QUEUE ? (double)record->figures.values[WAITS_SCARCE] : 0;
        }
    }
    map_free(&roles_of_waits);
}

static bool is_stage(const PlainPart *first)
{
    return first->values[THREAD_OVERLAP] > LEAST_STAGE_OVERLAP * first->values[THREAD_ALLOTTED];
}

static double idle_time(const double *values, size_t share, double width)
{
    return fmax(0, width * values[share] - values[share + 1]);
}

/* The first thread's time alone is serial code, unless most of it holds up a pipeline. */
static bool is_mostly_serial(const PlainPart *first, double width)
{
    return !is_stage(first) ||
           idle_time(first->values, THREAD_ALONE_SHARE, width) > idle_time(first->values, THREAD_STAGE_SHARE, width);
}

/* Beside OpenMP or MPI, what the first thread has handed over is of the serial code before its first region. */
static CallPath *set_up_of(Conversion *conversion, const RecordedProcess *process)
{
    EACH (recorded, process->rows)
        if (recorded->row->key.kind == ROW_SERIAL && !recorded->row->key.other)
            return place_serial_code(&conversion->placer, process, 0, recorded->row->key.site);
    return NULL;
}

static void place_process(Conversion *conversion, PlainThreads *plain, const RecordedProcess *process)
{
    for (size_t i = process->thread_rows.count; i-- > 0;) {
        const RowKey *key = &process->thread_rows.items[i].row->key;
        if (map_get(&plain->by_path, key->path, 0))
            continue;
        if (key->kind == ROW_THREAD && key->role == PERIOD_USUAL)
            place_role(conversion, plain, process, key);
        else if (key->kind == ROW_THREAD_WAIT && process->plain_width)
            place_wait(conversion, plain, process, key);
    }
    add_up(conversion, plain, process);
    EACH (role, plain->roles)
        if (plain->first && (*role)->function && process->plain_width &&
            role_works_in(&conversion->placer.constructs.symbols, process, plain->first->key, (*role)->function))
            plain->peers = *role;
    if (!process->plain_width) {
        plain->serial = set_up_of(conversion, process);
    } else if (process->plain_width > 1 && plain->first &&
               (plain->peers || is_mostly_serial(plain->first, usual_nr_busy(process)))) {
        plain->serial = place_serial_code(&conversion->placer, process, 0, 0);
        RowSamples samples = {&conversion->placer, .process = process};
        row_samples_start(&samples);
        place_by_samples(&samples, plain->first->key->path + UINT64_C(2) * PERIOD_SOLO, plain->serial->construct);
        row_samples_free(&samples);
    }
}

void place_thread_rows(Conversion *conversion)
{
    const size_t count = conversion->run->processes.count;
    conversion->plain = arena_allocate(conversion->arena, (count + 1) * sizeof *conversion->plain);
    for (size_t i = 0; i < count; i++)
        if (conversion->run->processes.items[i].time_by_busy)
            place_process(conversion, &conversion->plain[i], &conversion->run->processes.items[i]);
}

/* One process's parts are being added. */
typedef struct {
    Conversion *conversion;
    const PlainThreads *plain;
    const RecordedProcess *process;
    const Lifetime *life;
    double busy; /* the width by the census, which counts threads in unseen waits too */
    double accounted, silence;
} PlainPass;

static void book(PlainPass *pass, const CallPath *path, Sums sums)
{
    ConstructFacts *facts = &pass->conversion->facts[path->construct->index];
    const double width = pass->life->width;
    sums.of[METRIC_duration] = fmax(sums.of[METRIC_duration], own_time(&sums));
    account_add_whole(pass->conversion->paths[path->index], &sums);
    facts->least_team = facts->largest_team = pass->life->width;
    facts->thread_seconds += width;
    facts->team_seconds += 1;
    facts->lost += width * pass->life->concurrency;
    facts->lost_wall += 1;
    pass->accounted += own_time(&sums);
}

/* With one thread's worth of work, no other CPU counts as idle. */
static double if_parallel(const PlainPass *pass, double lost)
{
    return pass->life->width > 1 ? lost : 0;
}

static double idle_beside(const PlainPass *pass, const PlainPart *role, ThreadValue share)
{
    const double *values = role->values,
                 seen = fmax(0, 1 - values[THREAD_UNSEEN_WAIT] / fmax(values[THREAD_ALLOTTED], 1));
    return if_parallel(pass, seen * idle_time(values, share, pass->busy));
}

static double share_due_to_locks(const PlainPart *role)
{
    return fmin(1, role->values[THREAD_PASSED_ON] /
                       fmax(role->values[THREAD_STAGE_SHARE] + role->values[THREAD_ALONE_SHARE], 1));
}

static double passed_on_beside(const PlainPass *pass, const PlainPart *role)
{
    return share_due_to_locks(role) *
           (idle_beside(pass, role, THREAD_ALONE_SHARE) + idle_beside(pass, role, THREAD_STAGE_SHARE));
}

static void book_role(PlainPass *pass, const PlainPart *role, double creating)
{
    const double *values = role->values, own = 1 - share_due_to_locks(role);
    double rest = fmax(0, values[THREAD_CPU_TIME] - creating);
    double alone = own * idle_beside(pass, role, THREAD_ALONE_SHARE),
           stage = own * idle_beside(pass, role, THREAD_STAGE_SHARE);
    Sums sums = {
        .of = {[METRIC_region_ctrl] = values[THREAD_STARTING], [METRIC_passed_on_wait] = passed_on_beside(pass, role)},
        role->nr_executions};
    rest -= sums.of[METRIC_probe] = fmin(rest, values[THREAD_PROBE]);
    rest -= sums.of[METRIC_io] = fmin(rest, values[THREAD_IO]);
    if (role == pass->plain->first && pass->plain->serial) {
        Sums serial = {.of[METRIC_idle] = alone + (is_stage(role) ? 0 : stage), .nr_executions = 1};
        rest -= serial.of[METRIC_work] = fmin(rest, serial.of[METRIC_idle] / (pass->busy - 1));
        book(pass, pass->plain->serial, serial);
        stage = is_stage(role) ? stage : 0;
        alone = 0;
    }
    sums.of[METRIC_work] = rest;
    sums.of[METRIC_region_wait] = alone + stage + sums.of[METRIC_passed_on_wait];
    if (role == pass->plain->first && pass->plain->peers) {
        book(pass, pass->plain->peers->path,
             (Sums){.of = {[METRIC_region_wait] = sums.of[METRIC_region_wait],
                           [METRIC_passed_on_wait] = sums.of[METRIC_passed_on_wait]}});
        sums.of[METRIC_region_wait] = sums.of[METRIC_passed_on_wait] = 0;
    }
    book(pass, role->path, sums);
}

static double wait_at(const PlainPass *pass, const PlainPart *wait)
{
    const double *values = wait->values;
    return if_parallel(pass, wait->key->role == WAIT_JOIN      ? idle_time(values, WAITS_JOIN_SHARE, pass->busy)
                             : wait->key->role == WAIT_BARRIER ? fmax(0, values[WAITS_HELD_UP] - values[WAITS_WAKING])
                                                               : 0);
}

static double passed_on_at(const PlainPass *pass, const PlainPart *wait)
{
    const double whole = wait->values[wait->key->role == WAIT_JOIN ? WAITS_JOIN_SHARE : WAITS_HELD_UP];
    return whole > 0 ? wait_at(pass, wait) * fmin(1, wait->values[WAITS_PASSED_ON] / whole) : 0;
}

/* Each second at a lock has caused so much more waiting elsewhere. */
static double lock_echo(const PlainPass *pass)
{
    double passed_on = 0, at_locks = 0;
    EACH (role, pass->plain->roles)
        passed_on += passed_on_beside(pass, *role);
    EACH (wait, pass->plain->waits) {
        passed_on += passed_on_at(pass, *wait);
        at_locks += (*wait)->key->role == WAIT_LOCK ? (*wait)->values[WAITS_HELD_UP] : 0;
    }
    return at_locks > 0 ? passed_on / at_locks : 0;
}

static void book_wait(PlainPass *pass, const PlainPart *wait, double lifetimes, double echo)
{
    const double *values = wait->values, held_up = if_parallel(pass, values[WAITS_HELD_UP]);
    Sums sums = {.of = {[METRIC_region_wait] = wait_at(pass, wait), [METRIC_passed_on_wait] = passed_on_at(pass, wait)},
                 wait->nr_executions};
    if (wait->key->role == WAIT_LOCK) {
        sums.of[METRIC_cross_thread_dep_wait] = held_up;
        sums.of[METRIC_induced_wait] = echo * held_up;
        sums.of[METRIC_held] = wait->held;
        sums.of[METRIC_probe] = wait->probe;
    } else if (wait->key->role == WAIT_BARRIER) {
        sums.of[METRIC_region_ctrl] = held_up - sums.of[METRIC_region_wait];
        sums.of[METRIC_duration] = values[WAITS_CYCLE];
    } else if (wait->key->role == WAIT_JOIN) {
        sums.of[METRIC_duration] = lifetimes + sums.of[METRIC_region_wait];
    }
    sums.of[METRIC_region_ctrl] += pass->life->width * values[WAITS_SILENCE];
    pass->silence += values[WAITS_SILENCE];
    book(pass, wait->path, sums);
}

static void book_process(PlainPass *pass)
{
    const PlainThreads *plain = pass->plain;
    double creating = 0, lifetimes = 0, lacking = 0, unseen = 0;
    EACH (role, plain->roles) {
        const double *values = (*role)->values;
        creating += values[THREAD_STARTING];
        lifetimes += *role == plain->first ? 0 : values[THREAD_ALLOTTED];
        lacking += values[THREAD_ALLOTTED] - values[THREAD_CPU_TIME] - values[THREAD_UNSEEN_WAIT];
        unseen += values[THREAD_UNSEEN_WAIT];
    }
    EACH (role, plain->roles)
        book_role(pass, *role, *role == plain->first ? creating : 0);
    const double echo = lock_echo(pass);
    EACH (wait, plain->waits)
        book_wait(pass, *wait, lifetimes, echo);
    const double width = pass->life->width;
    double room = fmax(0, width * (double)(pass->life->end - pass->life->start) - pass->accounted);
    Sums rest = {0};
    room -= rest.of[METRIC_no_cpu] = fmin(room, fmax(0, lacking - creating));
    rest.of[METRIC_sleeping] =
        fmin(room, width * fmax(0, (double)pass->process->time_by_busy[0] - pass->silence) + unseen);
    account_add_whole(pass->conversion->paths[0], &rest);
    pass->accounted += own_time(&rest);
}

static void map_paths(Conversion *conversion, const PlainThreads *plain, uint32_t index)
{
    const RecordedProcess *process = &conversion->run->processes.items[index];
    EACH (recorded, process->thread_rows) {
        const RowKey *key = &recorded->row->key;
        const PeriodKind period = key->kind == ROW_THREAD ? key->role : PERIOD_USUAL;
        const PlainPart *part = map_get(&plain->by_path, key->path - UINT64_C(2) * period, 0);
        /* Among its peers, the first thread may be alone mainly because it is late, and that is its own work. */
        const bool is_serial =
            part && part == plain->first && plain->serial &&
            (!process->plain_width || (period == PERIOD_SOLO && is_mostly_serial(part, usual_nr_busy(process))));
        if (part)
            map_put(&conversion->paths_of_rows, index, key->path, is_serial ? plain->serial : part->path);
        if (part && period != PERIOD_USUAL && !is_serial)
            map_put(&conversion->late_paths, index, key->path,
                    (part == plain->first && plain->peers ? plain->peers : part)->path);
        EACH (kept, recorded->instances)
            if (part && !is_serial)
                keep_instance(conversion->arena, &conversion->accounts[part->path->construct->index].instances,
                              &(WeightedInstance){kept->instance.start - conversion->timeline.start, kept->weight,
                                                  sums_of_times(&kept->instance.times), kept->instance.ordinal});
    }
    /* The first thread's last figures come after its role has ended. */
    EACH (recorded, process->rows)
        if (process->plain_width && plain->first && recorded->row->key.kind == ROW_SERIAL)
            map_put(&conversion->paths_of_rows, index, recorded->row->key.path, plain->first->path);
}

double account_thread_rows(Conversion *conversion, uint32_t process)
{
    const RecordedProcess *recorded = &conversion->run->processes.items[process];
    const PlainThreads *plain = &conversion->plain[process];
    PlainPass pass = {conversion, plain, recorded, &conversion->timeline.processes[process],
                      .busy = recorded->plain_width ? usual_nr_busy(recorded) : 0};
    map_paths(conversion, plain, process);
    if (recorded->plain_width)
        book_process(&pass);
    EACH (role, plain->roles)
        if (!recorded->plain_width && *role != plain->first)
            book(&pass, (*role)->path, (Sums){.nr_executions = (*role)->nr_executions});
    return pass.accounted;
}

static void add_seconds(Store *store, Value object, AttributeId attribute, double nanoseconds)
{
    put(store, object, attribute, float_value(number_or(get(store, object, attribute), 0) + nanoseconds / 1e9));
}

static void put_role(Conversion *conversion, const PlainPart *role, bool has_main, double offset)
{
    Store *store = conversion->store;
    const Value summary = conversion->accounts[role->path->construct->index].summary;
    if (!is_defined(summary))
        return;
    if (!is_defined(get(store, summary, ATTR_role)))
        put(store, summary, ATTR_role, store_add(store, CLASS_ThreadRole));
    const Value stored = get(store, summary, ATTR_role);
    const double first = isinf(role->values[THREAD_FIRST_START]) ? 0 : role->values[THREAD_FIRST_START];
    put_string(store, stored, ATTR_name, role->name);
    put_string(store, stored, ATTR_function, role->function);
    put_string(store, stored, ATTR_module, role->module);
    if (has_main)
        put(store, stored, ATTR_includes_main, bool_value(true));
    put(store, stored, ATTR_start,
        float_value(fmin(number_or(get(store, stored, ATTR_start), INFINITY), fmax(0, first + offset) / 1e9)));
    put(store, stored, ATTR_end,
        float_value(fmax(number_or(get(store, stored, ATTR_end), 0), (role->values[THREAD_LAST_END] + offset) / 1e9)));
    add_seconds(store, stored, ATTR_lifetime, role->lifetime);
    add_seconds(store, stored, ATTR_cpu_time, role->values[THREAD_CPU_TIME]);
    add_seconds(store, stored, ATTR_waiting, role->waiting);
    add_seconds(store, stored, ATTR_starved, role->scarce_waiting);
}

static void put_concurrency(Conversion *conversion)
{
    Store *store = conversion->store;
    ValueList levels = {0};
    for (size_t count = 0; count <= MOST_COUNTED_THREADS; count++) {
        double time = 0;
        EACH (process, conversion->run->processes)
            time += (double)process->time_by_running[count];
        if (time <= 0)
            continue;
        PUSH_IN(conversion->arena, levels, store_add(store, CLASS_Concurrency));
        put(store, LAST(levels), ATTR_nr_running, int_value((int64_t)count));
        put(store, LAST(levels), ATTR_seconds, seconds_value(time));
    }
    put_set(store, conversion->experiment, ATTR_concurrency, levels);
}

void put_thread_roles(Conversion *conversion)
{
    Store *store = conversion->store;
    for (size_t i = 0; i < conversion->run->processes.count; i++) {
        PlainThreads *plain = &conversion->plain[i];
        EACH (role, plain->roles)
            put_role(conversion, *role, *role == plain->peers,
                     (double)(conversion->run->processes.items[i].start - conversion->timeline.start));
        EACH (wait, plain->waits) {
            const Value summary = conversion->accounts[(*wait)->path->construct->index].summary;
            add_seconds(store, summary, ATTR_time_in_call, (*wait)->values[WAITS_TIME]);
            if ((*wait)->key->role == WAIT_QUEUE)
                add_seconds(store, summary, ATTR_starved, (*wait)->values[WAITS_SCARCE]);
        }
        map_free(&plain->by_path);
    }
    if (conversion->run->has_only_plain_threads)
        put_concurrency(conversion);
}
