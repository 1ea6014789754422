/*
 * Preloaded, this counts the CPU clock for every hardware event: PAPI multiplexes only if it can open one.
 * With -DHYBRID, CPUs 0 and 1 are cores of two kinds, and an event counts only on the kind that it was opened for.
 */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#ifndef MOST_IN_GROUP
#define MOST_IN_GROUP 1000 /* hardware events */
#endif

typedef long Call(long number, void *first, long b, long c, long d, long e, long f);

Call mock __asm__("syscall");

#ifdef HYBRID
FILE *fopen(const char *path, const char *mode)
{
    if (strstr(path, "/cpu_core/type") || strstr(path, "/cpu_atom/type"))
        return fmemopen(strstr(path, "core") ? "40\n" : "41\n", 3, "r");
    return ((__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen"))(path, mode);
}
#endif

long mock(long number, void *first, long b, long c, long d, long e, long f)
{
    struct perf_event_attr *event = number == SYS_perf_event_open ? first : 0;
    static _Thread_local int nr_in_group;
    if (event && (int)d < 0)
        nr_in_group = 0;
#ifdef HYBRID
    static _Thread_local long cpu_of_group;
    if (event && (int)d < 0)
        cpu_of_group = event->type == PERF_TYPE_SOFTWARE ? c : event->config >> 32 == 41;
    c = event ? cpu_of_group : c;
#endif
    if (event && event->type != PERF_TYPE_SOFTWARE) {
        if (++nr_in_group > MOST_IN_GROUP) {
            errno = EINVAL;
            return -1;
        }
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_CPU_CLOCK;
    }
    return ((Call *)dlsym(RTLD_NEXT, "syscall"))(number, first, b, c, d, e, f);
}
