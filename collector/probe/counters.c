/* Counters, for each thread and construct. What is counted while a thread waits is left out. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/kernel_events.h"
#include "collector/papi_library.h"
#include "collector/probe/runtime.h"

typedef struct {
    int set;             /* PAPI's, */
    KernelEvents events; /* or else these */
    int descriptor;      /* the first, or -1 if the events need none */
    uint64_t event_id;
    long long readings[MOST_COUNTERS];
} Counting;

/* Too large for the space that preloaded libraries have in every thread. */
static PER_THREAD Counting *counting;

static Papi papi;
static atomic_flag loading = ATOMIC_FLAG_INIT;
static bool is_loaded;
static _Atomic bool has_failed;
static pthread_key_t exit_key;

/* A program may close all descriptors and open a file under the same number. PAPI must not read or close that. */
static bool has_own_descriptor(const Counting *own)
{
    uint64_t id = 0;
    return own->descriptor < 0 || (ioctl(own->descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == own->event_id);
}

static void find_descriptor(Counting *own, int lowest)
{
    enum { MOST_TRIED = 64 };
    for (own->descriptor = lowest; own->descriptor < lowest + MOST_TRIED; own->descriptor++)
        if (ioctl(own->descriptor, PERF_EVENT_IOC_ID, &own->event_id) == 0)
            return;
    own->descriptor = -1;
}

static void stop_counting(void *state)
{
    Counting *own = state;
    const bool is_intact = !atomic_load(&has_failed) && has_own_descriptor(own);
    if (is_intact && own->events.count) {
        kernel_events_close(&own->events);
    } else if (is_intact) {
        papi_destroy_set(&papi, &own->set);
        papi.unregister_thread();
    }
    munmap(own, sizeof *own);
    counting = NULL;
}

/* The child's descriptors count the parent's threads. */
static void fail(void)
{
    atomic_store(&has_failed, true);
}

/* A thread can run only one set of events, so a program that uses PAPI itself keeps it. */
static bool load_papi(void)
{
    return !papi_open(RTLD_NOLOAD) && !dlsym(RTLD_DEFAULT, "PAPI_library_init") && papi_load(&papi);
}

static bool load(void)
{
    if (!is_loaded && !atomic_load(&has_failed)) {
        is_loaded = (process_settings()->counts_without_papi || load_papi()) &&
                    pthread_key_create(&exit_key, stop_counting) == 0;
        dlerror();
        pthread_atfork(NULL, NULL, fail);
    }
    return is_loaded;
}

static bool start_counting(void)
{
    const Settings *settings = process_settings();
    spin_lock(&loading);
    Counting *own = load() ? allocate_private(sizeof *own) : NULL;
    const int lowest_free = open("/", O_PATH | O_CLOEXEC);
    close(lowest_free);
    const uint32_t count = settings->nr_counters;
    const bool multiplexes = settings->multiplexes_counters;
    const int status = !own ? -1
                       : settings->counts_without_papi
                           ? kernel_events_start(&own->events, settings, 0, count, multiplexes)
                           : papi_start_set(&papi, settings, 0, count, multiplexes, &own->set);
    if (!status)
        find_descriptor(own, lowest_free);
    atomic_flag_clear(&loading);
    if (status)
        return false;
    counting = own;
    pthread_setspecific(exit_key, own);
    return true;
}

static bool take_readings(const Counting *own, long long *readings)
{
    return has_own_descriptor(own) &&
           (own->events.count ? kernel_events_read(&own->events, readings) : papi.read(own->set, readings) == PAPI_OK);
}

static void read_counters(Thread *thread, Moment moment)
{
    long long readings[MOST_COUNTERS] = {0};
    const bool was_counting = counting != NULL;
    if (atomic_load_explicit(&has_failed, memory_order_relaxed) || (!counting && !start_counting()) ||
        !take_readings(counting, readings)) {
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
