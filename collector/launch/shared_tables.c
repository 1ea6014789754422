#include "collector/launch/shared_tables.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/number.h"

enum { DEFAULT_SEGMENT_KIB = 256 * 1024, MOST_SEGMENT_KIB = 4095 * 1024, MOST_SEGMENTS = 4096, LARGEST_TEAM = 1 << 20 };

static const int64_t LONGEST_TIME = INT64_C(1) << 60; /* 36 years */
static const char SIZE_VARIABLE[] = "ASLCHECK_TABLE_KIB";

static bool choose_sizes(SharedTables *tables, uint32_t trace_limit, Diagnostics *diagnostics)
{
    double kibibytes = DEFAULT_SEGMENT_KIB;
    const char *wanted = getenv(SIZE_VARIABLE);
    if (wanted && (!parse_number(wanted, &kibibytes) || kibibytes < 64 || kibibytes > MOST_SEGMENT_KIB)) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "%s is '%s'; expected a number from 64 to %d", SIZE_VARIABLE,
                 wanted, MOST_SEGMENT_KIB);
        return false;
    }
    /* The file is sparse, but a limit on file sizes counts it all. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    const uint64_t room = limit.rlim_cur > TABLES_HEADER_SIZE ? limit.rlim_cur - TABLES_HEADER_SIZE : 0;
    const uint64_t size = (uint64_t)fmin(kibibytes + 1024.0 * trace_limit, MOST_SEGMENT_KIB) * 1024;
    tables->segment_size = (size < room ? size : room) / TABLES_HEADER_SIZE * TABLES_HEADER_SIZE;
    if (tables->segment_size == 0) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "the limit on file sizes (ulimit -f) leaves no room to record; 128 KiB is the least");
        return false;
    }
    tables->nr_segments =
        room / tables->segment_size < MOST_SEGMENTS ? (uint32_t)(room / tables->segment_size) : MOST_SEGMENTS;
    return true;
}

bool shared_tables_create(SharedTables *tables, const ProbeSettings *settings, Diagnostics *diagnostics)
{
    if (!choose_sizes(tables, settings->trace_limit, diagnostics))
        return false;
    const TablesHeader header = {TABLES_MAGIC, tables->segment_size, tables->nr_segments, 0, *settings};
    tables->file = memfd_create("aslcheck", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (tables->file >= 0 &&
        ftruncate(tables->file, (off_t)(TABLES_HEADER_SIZE + tables->segment_size * tables->nr_segments)) == 0 &&
        pwrite(tables->file, &header, sizeof header, 0) == sizeof header &&
        fcntl(tables->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        return true;
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "cannot create the recorder's tables in memory: %s", strerror(errno));
    if (tables->file >= 0)
        close(tables->file);
    return false;
}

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
        PUSH_IN(segment->arena, segment->process->rows, recorded);
        segment->process->has_teams |= head.key.kind == ROW_TEAMS;
        offset = head.next;
    }
}

static void read_events(SegmentView *segment, const ThreadRecord *record)
{
    VECTOR(const EventChunk *) chunks = {0};
    const EventChunk *next = NULL;
    for (uint32_t offset = record->first_chunk; offset && (next = record_at(segment, offset, sizeof *next));
         offset = next->next)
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

static void read_threads(SegmentView *segment, uint32_t offset)
{
    RecordedProcess *process = segment->process;
    for (const ThreadRecord *thread = NULL; offset && (thread = record_at(segment, offset, sizeof *thread));
         offset = thread->next) {
        if (plausible(thread->last_seen) > process->last_seen)
            process->last_seen = plausible(thread->last_seen);
        for (size_t i = 0; i < CPU_MASK_WORDS; i++)
            process->cpus[i] |= thread->cpus[i];
        if (thread->first_chunk)
            read_events(segment, thread);
    }
}

static void read_figures(SegmentView *segment, uint32_t offset)
{
    for (const FiguresRecord *record = NULL; offset && (record = record_at(segment, offset, sizeof *record));
         offset = record->next) {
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
    const VariableRecord *variable = NULL;
    for (uint32_t offset = atomic_load(&record->first_variable);
         offset && (variable = record_at(segment, offset, sizeof *variable)); offset = variable->next)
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
    const ValueRecord *value = NULL;
    for (uint32_t offset = atomic_load(&record->first_value);
         offset && (value = record_at(segment, offset, sizeof *value)); offset = value->next)
        PUSH_IN(segment->arena, process->values, *value);
    const NameRecord *name = NULL;
    for (uint32_t offset = atomic_load(&record->first_name);
         offset && (name = record_at(segment, offset, sizeof *name)); offset = name->next) {
        const size_t room = segment->size - offset - sizeof *name,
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

const ModuleRecord *module_of(const RecordedProcess *process, Site site)
{
    const size_t number = site >> SITE_MODULE_SHIFT;
    return number < process->modules.count ? process->modules.items[number] : NULL;
}

static const ModuleRecord *read_module(SegmentView *segment, uint32_t offset)
{
    const ModuleRecord *shared = offset ? record_at(segment, offset, sizeof *shared) : NULL;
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

bool read_segment(const char *segment, size_t size, Arena *arena, RecordedProcess *process)
{
    const ProcessRecord *record = (const ProcessRecord *)segment;
    if (size < sizeof *record || !atomic_load(&record->is_ready))
        return false;
    *process = (RecordedProcess){.pid = record->pid,
                                 .start = plausible(record->start),
                                 .end = plausible(atomic_load(&record->end)),
                                 .flags = atomic_load(&record->flags),
                                 .peak_memory = plausible(record->peak_memory),
                                 .cpu_time = plausible(record->cpu_time),
                                 .trace_end = plausible(atomic_load(&record->trace_end)),
                                 .mpi_started = plausible(record->mpi_started)};
    if (record->rank >= 0 && record->rank < record->nr_ranks) {
        process->rank = record->rank;
        process->nr_ranks = record->nr_ranks;
    }
    SegmentView reader = {segment, size, arena, process, size};
    read_rows(&reader, atomic_load(&record->first_row));
    read_threads(&reader, atomic_load(&record->first_thread));
    read_figures(&reader, atomic_load(&record->first_figures));
    read_memory(&reader, record);
    read_annotations(&reader, record);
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

static int by_start(const void *a, const void *b)
{
    return ORDER(((const RecordedProcess *)a)->start, ((const RecordedProcess *)b)->start);
}

static void drop_bystanders(RecordedRun *run)
{
    size_t nr_members = 0;
    const RecordedProcess *busiest = NULL;
    EACH (process, run->processes) {
        if (!(process->flags & PROCESS_IS_BYSTANDER))
            run->processes.items[nr_members++] = *process;
        else if (!busiest || process->cpu_time > busiest->cpu_time)
            busiest = process;
    }
    run->has_only_bystander = !nr_members && busiest;
    if (run->has_only_bystander)
        run->processes.items[nr_members++] = *busiest;
    run->processes.count = nr_members;
}

static int by_rank(const void *a, const void *b)
{
    const RecordedProcess *first = a, *second = b;
    const int order = ORDER(first->nr_ranks ? first->rank : INT32_MAX, second->nr_ranks ? second->rank : INT32_MAX);
    return order ? order : by_start(a, b);
}

void finish_reading(RecordedRun *run)
{
    drop_bystanders(run);
    SORT(run->processes, by_rank);
    for (size_t i = 1; i < run->processes.count; i++) {
        if (run->processes.items[i].nr_ranks && run->processes.items[i].rank == run->processes.items[i - 1].rank) {
            SORT(run->processes, by_start);
            return;
        }
    }
}

typedef bool SegmentReader(const char *segment, size_t size, void *context);

/* Gives how many processes have none that could be read. */
static uint32_t read_segments(const SharedTables *tables, SegmentReader *read, void *context)
{
    TablesHeader header = {0};
    const uint32_t nr_claims =
        pread(tables->file, &header, sizeof header, 0) == sizeof header ? atomic_load(&header.nr_claims) : 0;
    uint32_t nr_lost = nr_claims;
    for (uint32_t i = 0; i < nr_claims && i < tables->nr_segments; i++) {
        const off_t offset = (off_t)(TABLES_HEADER_SIZE + i * tables->segment_size);
        /* Under a limit on address space, the part in use may fit where the whole does not. */
        char *segment = MAP_FAILED;
        size_t size = tables->segment_size;
        while ((segment = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_NORESERVE, tables->file, offset)) ==
                   MAP_FAILED &&
               size > TABLES_HEADER_SIZE)
            size /= 2;
        if (segment != MAP_FAILED) {
            nr_lost -= read(segment, size, context);
            munmap(segment, size);
        }
    }
    return nr_lost;
}

