/* Chooses how to watch memory, and changes to the harmless way when protecting pages becomes unsafe. */
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "collector/probe/core/observers.h"
#include "collector/probe/host/modules.h"
#include "collector/probe/observers/memory/memory.h"
#include "collector/probe/observers/memory/shadow.h"

_Atomic MemoryMethod memory_method;
PER_THREAD bool is_in_memory_probe;

static _Atomic bool has_started, has_perf_failed;
static char why_unprotected[NAME_SIZE];

static bool begins_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

/* These hand their own memory to the kernel without passing the wrappers. */
bool is_system_library(const char *name)
{
    static const char *const names[] = {"libc.so", "libc-2",  "ld-",     "libpthread", "libgomp",     "libomp",
                                        "libiomp", "libpapi", "libpfm.", "linux-vdso", "libaslcheck", NULL};
    return begins_with_any(base_name(name), names);
}

/* Through these another process or a device reaches the memory, or they rely on faults themselves. */
static int find_unsafe_library(struct dl_phdr_info *info, size_t size, void *context)
{
    static const char *const names[] = {"libmpi.",    "libmpi_",      "libmpich",         "libucp.",   "libfabric",
                                        "libibverbs", "liburing",     "libaio",           "libcuda",   "libamdhip",
                                        "libhsa-",    "libOpenCL",    "libze_",           "libvulkan", "libgasnet",
                                        "liboshmem",  "libomptarget", "libasan",          "liblsan",   "libtsan",
                                        "libgc.",     "libjvm",       "libboost_context", NULL};
    (void)size;
    (void)context;
    if (!begins_with_any(base_name(info->dlpi_name), names))
        return 0;
    stop_protecting(base_name(info->dlpi_name));
    return 1;
}

void check_new_libraries(void)
{
    dl_iterate_phdr(find_unsafe_library, NULL);
}

void stop_protecting(const char *reason)
{
    MemoryMethod sampled = MEMORY_SAMPLED;
    if (!atomic_compare_exchange_strong(&memory_method, &sampled, MEMORY_FIRST_TOUCH))
        return;
    snprintf(why_unprotected, sizeof why_unprotected, "%s", reason);
    blocks_open();
}

void watch_variable(WatchedVariable *variable, const void *start, size_t size, bool may_be_placed)
{
    if (variable && memory_method == MEMORY_EXACT)
        shadow_assign(start, size, variable->number, may_be_placed);
    else if (variable)
        block_watch(variable, start, size, may_be_placed);
}

static void after_fork_in_child(void)
{
    blocks_after_fork();
    memory_method = MEMORY_UNWATCHED;
}

static void start_watching(void)
{
    if (atomic_exchange(&has_started, true) || !variables_start())
        return;
    is_in_memory_probe = true;
    heap_start();
    const bool is_exact = exact_start();
    memory_method = is_exact ? MEMORY_EXACT : MEMORY_FIRST_TOUCH;
    /* Nothing is protected until the program is known to bear it. */
    const char *unsafe_symbol = watch_globals(is_exact ? 1 : SMALLEST_SAMPLED_SIZE, this_thread != NULL);
    if (!is_exact) {
        memory_method = MEMORY_SAMPLED;
        if (unsafe_symbol)
            stop_protecting(unsafe_symbol);
        check_new_libraries();
        if (memory_method == MEMORY_SAMPLED && !faults_start())
            stop_protecting("a system that does not report faults");
        pages_watch_serial_code();
    }
    is_in_memory_probe = false;
}

static void follow_first_touches(Thread *thread, bool was_serial)
{
    if (memory_method != MEMORY_FIRST_TOUCH || !is_first_thread || has_perf_failed)
        return;
    has_perf_failed = !first_touch_start();
    if (thread && !has_perf_failed)
        first_touch_collect(thread, was_serial);
}

static void observe_memory(Thread *thread, Moment moment)
{
    if (!has_started)
        start_watching();
    if (memory_method == MEMORY_EXACT)
        exact_observe(thread, moment);
    else if (memory_method == MEMORY_SAMPLED && moment == MOMENT_INTERVAL_BEGINS)
        window_enter(thread);
    if (member_of(thread))
        return;
    first_thread_node = present_node();
    follow_first_touches(thread, moment == MOMENT_WORKED);
    const MemoryMethod method = has_perf_failed ? MEMORY_NOTHING_WORKS : memory_method;
    if (atomic_load(&thread->process->memory_method) != method) {
        memcpy(thread->process->why_unprotected, why_unprotected, sizeof why_unprotected);
        atomic_store(&thread->process->memory_method, method);
    }
}

/* Shells and other bystanders are left alone. A program that loads a runtime later is watched from its first region. */
static void start(Startup startup)
{
    system_calls_start();
    if (startup.has_runtime) {
        start_watching();
        follow_first_touches(NULL, true);
    }
}

/* The launcher asks for it by loading the build of the probe that has it. */
static bool is_wanted(const ProbeSettings *settings)
{
    (void)settings;
    return true;
}

const Observer memory_observer = {is_wanted, .needs_all_moments = true, .start = start, .on_moment = observe_memory,
                                  .after_fork = after_fork_in_child};
