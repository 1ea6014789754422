/* Stands in for the allocator's functions, to learn of heap blocks and to let go of them before they are freed. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#include "collector/probe/host/allocator.h"
#include "collector/probe/host/modules.h"
#include "collector/probe/observers/memory/memory.h"
#include "collector/probe/observers/memory/shadow.h"

/* Before glibc 2.34, looking a function up allocates. */
static _Alignas(16) char early_heap[4096];
static _Atomic size_t early_heap_used;

static const Module *libc;
static const struct r_debug *loader;

#define ALLOCATE(next, size, ...) \
    (leak_check ? (next)(__VA_ARGS__) : allocated((next)(__VA_ARGS__), size, CALLER, false))

static void *allocate_early(size_t size)
{
    const size_t offset = atomic_fetch_add(&early_heap_used, (size + 15) / 16 * 16);
    return size <= sizeof early_heap && offset + size <= sizeof early_heap ? early_heap + offset : NULL;
}

void heap_start(void)
{
    libc = module_at(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
    loader = dlsym(RTLD_NEXT, "_r_debug");
}

/* The probe calls libc under the lock that looking up a module takes, so libc is recognised without. */
static bool is_for_system(const void *caller)
{
    if (libc && (uintptr_t)caller - libc->low < libc->high - libc->low)
        return true;
    const Module *module = module_at(caller);
    return module && is_system_library(module->name);
}

/* Unwinding for each of a thousand rows would take the whole budget. */
typedef struct {
    const void *caller;
    WatchedVariable *variable;
    size_t streak;
} Recent;

static Recent *recent_of(const void *caller)
{
    enum { NR_RECENT = 4 };
    static PER_THREAD Recent recent[NR_RECENT];
    return &recent[mix(0, (uintptr_t)caller) % NR_RECENT];
}

static bool is_another_unwatched_row(const void *caller)
{
    enum { SURE_STREAK = 4 };
    const Recent *recent = recent_of(caller);
    return recent->caller == caller && recent->streak >= SURE_STREAK && block_skip(recent->variable);
}

static void watch_block(void *block, size_t size, const void *caller, bool may_be_placed)
{
    const Callers callers = callers_from(caller, true);
    WatchedVariable *variable = variable_for(VARIABLE_HEAP, &callers, size);
    Recent *recent = recent_of(caller);
    *recent = (Recent){caller, variable, variable && recent->variable == variable ? recent->streak + 1 : 0};
    watch_variable(variable, block, size, may_be_placed);
}

static void *allocated(void *block, size_t size, const void *caller, bool may_be_placed)
{
    const MemoryMethod method = memory_method;
    /* The loader allocates while it opens a library, and so before that library runs. */
    const bool is_loading = method == MEMORY_SAMPLED && loader && loader->r_state == RT_ADD;
    const bool is_wanted = block && (method == MEMORY_EXACT ||
                                     (size >= SMALLEST_BLOCK && (!blocks_come_and_go() || can_afford_pages(0, false))));
    if (method == MEMORY_UNWATCHED || (!is_wanted && !is_loading) || is_in_memory_probe ||
        (!is_loading && is_another_unwatched_row(caller)))
        return block;
    const int saved = errno;
    const int64_t start = clock_now();
    is_in_memory_probe = true;
    if (is_loading)
        check_new_libraries();
    if (is_wanted && !is_for_system(caller))
        watch_block(block, size, caller, may_be_placed);
    is_in_memory_probe = false;
    spend(clock_now() - start);
    errno = saved;
    return block;
}

static void before_freeing(void *block)
{
    if (block && memory_method == MEMORY_EXACT)
        shadow_free(block);
    else if (block && memory_method != MEMORY_UNWATCHED)
        block_free(block);
}

EXPORTED void *malloc(size_t size)
{
    __typeof__(&malloc) next = ALLOCATOR(malloc);
    return next ? ALLOCATE(next, size, size) : allocate_early(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    __typeof__(&calloc) next = ALLOCATOR(calloc);
    return next ? ALLOCATE(next, nmemb * size, nmemb, size) : allocate_early(nmemb * size);
}

static bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_heap < sizeof early_heap;
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (is_early(ptr)) {
        void *moved = malloc(size);
        return moved ? memcpy(moved, ptr, (size_t)least((int64_t)size, early_heap + sizeof early_heap - (char *)ptr))
                     : NULL;
    }
    __typeof__(&realloc) next = ALLOCATOR(realloc);
    const bool may_be_placed = ptr != NULL;
    before_freeing(ptr);
    return leak_check ? next(ptr, size) : allocated(next(ptr, size), size, CALLER, may_be_placed);
}

EXPORTED void free(void *ptr)
{
    __typeof__(&free) next = ALLOCATOR(free);
    if (is_early(ptr) || !next)
        return;
    before_freeing(ptr);
    next(ptr);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    __typeof__(&posix_memalign) next = ALLOCATOR(posix_memalign);
    if (leak_check)
        return next(memptr, alignment, size);
    const int error = next(memptr, alignment, size);
    allocated(error ? NULL : *memptr, size, CALLER, false);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    __typeof__(&aligned_alloc) next = ALLOCATOR(aligned_alloc);
    return ALLOCATE(next, size, alignment, size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    __typeof__(&memalign) next = ALLOCATOR(memalign);
    return ALLOCATE(next, size, alignment, size);
}

EXPORTED void *valloc(size_t size)
{
    __typeof__(&valloc) next = ALLOCATOR(valloc);
    return ALLOCATE(next, size, size);
}
