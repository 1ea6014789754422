#include "collector/recording/run.h"

#include <string.h>

enum { LARGEST_TEAM = 1 << 20 };
static const int64_t LONGEST_TIME = INT64_C(1) << 60; /* 36 years */

typedef struct {
    const char *bytes;
    size_t size;
    Arena *arena;
    RecordedProcess *process;
    size_t budget; /* records cannot overlap, so following them cannot take more than the segment has */
} SegmentView;

static const void *record_at(SegmentView *segment, size_t offset, size_t size)
{
    if (offset % 8 == 0 && offset >= sizeof(ProcessRecord) && offset <= segment->size &&
        size <= segment->size - offset && size <= segment->budget) {
        segment->budget -= size;
        return segment->bytes + offset;
    }
    segment->process->is_damaged = true;
    return NULL;
}

/* Follows a list of records as far as it is sound. */
#define EACH_RECORD(Type, record, first)                                         \
    for (const Type *record = next_record(segment, first, sizeof(Type)); record; \
         record = next_record(segment, record->next, sizeof(Type)))

static const void *next_record(SegmentView *segment, uint32_t offset, size_t size)
{
    return offset ? record_at(segment, offset, size) : NULL;
}

static int64_t plausible(int64_t time)
{
    return time < 0 ? 0 : time < LONGEST_TIME ? time : LONGEST_TIME;
}

static void make_plausible(Times *times)
{
    for (Metric metric = 0; metric < NR_MEASURED_METRICS; metric++)
        times->of[metric] = plausible(times->of[metric]);
}

static void read_instances(SegmentView *segment, size_t offset, RecordedRow *recorded)
{
    const Reservoir *reservoir = &recorded->row->reservoir;
    for (Keep group = 0; group < NR_KEEPS; group++) {
        const size_t count = reservoir->count[group], size = reservoir->capacity[group] * sizeof(Instance);
        const Instance *kept = record_at(segment, offset, size);
        for (size_t i = 0; kept && i < count && i < reservoir->capacity[group]; i++) {
            const bool is_extreme = group != KEPT_BY_CHANCE;
            RecordedInstance copy = {kept[i], is_extreme ? 1 : (double)reservoir->nr_ordinary / (double)count};
            make_plausible(&copy.instance.times);
            copy.instance.start = plausible(copy.instance.start);
            copy.instance.enclosing = plausible(copy.instance.enclosing);
            copy.instance.ordinal = plausible(copy.instance.ordinal);
            PUSH_IN(segment->arena, recorded->instances, copy);
        }
        offset += size;
    }
}

static bool is_sound(const Row *row)
{
    const RowKey *key = &row->key;
    return key->kind < NR_ROW_KINDS && key->role <= BARRIER_UNKNOWN && key->thread < key->team_size &&
           key->team_size <= key->width && key->width <= LARGEST_TEAM &&
           row->nr_times == (key->kind <= ROW_INTERVAL ? key->team_size : 1) && row->schedule < NR_SCHEDULES;
}

static void read_rows(SegmentView *segment, uint32_t offset)
{
    for (const Row *shared = NULL; offset && (shared = record_at(segment, offset, sizeof *shared));) {
        const Row head = *shared;
        const size_t times_size = head.nr_times * sizeof(Times);
        const Times *times = is_sound(&head) ? record_at(segment, offset + sizeof head, times_size) : NULL;
        if (!times) {
            segment->process->is_damaged = true;
            return;
        }
        Row *row = arena_allocate(segment->arena, sizeof head + times_size);
        *row = head;
        for (uint32_t i = 0; i < head.nr_times; i++) {
            row->times[i] = times[i];
            make_plausible(&row->times[i]);
        }
        RecordedRow recorded = {.row = row};
        read_instances(segment, offset + sizeof head + times_size, &recorded);
        PUSH_IN(segment->arena,
                *(head.key.kind >= ROW_THREAD ? &segment->process->thread_rows : &segment->process->rows), recorded);
        segment->process->has_teams |= head.key.kind == ROW_TEAMS;
        offset = head.next;
    }
}

