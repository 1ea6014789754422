/* The allocator that the probe's own malloc and its kin stand in for. */
#ifndef COLLECTOR_PROBE_HOST_ALLOCATOR_H
#define COLLECTOR_PROBE_HOST_ALLOCATOR_H

#include <malloc.h>
#include <stdlib.h>

#include "collector/probe/host/basics.h"

#define ALLOCATORS(X) X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc)

#define X(name) extern void *_Atomic next_##name;
ALLOCATORS(X)
#undef X

RARE void find_allocator(void);

/* NULL for a call that the search for it causes: before glibc 2.34, looking a function up allocates. */
#define ALLOCATOR(name)                                                                     \
    (atomic_load_explicit(&next_valloc, memory_order_acquire) ? (void)0 : find_allocator(), \
     (__typeof__(&name))atomic_load_explicit(&next_##name, memory_order_relaxed))

/* A leak checker excuses blocks by their callers, such as the loader. A tail call leaves it the stack that it expects.
 */
extern void leak_check(void) __asm__("__lsan_do_leak_check") __attribute__((weak, visibility("default")));

#endif