typedef struct {
    RecordedRun run;
    Arena *arena;
} Reading;

/* A zombie still has an entry, but no executable. */
static bool is_alive(int pid)
{
    char path[64], target[2];
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, target, sizeof target) >= 0;
}

static bool add_process(const char *segment, size_t size, void *context)
{
    Reading *reading = context;
    RecordedProcess process;
    if (!read_segment(segment, size, reading->arena, &process))
        return false;
    process.is_alive = !process.end && is_alive(process.pid);
    PUSH_IN(reading->arena, reading->run.processes, process);
    return true;
}

RecordedRun shared_tables_read(const SharedTables *tables, Arena *arena)
{
    Reading reading = {.arena = arena};
    const uint32_t nr_lost = read_segments(tables, add_process, &reading);
    reading.run.nr_lost = nr_lost;
    finish_reading(&reading.run);
    return reading.run;
}

static bool add_copy(const char *segment, size_t size, void *copy)
{
    const uint64_t used = atomic_load(&((const ProcessRecord *)segment)->used),
                   length = (used < size ? used : size) / 64 * 64;
    text_add_bytes(copy, (const char *)&length, sizeof length);
    text_add_bytes(copy, segment, length);
    return true;
}

uint32_t shared_tables_copy(const SharedTables *tables, Text *copy)
{
    return read_segments(tables, add_copy, copy);
}
