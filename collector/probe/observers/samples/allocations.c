/*
 * Finds the calls that get fresh memory, whose pages the kernel has yet to map. Large blocks are drawn by their size,
 * about every few milliseconds. The names are weak, since --memory has wrappers of its own.
 */
#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/probe/core/observers.h"
#include "collector/probe/host/allocator.h"
#include "collector/probe/observers/samples/stacks.h"

enum { SMALLEST_DRAWN = 32 * 1024, MOST_DOUBLINGS = 24, MOST_PAGES = 128 };
enum { SHORTEST_PAUSE = 2 * MILLISECOND, LONGEST_PAUSE = 8 * MILLISECOND };

typedef struct {
    int doublings; /* of the bytes between two draws */
    int64_t last_draw;
    uint64_t nr_blocks;
} Draws;

static PER_THREAD Draws own;

/* By its last pages, since a block that has grown has its old content in the first. */
static int64_t fresh_part(const void *block, size_t size, int64_t weight)
{
    const uintptr_t page = getauxval(AT_PAGESZ), end = ((uintptr_t)block + size) / page * page;
    const int64_t count = least((int64_t)(size / page) - 1, MOST_PAGES);
    unsigned char is_mapped[MOST_PAGES];
    if (count <= 0 || syscall(SYS_mincore, end - (uintptr_t)count * page, (uintptr_t)count * page, is_mapped) != 0)
        return 0;
    int64_t nr_fresh = 0;
    for (int64_t i = 0; i < count; i++)
        nr_fresh += !(is_mapped[i] & 1);
    return weight / count * nr_fresh;
}

__attribute__((noinline)) static void *draw(void *block, size_t size)
{
    const int64_t gap = (int64_t)SMALLEST_DRAWN << own.doublings;
    if (!block || mix(++own.nr_blocks, 0) % (uint64_t)gap >= size)
        return block;
    const int saved = errno;
    const int64_t start = clock_now(), pause = start - own.last_draw,
                  fresh = fresh_part(block, size, most((int64_t)size, gap));
    if (fresh)
        stacks_add_allocation(fresh);
    own.doublings +=
        (pause < SHORTEST_PAUSE && own.doublings < MOST_DOUBLINGS) - (pause > LONGEST_PAUSE && own.doublings);
    own.last_draw = clock_now();
    unbilled_cost += own.last_draw - start;
    errno = saved;
    return block;
}

static inline bool is_of_interest(size_t size)
{
    return __builtin_expect(size >= SMALLEST_DRAWN, false) && !leak_check && stacks_are_sent();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

/* The large blocks go through a function of their own, so that the quick way needs no frame. */
#define WRAP(name, parameters, arguments, size)                                                                     \
    __attribute__((noinline)) static void *large_##name parameters                                                  \
    {                                                                                                               \
        __typeof__(&name) const next = ALLOCATOR(name);                                                             \
        return !next ? NULL : is_of_interest(size) ? draw(next arguments, size) : next arguments;                   \
    }                                                                                                               \
    EXPORTED __attribute__((weak)) void *name parameters                                                            \
    {                                                                                                               \
        __typeof__(&name) const next = (__typeof__(&name))atomic_load_explicit(&next_##name, memory_order_relaxed); \
        return next && (size) < SMALLEST_DRAWN ? next arguments : large_##name arguments;                           \
    }

WRAP(malloc, (size_t size), (size), size)
WRAP(calloc, (size_t count, size_t size), (count, size), (count * size))
WRAP(realloc, (void *block, size_t size), (block, size), size)
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
WRAP(memalign, (size_t alignment, size_t size), (alignment, size), size)

EXPORTED __attribute__((weak)) int posix_memalign(void **block, size_t alignment, size_t size)
{
    __typeof__(&posix_memalign) const next = ALLOCATOR(posix_memalign);
    if (!is_of_interest(size))
        return next(block, alignment, size);
    const int error = next(block, alignment, size);
    draw(error ? NULL : *block, size);
    return error;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
