/* Counters, for each thread and construct. What is counted while a thread waits is left out. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collector/counters/kernel_events.h"
#include "collector/counters/papi_library.h"
#include "collector/probe/core/figures.h"
#include "collector/probe/core/observers.h"

enum {
    STACK_FOR_PAPI = 128 * 1024,
    DESCRIPTOR_SHARE = 8, /* of those that the process may have, counters take at most one in so many */
};

typedef struct {
    int set;             /* PAPI's, */
    PerfFile file;       /* and its first descriptor, or -1 if its events need none; */
    KernelEvents events; /* or else these */
    long long readings[MOST_COUNTERS];
} Counting;

/* Too large for the space that preloaded libraries have in every thread. */
static PER_THREAD Counting *counting;

static Papi papi;
static SpinLock loading;
static bool is_loaded;
static _Atomic bool has_failed;
static _Atomic ProcessFlag shortage;
static _Atomic uint32_t nr_counting_threads;
static pthread_key_t exit_key;

static bool is_set_intact(const Counting *own)
{
    return own->file.number < 0 || perf_file_is_intact(own->file);
}

/*
 * PAPI does not tell. Ids rise, so it is the first that is new, near what was the lowest free number. Other threads
 * open rings meanwhile, which unlike PAPI's events close on exec.
 */
static PerfFile find_file_of_set(int lowest_free)
{
    enum { REACH = 64 };
    static uint64_t newest_id; /* under the lock */
    const uint64_t old_id = newest_id;
    PerfFile found = {.number = -1};
    bool may_be_ring = true;
    for (PerfFile file = {.number = (int)most(lowest_free - REACH, 0)}; file.number < lowest_free + REACH;
         file.number++) {
        if (!perf_file_identify(&file) || file.id <= old_id)
            continue;
        const bool closes_on_exec = fcntl(file.number, F_GETFD) != 0;
        if (found.number < 0 || (closes_on_exec == may_be_ring ? file.id < found.id : may_be_ring)) {
            found = file;
            may_be_ring = closes_on_exec;
        }
        newest_id = file.id > newest_id ? file.id : newest_id;
    }
    return found;
}

static void stop_counting(void *state)
{
    Counting *own = state;
    if (own->events.count) {
        kernel_events_close(&own->events);
    } else if ((!atomic_load(&has_failed) || shortage) && is_set_intact(own)) {
        KEEPING_FLOAT_STATE(papi_destroy_set(&papi, &own->set); papi.unregister_thread());
    }
    nr_counting_threads--;
    raw_munmap(own, sizeof *own);
    counting = NULL;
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
    }
    return is_loaded;
}

/* What the program may need for itself, with a team of this width; or 0. */
static ProcessFlag find_shortage(uint32_t width)
{
    const ProbeSettings *settings = process_settings();
    const uint64_t nr_descriptors = (uint64_t)most(width, nr_counting_threads + 1) * settings->nr_counters *
                                    (settings->counts_without_papi ? count_core_kinds(settings) : 1);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && nr_descriptors > limit.rlim_cur / DESCRIPTOR_SHARE)
        return PROCESS_LACKS_DESCRIPTORS;
    return settings->counts_without_papi || has_stack_room(STACK_FOR_PAPI) ? 0 : PROCESS_LACKS_STACK;
}

static bool start_counting(uint32_t width)
{
    const ProbeSettings *settings = process_settings();
    const ProcessFlag lacking = find_shortage(width);
    if (lacking) {
        shortage = lacking;
        return false;
    }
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
    if (!status && !own->events.count)
        own->file = find_file_of_set(lowest_free);
    spin_unlock(&loading);
    if (status)
        return false;
    counting = own;
    nr_counting_threads++;
    pthread_setspecific(exit_key, own);
    return true;
}

static bool take_readings(const Counting *own, long long *readings)
{
    return own->events.count ? kernel_events_read(&own->events, readings)
                             : is_set_intact(own) && papi.read(own->set, readings) == PAPI_OK;
}

/* No counts will be kept, so the program gets the thread's descriptors back. */
static void give_up(const Thread *thread)
{
    has_failed = true;
    process_flag(thread->process, PROCESS_COUNTERS_FAILED);
    if (shortage)
        process_flag(thread->process, shortage);
    if (shortage && counting) {
        pthread_setspecific(exit_key, NULL);
        stop_counting(counting);
    }
}

static void read_counters(Thread *thread, Moment moment)
{
    long long readings[MOST_COUNTERS] = {0};
    const bool was_counting = counting != NULL;
    if (atomic_load_explicit(&has_failed, memory_order_relaxed) ||
        (!counting && !start_counting(thread->strand ? thread->strand->width : 1)) ||
        !take_readings(counting, readings)) {
        give_up(thread);
        return;
    }
    for (uint32_t i = 0; i < process_settings()->nr_counters; i++) {
        Figures *figures =
            moment == MOMENT_WORKED && was_counting ? figures_for(thread, (Subject){FIGURES_COUNTER, {i}}) : NULL;
        /* A multiplexed reading is an estimate, and may fall; the sum is still the best one. */
        if (figures)
            figures->values[0] += readings[i] - counting->readings[i];
        counting->readings[i] = readings[i];
    }
}

/* PAPI computes with floating point. */
static void on_moment(Thread *thread, Moment moment)
{
    KEEPING_FLOAT_STATE(read_counters(thread, moment));
}

static bool is_wanted(const ProbeSettings *settings)
{
    return settings->nr_counters > 0;
}

static void start(Startup startup)
{
    if (startup.has_runtime && !counting)
        KEEPING_FLOAT_STATE(has_failed = has_failed || !start_counting(1));
}

/* The child's descriptors count the parent's threads. */
static void fail_if_started(void)
{
    if (is_loaded)
        has_failed = true;
}

const Observer counter_observer = {is_wanted, .needs_all_moments = true, .start = start, .on_moment = on_moment,
                                   .after_fork = fail_if_started};
