#include "collector/probe/host/cpu_time.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

CpuReading cpu_read(void)
{
    const int saved = errno;
    struct rusage usage = {0};
    struct timespec used = {0};
    /* A modelled thread always has a CPU, and the kernel's figures would be those of the crowded machine. */
    const bool is_known =
        !modelled_clock && getrusage(RUSAGE_THREAD, &usage) == 0 && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0;
    const int64_t now = clock_now();
    errno = saved;
    return (CpuReading){now,
                        is_known ? nanoseconds_of(used) : now,
                        usage.ru_nvcsw,
                        usage.ru_nivcsw,
                        usage.ru_stime.tv_sec * 1000 * MILLISECOND + usage.ru_stime.tv_usec * MICROSECOND,
                        usage.ru_minflt,
                        cpu_has_met_denormals()};
}

int64_t read_run_delay(void)
{
    const int saved = errno;
    char text[96] = "", *second = NULL;
    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    const bool is_read = file >= 0 && syscall(SYS_read, file, text, sizeof text - 1) > 0;
    if (file >= 0)
        syscall(SYS_close, file);
    const int64_t delay = is_read && strtoll(text, &second, 10) > 0 ? strtoll(second, NULL, 10) : -1;
    errno = saved;
    return delay;
}

static PER_THREAD bool knows_cpu;

RARE static int try_for_cpu(void)
{
    const int saved = errno, cpu = sched_getcpu();
    errno = saved;
    knows_cpu = cpu >= 0;
    return cpu;
}

/* Only a failure would change errno, and saving that takes as long as the call. */
int current_cpu(void)
{
    return knows_cpu ? sched_getcpu() : try_for_cpu();
}

void read_affinity(uint64_t cpus[CPU_MASK_WORDS])
{
    const int saved = errno;
    sched_getaffinity(0, CPU_MASK_WORDS * sizeof *cpus, (cpu_set_t *)cpus);
    errno = saved;
}
