/*
 * The kernel's generic events, counted without PAPI. On a CPU that is newer than its libpfm, PAPI counts nothing at
 * all, although the kernel knows these events there too. The launcher tries them, and the probe counts them.
 */
#ifndef COLLECTOR_COUNTERS_KERNEL_EVENTS_H
#define COLLECTOR_COUNTERS_KERNEL_EVENTS_H

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/tables/layout.h"

typedef struct {
    const char *name; /* as PAPI has it */
    uint32_t type;
    uint64_t config;
} KernelEvent;

typedef struct {
    int number;
    uint64_t id;
} PerfFile;

/*
 * One thread's events. They form one group, which is read at once, unless they are multiplexed. On a hybrid processor
 * an event counts on only one kind of core, so there they are all opened for each kind in turn.
 */
typedef struct {
    PerfFile files[MOST_CORE_KINDS * MOST_COUNTERS];
    uint32_t count, nr_events, group_size;
} KernelEvents;

static inline uint32_t count_core_kinds(const ProbeSettings *settings)
{
    uint32_t count = 1;
    while (count < MOST_CORE_KINDS && settings->core_kinds[count])
        count++;
    return count;
}

static inline bool perf_file_identify(PerfFile *file)
{
    return ioctl(file->number, PERF_EVENT_IOC_ID, &file->id) == 0;
}

/* A program may close a descriptor and open a file under the same number, which must not be read or closed. */
static inline bool perf_file_is_intact(PerfFile file)
{
    PerfFile present = {.number = file.number};
    return perf_file_identify(&present) && present.id == file.id;
}

/* NULL if the kernel has no generic event of this name. */
static inline const KernelEvent *kernel_event_named(const char *name)
{
    enum { READ_MISSES = PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16 };
    static const KernelEvent events[] = {
        {"PAPI_TOT_CYC", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"PAPI_TOT_INS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"perf::CACHE-REFERENCES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
        {"perf::CACHE-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        {"perf::BRANCHES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"perf::BRANCH-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"perf::L1-DCACHE-LOAD-MISSES", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | READ_MISSES},
        {"perf::LLC-LOAD-MISSES", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL | READ_MISSES},
        {"perf::DTLB-LOAD-MISSES", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | READ_MISSES},
        {"perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"perf::FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"perf::MINOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        {"perf::MAJOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    };
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (strcmp(events[i].name, name) == 0)
            return &events[i];
    return NULL;
}

static inline void kernel_events_close(KernelEvents *events)
{
    for (; events->count; events->count--)
        if (perf_file_is_intact(events->files[events->count - 1]))
            close(events->files[events->count - 1].number);
}

/* Starts counting the settings' events from first to before end, on this thread. Gives 0 or an errno. */
static inline int kernel_events_start(KernelEvents *events, const ProbeSettings *settings, uint32_t first, uint32_t end,
                                      bool multiplexes)
{
    enum { KIND_SHIFT = 32 };
    events->nr_events = end - first;
    events->group_size = multiplexes ? 1 : events->nr_events;
    for (events->count = 0; events->count < events->nr_events * count_core_kinds(settings); events->count++) {
        const KernelEvent *event = kernel_event_named(settings->counters[first + events->count % events->nr_events]);
        const uint32_t in_group = events->count % events->group_size;
        const uint64_t kind =
            event && event->type != PERF_TYPE_SOFTWARE ? settings->core_kinds[events->count / events->nr_events] : 0;
        const int leader = in_group ? events->files[events->count - in_group].number : -1;
        struct perf_event_attr attributes = {.type = event ? event->type : PERF_TYPE_MAX,
                                             .size = sizeof attributes,
                                             .config = event ? kind << KIND_SHIFT | event->config : 0,
                                             .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                            PERF_FORMAT_TOTAL_TIME_RUNNING,
                                             .disabled = leader < 0 && !multiplexes,
                                             .exclude_kernel = true,
                                             .exclude_hv = true};
        PerfFile *file = &events->files[events->count];
        file->number = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
        if (file->number < 0 || !perf_file_identify(file)) {
            const int error = errno;
            kernel_events_close(events);
            return error;
        }
    }
    for (uint32_t leader = 0; leader < events->count; leader += events->nr_events)
        if (ioctl(events->files[leader].number, PERF_EVENT_IOC_ENABLE, 0) != 0)
            return errno;
    return 0;
}

/*
 * A count is added over the kinds of core, and scaled to the thread's whole time from that for which it had a counter.
 * False if one is lost, or the group found no room.
 */
static inline bool kernel_events_read(const KernelEvents *events, long long *readings)
{
    struct {
        uint64_t count, enabled, running, values[MOST_COUNTERS];
    } group = {0};
    struct {
        int64_t value, enabled, running;
    } sums[MOST_COUNTERS] = {{0}};
    for (uint64_t done = 0; done < events->count; done += group.count) {
        if (!perf_file_is_intact(events->files[done]) ||
            syscall(SYS_read, events->files[done].number, &group, sizeof group) <= 0 ||
            group.count != events->group_size)
            return false;
        for (uint64_t i = 0, event = done % events->nr_events; i < group.count; i++, event++) {
            sums[event].value += (int64_t)group.values[i];
            sums[event].running += (int64_t)group.running;
            sums[event].enabled = (int64_t)group.enabled;
        }
    }
    for (uint32_t i = 0; i < events->nr_events; i++)
        readings[i] = sums[i].running ? scaled(sums[i].value, sums[i].enabled, sums[i].running) : 0;
    return events->group_size < events->nr_events || sums[0].running;
}

#endif
