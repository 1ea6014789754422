#include "collector/probe/host/perf_ring.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_event_open_own(struct perf_event_attr attributes)
{
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.size = sizeof attributes;
    attributes.exclude_kernel = attributes.exclude_hv = true;
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

PerfRing *perf_ring_map(int event, size_t size)
{
    void *ring = raw_mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

PerfRing *perf_ring_open(uint64_t event, uint64_t period, uint64_t fields, size_t wanted_bytes)
{
    const int file =
        perf_event_open_own((struct perf_event_attr){.config = event, .sample_period = period, .sample_type = fields});
    if (file < 0)
        return NULL;
    PerfRing *ring = NULL;
    for (size_t size = wanted_bytes; !ring && size >= (size_t)getpagesize(); size /= 2)
        ring = perf_ring_map(file, size);
    close(file); /* the mapping keeps the event alive */
    return ring;
}

/* Records are whole words, so none of those straddles the ring's end. */
static void *word_at(const PerfRing *ring, uint64_t position)
{
    return (char *)ring + ring->data_offset + position % ring->data_size;
}

bool perf_ring_next(PerfRing *ring, uint64_t *fields, size_t count)
{
    for (uint64_t tail = ring->data_tail; tail < __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);) {
        const struct perf_event_header header = *(const struct perf_event_header *)word_at(ring, tail);
        for (size_t i = 0; i < count; i++)
            fields[i] = *(const uint64_t *)word_at(ring, tail + (i + 1) * sizeof(uint64_t));
        __atomic_store_n(&ring->data_tail, tail += header.size, __ATOMIC_RELEASE);
        if (header.type == PERF_RECORD_SAMPLE)
            return true;
    }
    return false;
}

PerfRing *perf_ring_make(size_t size)
{
    PerfRing *ring = allocate_private(sizeof *ring + size);
    if (ring) {
        ring->data_offset = sizeof *ring;
        ring->data_size = size;
    }
    return ring;
}

void perf_ring_add(PerfRing *ring, uint64_t field)
{
    const struct perf_event_header header = {PERF_RECORD_SAMPLE, 0, sizeof header + sizeof field};
    if (ring->data_head - ring->data_tail + header.size > ring->data_size)
        return;
    *(struct perf_event_header *)word_at(ring, ring->data_head) = header;
    *(uint64_t *)word_at(ring, ring->data_head + sizeof header) = field;
    __atomic_store_n(&ring->data_head, ring->data_head + header.size, __ATOMIC_RELEASE);
}

void perf_ring_close(PerfRing *ring)
{
    if (ring)
        raw_munmap(ring, ring->data_offset + ring->data_size);
}
