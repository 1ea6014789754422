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

enum { DEFAULT_SEGMENT_KIB = 256 * 1024, MOST_SEGMENT_KIB = 4095 * 1024, MOST_SEGMENTS = 4096 };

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

bool shared_tables_create(SharedTables *tables, const Recording *recording)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    if (!choose_sizes(tables, recording->settings.trace_limit, diagnostics))
        return false;
    TablesHeader header = {TABLES_MAGIC, tables->segment_size, tables->nr_segments, 0, recording->settings};
    tables->stacks = recording->has_stacks ? stack_collector_start(&header.settings) : NULL;
    tables->file = memfd_create("aslcheck", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (tables->file >= 0 &&
        ftruncate(tables->file, (off_t)(TABLES_HEADER_SIZE + tables->segment_size * tables->nr_segments)) == 0 &&
        pwrite(tables->file, &header, sizeof header, 0) == sizeof header &&
        fcntl(tables->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        return true;
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "cannot create the recorder's tables in memory: %s", strerror(errno));
    shared_tables_close(tables);
    return false;
}

void shared_tables_close(const SharedTables *tables)
{
    if (tables->file >= 0)
        close(tables->file);
    stack_collector_free(tables->stacks);
}

typedef bool SegmentReader(const char *segment, size_t size, void *context);

/* Address space may be limited, so this is the part in use, and what a running process may add while that is read. */
static size_t size_to_map(const SharedTables *tables, off_t offset)
{
    enum { ROOM_TO_GROW = 16 << 20 };
    uint64_t used = 0;
    const bool is_known = pread(tables->file, &used, sizeof used, offset + (off_t)offsetof(ProcessRecord, used)) > 0;
    return is_known && used < tables->segment_size && used + ROOM_TO_GROW < tables->segment_size ? used + ROOM_TO_GROW
                                                                                                 : tables->segment_size;
}

static void read_stacks_of(const SharedTables *tables, const ProcessRecord *process, SegmentReader *read, void *context)
{
    Text stacks = {0};
    stack_collector_write(tables->stacks, process->pid, process->start, &stacks);
    while (stacks.length % CACHE_LINE_SIZE)
        text_add_bytes(&stacks, "", 1);
    if (stacks.length)
        read(stacks.bytes, stacks.length, context);
    text_free(&stacks);
}

/* Gives how many processes have none that could be read. */
static uint32_t read_segments(const SharedTables *tables, SegmentReader *read, void *context, bool is_for_copy)
{
    TablesHeader header = {0};
    const uint32_t nr_claims =
        pread(tables->file, &header, sizeof header, 0) == sizeof header ? atomic_load(&header.nr_claims) : 0;
    uint32_t nr_lost = nr_claims;
    for (uint32_t i = 0; i < nr_claims && i < tables->nr_segments; i++) {
        const off_t offset = (off_t)(TABLES_HEADER_SIZE + i * tables->segment_size);
        const size_t size = size_to_map(tables, offset);
        char *segment = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_NORESERVE, tables->file, offset);
        if (segment != MAP_FAILED) {
            const uint64_t used = atomic_load(&((const ProcessRecord *)segment)->used);
            nr_lost -= read(segment, is_for_copy && used < size ? used : size, context);
            read_stacks_of(tables, (const ProcessRecord *)segment, read, context);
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
    RecordedProcess *process = read_block(&reading->run, segment, size, reading->arena);
    if (process)
        process->is_alive = !process->end && is_alive(process->pid);
    return process;
}

RecordedRun shared_tables_read(const SharedTables *tables, bool with_events, Arena *arena)
{
    Reading reading = {.run.has_events = with_events, .arena = arena};
    const uint32_t nr_lost = read_segments(tables, add_process, &reading, false);
    reading.run.nr_lost = nr_lost;
    finish_reading(&reading.run);
    return reading.run;
}

static bool add_copy(const char *segment, size_t size, void *copy)
{
    const uint64_t length = size / 64 * 64;
    text_add_bytes(copy, (const char *)&length, sizeof length);
    text_add_bytes(copy, segment, length);
    return true;
}

uint32_t shared_tables_copy(const SharedTables *tables, Text *copy)
{
    return read_segments(tables, add_copy, copy, true);
}
