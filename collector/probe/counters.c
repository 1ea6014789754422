/* PAPI's events, for each thread and construct. What is counted while a thread waits is left out. */
#include <errno.h>
#include <sys/mman.h>

#include "collector/papi_library.h"
#include "collector/probe/runtime.h"

typedef struct {
    int set;
    long long readings[MOST_COUNTERS];
} Counting;

/* Too large for the space that preloaded libraries have in every thread. */
static PER_THREAD Counting *counting;

static Papi papi;
static atomic_flag loading = ATOMIC_FLAG_INIT;
static bool is_loaded;
static _Atomic bool has_failed;
static pthread_key_t exit_key;

static void stop_counting(void *state)
{
    Counting *own = state;
    papi_destroy_set(&papi, &own->set);
    papi.unregister_thread();
    munmap(own, sizeof *own);
    counting = NULL;
}

/* The child's descriptors count the parent's threads. */
static void fail(void)
{
    atomic_store(&has_failed, true);
}

/* A thread can run only one set of events, so a program that uses PAPI itself keeps it. */
static bool load(void)
{
    spin_lock(&loading);
    if (!is_loaded && !atomic_load(&has_failed)) {
        is_loaded = !papi_open(RTLD_NOLOAD) && !dlsym(RTLD_DEFAULT, "PAPI_library_init") && papi_load(&papi) &&
                    pthread_key_create(&exit_key, stop_counting) == 0;
        dlerror();
        pthread_atfork(NULL, NULL, fail);
    }
    atomic_flag_clear(&loading);
    return is_loaded;
}

static bool start_counting(void)
{
    const Settings *settings = process_settings();
    Counting *own = load() ? allocate_private(sizeof *own) : NULL;
    int status = own ? papi_create_set(&papi, settings->counters[0], settings->multiplexes_counters, &own->set) : -1;
    for (uint32_t i = 0; i < settings->nr_counters && !status; i++)
        status = papi.add_named_event(own->set, settings->counters[i]);
    if (status || papi.start(own->set) != PAPI_OK)
        return false;
    counting = own;
    pthread_setspecific(exit_key, own);
    return true;
}

static void read_counters(Thread *thread, Moment moment)
{
    long long readings[MOST_COUNTERS];
    const bool was_counting = counting != NULL;
    if (atomic_load_explicit(&has_failed, memory_order_relaxed) || (!counting && !start_counting()) ||
        papi.read(counting->set, readings) != PAPI_OK) {
        fail();
        process_flag(thread->process, PROCESS_COUNTERS_FAILED);
        return;
    }
    for (uint32_t i = 0; i < process_settings()->nr_counters; i++) {
        Figures *figures =
            moment == MOMENT_WORKED && was_counting ? figures_for(thread, (Subject){TALLY_COUNTER, {i}}) : NULL;
        /* A multiplexed reading is an estimate, and may fall; the sum is still the best one. */
        if (figures)
            figures->values[0] += readings[i] - counting->readings[i];
        counting->readings[i] = readings[i];
    }
}

__attribute__((constructor)) static void start(void)
{
    if (!process_settings()->nr_counters)
        return;
    const int saved = errno;
    const int64_t start = clock_now();
    observer_add(read_counters);
    if (has_initial_runtime() && !start_counting())
        fail();
    unbilled_cost += clock_now() - start;
    errno = saved;
}
