/* A process attaches to the tables when it first uses OpenMP, so shells and other bystanders cost nothing. */
#include "collector/probe/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum { MAPPING_STEP = 256 * 1024, LARGEST_BOOKKEEPING_COST = 25 };

uint64_t clock_scale;
int64_t (*modelled_clock)(void);
_Atomic bool is_paused;
int64_t clock_cost, ordered_clock_cost, bookkeeping_cost;

static char tables_path[64];
static ProbeSettings settings;
static CpuReading first_reading;
static char obstacles[NR_OBSTACLES][NAME_SIZE];
static SpinLock attaching;
static bool has_tried;
static ProcessRecord *attached, *partly_mapped;
static _Atomic size_t nr_mapped_bytes;
static SpinLock growing;

/* Asking for the pages now turns a lack of memory into a full table, where touching them would raise SIGBUS. */
static bool reserve(char *start, size_t size)
{
    const int saved = errno;
    const size_t misalignment = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    const bool reserved = raw_madvise(start - misalignment, size + misalignment, MADV_POPULATE_WRITE) == 0 ||
                          (errno != ENOMEM && errno != EFAULT);
    errno = saved;
    return reserved;
}

static bool map_up_to(ProcessRecord *process, size_t end)
{
    if (process != partly_mapped || end <= nr_mapped_bytes)
        return true;
    const int saved = errno;
    const size_t wanted = (size_t)least((int64_t)((end / MAPPING_STEP + 1) * MAPPING_STEP), (int64_t)process->capacity);
    spin_lock(&growing);
    if (end > nr_mapped_bytes && raw_mremap(process, nr_mapped_bytes, wanted, 0) != MAP_FAILED)
        nr_mapped_bytes = wanted;
    spin_unlock(&growing);
    errno = saved;
    return end <= nr_mapped_bytes;
}

void *process_allocate(ProcessRecord *process, size_t size)
{
    size = (size + 63) & ~(size_t)63;
    if (!(atomic_load(&process->flags) & PROCESS_TABLES_FULL)) {
        const uint64_t offset = atomic_fetch_add(&process->used, size);
        if (offset + size <= process->capacity && map_up_to(process, offset + size) &&
            reserve((char *)process + offset, size))
            return (char *)process + offset;
    }
    process_flag(process, PROCESS_TABLES_FULL);
    return NULL;
}

uint32_t process_offset(const ProcessRecord *process, const void *record)
{
    return (uint32_t)((const char *)record - (const char *)process);
}

void process_link(ProcessRecord *process, _Atomic uint32_t *first, uint32_t *next, const void *record)
{
    *next = atomic_load(first);
    while (!atomic_compare_exchange_weak(first, next, process_offset(process, record))) {
    }
}

uint64_t address_space_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : 0;
}

/*
 * Under a limit, address space that is only reserved is taken from the program too. Then the mapping starts small, and
 * grows in place. Halfway down from the stack, nothing else comes in its way.
 */
static ProcessRecord *map_segment(int file, const TablesHeader *header, uint32_t index)
{
    const bool grows = address_space_limit() && header->segment_size > MAPPING_STEP;
    const size_t size = grows ? MAPPING_STEP : header->segment_size;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only a hint
    void *place = grows ? (void *)((uintptr_t)&size / 2 / MAPPING_STEP * MAPPING_STEP) : NULL;
    ProcessRecord *process = raw_mmap(place, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file,
                                      (off_t)(TABLES_HEADER_SIZE + index * header->segment_size));
    if (process == MAP_FAILED)
        return NULL;
    raw_madvise(process, size, MADV_DONTDUMP);
    if (!reserve((char *)process, sizeof *process))
        return NULL;
    process->capacity = header->segment_size;
    nr_mapped_bytes = size;
    partly_mapped = grows ? process : NULL;
    return process;
}

