#include "collector/probe/host/basics.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

void *allocate_private(size_t size)
{
    const int saved = errno;
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return block == MAP_FAILED ? NULL : block;
}

void spin_lock(atomic_flag *lock)
{
    while (atomic_flag_test_and_set(lock))
        sched_yield();
}

uint64_t hash_of_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
    return mix(hash, 0);
}
