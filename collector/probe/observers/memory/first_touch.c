/* The harmless record: which pages serial code touched first, from a sample of the kernel's own page faults. */
#include <unistd.h>

#include "collector/probe/host/perf_ring.h"
#include "collector/probe/observers/memory/memory.h"

/* A prime, for loops that fill several arrays in turn. The ring then holds a gigabyte's faults. */
enum { FAULTS_PER_SAMPLE = 13, RING_SIZE = 512 * 1024 };

static PerfRing *ring;

bool first_touch_start(void)
{
    if (!ring)
        ring =
            perf_ring_open(PERF_COUNT_SW_PAGE_FAULTS, FAULTS_PER_SAMPLE, PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, RING_SIZE);
    return ring != NULL;
}

void first_touch_collect(Thread *thread, bool was_serial)
{
    for (uint64_t fault[2]; perf_ring_next(ring, fault, 2);) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives addresses as numbers
        const char *code = (const char *)fault[0], *address = (const char *)fault[1];
        WatchedVariable *variable = was_serial ? variable_at(address) : NULL;
        if (variable) {
            variable_note_touch(variable, TOUCHED_SERIALLY, FAULTS_PER_SAMPLE * (size_t)getpagesize(), code + 1, false);
            variable_publish(variable, thread);
        }
    }
}