/* The path outlives the launcher, whose process id may be reused: only its sealed memory file will do. */
static int open_tables(void)
{
    const int file = tables_path[0] ? open(tables_path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
    uint64_t magic = 0;
    if (file < 0 || (fcntl(file, F_GET_SEALS) > 0 && pread(file, &magic, sizeof magic, 0) > 0 && magic == TABLES_MAGIC))
        return file;
    close(file);
    return -1;
}

static ProcessRecord *claim_segment(void)
{
    DEFER_CANCELLATION;
    const int file = open_tables();
    if (file < 0)
        return NULL;
    TablesHeader *header = raw_mmap(NULL, sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ProcessRecord *process = NULL;
    if (header != MAP_FAILED) {
        const uint32_t index = atomic_fetch_add(&header->nr_claims, 1);
        process = index < header->nr_segments ? map_segment(file, header, index) : NULL;
        raw_munmap(header, sizeof *header);
    }
    close(file);
    return process;
}

static inline int64_t cost_of_reading(int64_t (*read)(void))
{
    enum { BATCHES = 8, READINGS = 32 };
    int64_t cost = INT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        const int64_t start = read();
        volatile int64_t last = start;
        for (int i = 0; i < READINGS; i++)
            last = read();
        cost = least(cost, (last - start) / READINGS);
    }
    return cost;
}

static void measure_clock(void)
{
    clock_cost = cost_of_reading(clock_now);
    ordered_clock_cost = cost_of_reading(clock_in_order);
    bookkeeping_cost = least(2 * clock_cost, LARGEST_BOOKKEEPING_COST);
}

/* Wrappers that were under way at the fork go on writing, to blank memory. */
void process_after_fork(void)
{
    if (attached)
        (void)raw_mmap(attached, nr_mapped_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    attached = NULL;
    has_tried = false;
    spin_reset(&growing);
    spin_reset(&attaching);
    first_reading = cpu_read();
}

/* Another library's constructor may use OpenMP before the probe's has run. */
static void start(void)
{
    if (first_reading.at)
        return;
    char *path = getenv(TABLES_VARIABLE);
    if (path)
        clock_scale = strtoull(path, &path, 10);
    if (path && strlen(path) < sizeof tables_path)
        memcpy(tables_path, path, strlen(path) + 1);
    first_reading = cpu_read();
}

bool process_has_room_for_bystander(void)
{
    TablesHeader header;
    const int file = open_tables();
    const bool has_room = file >= 0 && pread(file, &header, offsetof(TablesHeader, settings), 0) > 0 &&
                          header.nr_claims <= header.nr_segments / 8;
    if (file >= 0)
        close(file);
    return has_room;
}

ProcessRecord *process_if_attached(void)
{
    return attached;
}

/* Threads that come at once each read the same bytes, so none waits for another, which may be in the program's code. */
bool process_read_settings(void)
{
    static _Atomic bool has_read;
    static PER_THREAD bool is_reading;
    if (has_read || is_reading)
        return has_read;
    is_reading = true;
    DEFER_CANCELLATION;
    const int saved = errno;
    start();
    const int file = open_tables();
    if (file >= 0 && pread(file, &settings, sizeof settings, offsetof(TablesHeader, settings)) != sizeof settings)
        settings = (ProbeSettings){0};
    if (file >= 0)
        close(file);
    errno = saved;
    has_read = true;
    return true;
}

const ProbeSettings *process_settings(void)
{
    process_read_settings();
    return &settings;
}

CpuReading process_first_reading(void)
{
    return first_reading;
}

void process_note_obstacle(Obstacle obstacle, const char *name)
{
    spin_lock(&attaching);
    if (!obstacles[obstacle][0])
        snprintf(obstacles[obstacle], NAME_SIZE, "%s", name);
    if (attached)
        memcpy(attached->obstacles, obstacles, sizeof obstacles);
    spin_unlock(&attaching);
}

/* The thread count is recorded apart, and the others change nothing about the run. */
static bool is_setting(const char *variable)
{
    static const char *const left_out[] = {"OMP_NUM_THREADS=", "OMP_DISPLAY_", "OMP_AFFINITY_FORMAT=", "OMP_TOOL"};
    for (size_t i = 0; i < sizeof left_out / sizeof *left_out; i++)
        if (strncmp(variable, left_out[i], strlen(left_out[i])) == 0)
            return false;
    return strncmp(variable + (*variable == 'G'), "OMP_", strlen("OMP_")) == 0 ||
           strncmp(variable, "KMP_", strlen("KMP_")) == 0;
}

static void note_settings(ProcessRecord *process)
{
    size_t used = 0;
    for (char **variable = environ; variable && *variable; variable++) {
        const size_t length = is_setting(*variable) ? strcspn(*variable, "\n") : 0;
        if (length && used + length + 1 < sizeof process->settings) {
            memcpy(process->settings + used, *variable, length);
            process->settings[used + length] = '\n';
            used += length + 1;
        }
    }
}

ProcessRecord *process_attach(void)
{
    const int saved = errno;
    spin_lock(&attaching);
    if (!has_tried) {
        has_tried = true;
        start();
        measure_clock();
        ProcessRecord *process = claim_segment();
        if (process) {
            process->pid = getpid();
            note_settings(process);
            memcpy(process->obstacles, obstacles, sizeof obstacles);
            process->start = first_reading.at;
            process->paused_since = is_paused ? first_reading.at : 0; /* by its parent */
            atomic_store(&process->serial_since, first_reading.at);
            atomic_store(&process->used, sizeof *process);
            atomic_store(&process->is_ready, true);
        }
        attached = process;
    }
    spin_unlock(&attaching);
    errno = saved;
    return attached;
}