static void read_events(SegmentView *segment, const ThreadRecord *record)
{
    VECTOR(const EventChunk *) chunks = {0};
    EACH_RECORD (EventChunk, next, record->first_chunk)
        PUSH(chunks, next);
    RecordedThread thread = {.is_first = record->is_first};
    thread.events.items = arena_allocate(segment->arena, chunks.count * EVENTS_PER_CHUNK * sizeof(Event));
    EACH (chunk, chunks) {
        for (size_t i = 0, count = (*chunk)->count; i < count && i < EVENTS_PER_CHUNK; i++) {
            Event *event = &thread.events.items[thread.events.count++];
            *event = (*chunk)->events[i];
            event->time = plausible(event->time);
        }
    }
    PUSH_IN(segment->arena, segment->process->threads, thread);
    RELEASE(chunks);
}

static void read_threads(SegmentView *segment, uint32_t offset, bool with_events)
{
    RecordedProcess *process = segment->process;
    EACH_RECORD (ThreadRecord, thread, offset) {
        if (plausible(thread->last_seen) > process->last_seen)
            process->last_seen = plausible(thread->last_seen);
        for (size_t i = 0; i < CPU_MASK_WORDS; i++)
            process->cpus[i] |= thread->cpus[i];
        if (with_events && thread->first_chunk)
            read_events(segment, thread);
    }
}

static void read_figures(SegmentView *segment, uint32_t offset)
{
    EACH_RECORD (FiguresRecord, record, offset) {
        FiguresRecord copy = *record;
        /* Small enough for many to be added up. */
        for (size_t i = 0; i < MOST_VALUES; i++)
            copy.figures.values[i] = plausible(copy.figures.values[i]) % (LONGEST_TIME / 256);
        PUSH_IN(segment->arena, segment->process->figures, copy);
    }
}

static void read_memory(SegmentView *segment, const ProcessRecord *record)
{
    RecordedProcess *process = segment->process;
    EACH_RECORD (VariableRecord, variable, atomic_load(&record->first_variable))
        if (variable->kind <= VARIABLE_HEAP)
            PUSH_IN(segment->arena, process->variables, *variable);
    process->memory_method = atomic_load(&record->memory_method) % (MEMORY_EXACT + 1);
    memcpy(process->why_unprotected, record->why_unprotected, NAME_SIZE - 1);
}

static int by_id(const void *a, const void *b)
{
    return ORDER(((const RecordedName *)a)->id, ((const RecordedName *)b)->id);
}

static void read_annotations(SegmentView *segment, const ProcessRecord *record)
{
    enum { LONGEST_NAME = 1023 };
    RecordedProcess *process = segment->process;
    EACH_RECORD (ValueRecord, value, atomic_load(&record->first_value))
        PUSH_IN(segment->arena, process->values, *value);
    EACH_RECORD (NameRecord, name, atomic_load(&record->first_name)) {
        const size_t room = (size_t)(segment->bytes + segment->size - name->text),
                     length = strnlen(name->text, room < LONGEST_NAME ? room : LONGEST_NAME);
        const char *text = memcpy(arena_allocate(segment->arena, length + 1), name->text, length);
        PUSH_IN(segment->arena, process->names, (RecordedName){name->id, name->site, text});
    }
    SORT(process->names, by_id);
    process->unbegun_region = atomic_load(&record->unbegun_region);
    process->unended_region = atomic_load(&record->unended_region);
    process->paused_time = plausible(record->paused_time);
    process->paused_since = plausible(record->paused_since);
}

const RecordedName *name_with(const RecordedProcess *process, Site id)
{
    return process->names.count ? bsearch(&(RecordedName){.id = id}, process->names.items, process->names.count,
                                          sizeof(RecordedName), by_id)
                                : NULL;
}

uint32_t flags_of_any(const RecordedRun *run)
{
    uint32_t flags = 0;
    EACH (process, run->processes)
        flags |= process->flags;
    return flags;
}

const char *obstacle_of_any(const RecordedRun *run, Obstacle obstacle)
{
    EACH (process, run->processes)
        if (process->obstacles[obstacle][0])
            return process->obstacles[obstacle];
    return NULL;
}

bool has_only_serial_code(const RecordedRun *run)
{
    return (!run->processes.count || run->has_only_bystander) && !run->nr_lost;
}

