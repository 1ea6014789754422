/* Preloaded, this counts the CPU clock for every hardware event: PAPI multiplexes only if it can open one. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

typedef long Call(long number, void *first, long b, long c, long d, long e, long f);

Call mock __asm__("syscall");

long mock(long number, void *first, long b, long c, long d, long e, long f)
{
    struct perf_event_attr *event = number == SYS_perf_event_open ? first : 0;
    if (event && event->type != PERF_TYPE_SOFTWARE) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_CPU_CLOCK;
    }
    return ((Call *)dlsym(RTLD_NEXT, "syscall"))(number, first, b, c, d, e, f);
}
