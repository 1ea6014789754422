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

/* One thread's events. They form one group, which is read at once, unless they are multiplexed. */
typedef struct {
    PerfFile files[MOST_COUNTERS];
    uint32_t count, group_size;
} KernelEvents;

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
    events->group_size = multiplexes ? 1 : end - first;
    for (events->count = 0; first + events->count < end; events->count++) {
        const KernelEvent *event = kernel_event_named(settings->counters[first + events->count]);
        const int leader = events->count && !multiplexes ? events->files[0].number : -1;
        struct perf_event_attr attributes = {.type = event ? event->type : PERF_TYPE_MAX,
                                             .size = sizeof attributes,
                                             .config = event ? event->config : 0,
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
    return ioctl(events->files[0].number, PERF_EVENT_IOC_ENABLE, 0) == 0 ? 0 : errno;
}

/* A count is scaled up by the time for which it had no counter. False if one is lost, or none found room. */
static inline bool kernel_events_read(const KernelEvents *events, long long *readings)
{
    struct {
        uint64_t count, enabled, running, values[MOST_COUNTERS];
    } group = {0};
    for (uint64_t done = 0; done < events->count; done += group.count) {
        if (!perf_file_is_intact(events->files[done]) ||
            syscall(SYS_read, events->files[done].number, &group, sizeof group) <= 0 ||
            group.count != events->group_size || (group.count == events->count && !group.running))
            return false;
        const double scale = group.running ? (double)group.enabled / (double)group.running : 0;
        for (uint64_t i = 0; i < group.count; i++)
            readings[done + i] = (long long)((double)group.values[i] * scale);
    }
    return true;
}

#endif