const ModuleRecord *module_of(const RecordedProcess *process, Site site)
{
    const size_t number = site >> SITE_MODULE_SHIFT;
    return number < process->modules.count ? process->modules.items[number] : NULL;
}

static const ModuleRecord *read_module(SegmentView *segment, uint32_t offset)
{
    const ModuleRecord *shared = next_record(segment, offset, sizeof *shared);
    if (!shared)
        return NULL;
    const size_t room = segment->size - offset - sizeof *shared,
                 length = strnlen(shared->path, room < 4096 ? room : 4096);
    ModuleRecord *module = arena_allocate(segment->arena, sizeof *module + length + 1);
    memcpy(module, shared, sizeof *module + length);
    if (module->build_id_size > MOST_BUILD_ID_BYTES)
        module->build_id_size = 0;
    return module;
}

static const int64_t *read_histogram(Arena *arena, const int64_t *shared)
{
    int64_t *times = arena_allocate(arena, (MOST_COUNTED_THREADS + 1) * sizeof *times);
    for (size_t count = 0; count <= MOST_COUNTED_THREADS; count++)
        times[count] = plausible(shared[count]);
    return times;
}

bool read_segment(const char *segment, size_t size, bool with_events, Arena *arena, RecordedProcess *process)
{
    if (size < sizeof(ProcessRecord) || !atomic_load((const _Atomic uint32_t *)segment)) /* is_ready */
        return false;
    const ProcessRecord *record = (const ProcessRecord *)segment;
    *process = (RecordedProcess){.pid = record->pid,
                                 .start = plausible(record->start),
                                 .end = plausible(atomic_load(&record->end)),
                                 .flags = atomic_load(&record->flags),
                                 .peak_memory = plausible(record->peak_memory),
                                 .cpu_time = plausible(record->cpu_time),
                                 .trace_end = plausible(atomic_load(&record->trace_end)),
                                 .mpi_started = plausible(record->mpi_started),
                                 .sample_period = most(SAMPLE_PERIOD, record->longest_sample_period)};
    process->settings = arena_string(arena, record->settings, strnlen(record->settings, sizeof record->settings));
    for (Obstacle obstacle = 0; obstacle < NR_OBSTACLES; obstacle++)
        memcpy(process->obstacles[obstacle], record->obstacles[obstacle], NAME_SIZE - 1);
    if (record->rank >= 0 && record->rank < record->nr_ranks) {
        process->rank = record->rank;
        process->nr_ranks = record->nr_ranks;
    }
    SegmentView reader = {segment, size, arena, process, size};
    read_rows(&reader, atomic_load(&record->first_row));
    read_threads(&reader, atomic_load(&record->first_thread), with_events);
    read_figures(&reader, atomic_load(&record->first_figures));
    read_memory(&reader, record);
    read_annotations(&reader, record);
    if (process->flags & PROCESS_HAS_PLAIN_THREADS) {
        process->time_by_running = read_histogram(arena, record->time_by_running);
        process->time_by_busy = read_histogram(arena, record->time_by_busy);
    }
    /* After the rows, so that a snapshot counts no serial time twice and knows every module that they name. */
    process->serial_since = plausible(atomic_load(&record->serial_since));
    process->open_serial_time = plausible(record->open_serial_time);
    process->nr_open_teams = atomic_load(&record->nr_open_teams);
    process->last_region = atomic_load(&record->last_region);
    for (size_t number = 1; number <= MOST_MODULES; number++) {
        const ModuleRecord *module = read_module(&reader, atomic_load(&record->modules[number - 1]));
        while (module && process->modules.count <= number)
            PUSH_IN(arena, process->modules, process->modules.count == number ? module : NULL);
    }
    return true;
}

RecordedProcess *read_block(RecordedRun *run, const char *bytes, size_t size, Arena *arena)
{
    RecordedProcess process;
    if (read_segment(bytes, size, run->has_events, arena, &process)) {
        PUSH_IN(arena, run->processes, process);
        return &LAST(run->processes);
    }
    if (run->processes.count)
        read_stacks(bytes, size, LAST(run->processes).start, arena, &LAST(run->processes).stacks);
    return NULL;
}
