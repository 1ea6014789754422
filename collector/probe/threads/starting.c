/* Starting threads. Those of an OpenMP runtime and of an MPI library are not the program's plain threads. */
#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <threads.h>
#include <unistd.h>

#include "collector/probe/core/attach.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/core/sites.h"
#include "collector/probe/host/next.h"
#include "collector/probe/threads/plain_thread.h"

enum { STARTS_PER_BLOCK = 64 };

typedef struct ThreadStart {
    struct ThreadStart *next_free;
    union {
        void *(*routine)(void *);
        thrd_start_t c11_routine;
    };
    void *argument;
    Birth birth;
} ThreadStart;

static ThreadStart *_Atomic returned_starts;

static void give_back(ThreadStart *start)
{
    start->next_free = returned_starts;
    while (!atomic_compare_exchange_weak(&returned_starts, &start->next_free, start)) {
    }
}

/* It takes all that were given back, and returns the rest, since taking a single one would race. */
static ThreadStart *obtain_start(void)
{
    ThreadStart *start = atomic_exchange(&returned_starts, NULL);
    if (!start && (start = allocate_private(STARTS_PER_BLOCK * sizeof *start)))
        for (size_t i = 0; i + 1 < STARTS_PER_BLOCK; i++)
            start[i].next_free = &start[i + 1];
    ThreadStart *rest = start ? start->next_free : NULL, *none = NULL;
    while (rest && !atomic_compare_exchange_strong(&returned_starts, &none, rest)) {
        ThreadStart *next = rest->next_free;
        give_back(rest);
        rest = next;
        none = NULL;
    }
    return start;
}

static bool is_runtime_s_call(const Module *module)
{
    const char *name = module ? base_name(module->name) : "";
    return is_probe_or_runtime(module) || strstr(name, "libgomp") == name || strstr(name, "libomp") == name ||
           strstr(name, "libiomp") == name;
}

/*
 * std::thread and many a helper start all threads in one routine, and pass it a record that says what to run. A pointer
 * to that code or to its table of methods is near the record's start.
 */
static Site tag_in(Thread *thread, const void *argument)
{
    const void *words[2] = {0};
    const struct iovec copy = {words, sizeof words}, record = {(void *)argument, sizeof words};
    if ((uintptr_t)argument < 1 << 16 || syscall(SYS_process_vm_readv, own_thread_id(), &copy, 1, &record, 1, 0) < 0)
        return 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (module_if_known(words[i]))
            return site_of_entry(thread, words[i]);
    return 0;
}

/* ThreadSanitizer sees the probe's copies but not its atomics, and would take them for races. */
extern void under_thread_sanitizer(void) __asm__("__tsan_acquire") __attribute__((weak, visibility("default")));

/* NULL if the thread is not to be recorded. */
static ThreadStart *announce(const void *routine, void *argument, const void *caller)
{
    const int saved = errno;
    const bool is_plain =
        process_settings()->launcher && !under_thread_sanitizer && !is_runtime_s_call(module_at(caller));
    HOLD(thread, is_plain ? thread_attach() : NULL);
    ThreadStart *start = thread && !thread->is_in_mpi ? obtain_start() : NULL;
    if (start) {
        const Site entry = site_of_entry(thread, routine), call = search_site(thread, caller);
        RowKey key = {.site = entry, .other = call, .team_size = 1, .width = 1, .kind = ROW_THREAD};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        module_publish(module_at((const void *)getauxval(AT_PHDR)), thread->process);
        key.scope = tag_in(thread, argument);
        key.path = path_below(mix(mix(call, key.scope), depth_class(&saved)), entry, ROW_THREAD);
        start->argument = argument;
        if (!plain_thread_announce(thread, key, &start->birth)) {
            give_back(start);
            start = NULL;
        }
    }
    errno = saved;
    return start;
}

static void report_creation(ThreadStart *start, const Birth *birth, bool has_succeeded)
{
    const int saved = errno;
    HOLD(thread, this_thread);
    if (thread)
        plain_thread_created(thread, birth, has_succeeded);
    if (!has_succeeded)
        give_back(start);
    errno = saved;
}

/* Apart, so that its frame is gone when the routine runs. */
__attribute__((noinline)) static void *begin(ThreadStart *start)
{
    void *argument = start->argument;
    plain_thread_begin(&start->birth);
    give_back(start);
    return argument;
}

static void *run_routine(void *start)
{
    void *(*const routine)(void *) = ((ThreadStart *)start)->routine;
    return routine(begin(start));
}

static int run_c11_routine(void *start)
{
    const thrd_start_t routine = ((ThreadStart *)start)->c11_routine;
    return routine(begin(start));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

EXPORTED int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
                            void *(*routine)(void *), void *restrict argument)
{
    ThreadStart *start = announce((const void *)routine, argument, CALLER);
    if (!start)
        return NEXT(pthread_create)(handle, attributes, routine, argument);
    const Birth birth = start->birth;
    start->routine = routine;
    const int error = NEXT(pthread_create)(handle, attributes, run_routine, start);
    report_creation(start, &birth, !error);
    return error;
}

EXPORTED int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    ThreadStart *start = announce((const void *)routine, argument, CALLER);
    if (!start)
        return NEXT(thrd_create)(handle, routine, argument);
    const Birth birth = start->birth;
    start->c11_routine = routine;
    const int result = NEXT(thrd_create)(handle, run_c11_routine, start);
    report_creation(start, &birth, result == thrd_success);
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
