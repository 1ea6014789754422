/*
 * PAPI is loaded only when counters are wanted, since loading it takes longer than recording a small program. The
 * launcher tries the events with the same calls with which the probe then counts them.
 */
#ifndef COLLECTOR_COUNTERS_PAPI_LIBRARY_H
#define COLLECTOR_COUNTERS_PAPI_LIBRARY_H

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

#include "collector/tables/layout.h"

#define PAPI_FUNCTIONS(X)        \
    X(library_init)              \
    X(thread_init)               \
    X(multiplex_init)            \
    X(unregister_thread)         \
    X(create_eventset)           \
    X(cleanup_eventset)          \
    X(destroy_eventset)          \
    X(assign_eventset_component) \
    X(set_multiplex)             \
    X(query_named_event)         \
    X(add_named_event) X(shutdown) X(event_name_to_code) X(get_event_component) X(start) X(read) X(stop) X(strerror)

typedef struct {
#define X(name) __typeof__(&PAPI_##name) name;
    PAPI_FUNCTIONS(X)
#undef X
} Papi;

/* With RTLD_NOLOAD, only if the process has it already. */
static inline void *papi_open(int flags)
{
    char name[32];
    snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
    void *library = dlopen(name, RTLD_LAZY | flags);
    return library ? library : dlopen("libpapi.so", RTLD_LAZY | flags);
}

static inline bool papi_load(Papi *papi)
{
    void *library = papi_open(0);
    bool is_whole = library != NULL;
#define X(name) is_whole = is_whole && (papi->name = (__typeof__(papi->name))dlsym(library, "PAPI_" #name));
    PAPI_FUNCTIONS(X)
#undef X
    return is_whole && papi->library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
           papi->thread_init(pthread_self) == PAPI_OK;
}

/* Gives PAPI's status. A set must know its component, here that of its first event, before it can be multiplexed. */
static inline int papi_create_set(const Papi *papi, const char *first_event, bool multiplexes, int *set)
{
    int code = 0;
    *set = PAPI_NULL;
    int status = papi->create_eventset(set);
    if (!multiplexes)
        return status;
    status = status ? status : papi->multiplex_init();
    status = status ? status : papi->event_name_to_code(first_event, &code);
    status = status ? status : papi->assign_eventset_component(*set, papi->get_event_component(code));
    return status ? status : papi->set_multiplex(*set);
}

/* Starts counting the settings' events from first to before end, on this thread. Gives PAPI's status. */
static inline int papi_start_set(const Papi *papi, const ProbeSettings *settings, uint32_t first, uint32_t end,
                                 bool multiplexes, int *set)
{
    int status = papi_create_set(papi, settings->counters[first], multiplexes, set);
    for (uint32_t i = first; i < end && !status; i++)
        status = papi->add_named_event(*set, settings->counters[i]);
    return status ? status : papi->start(*set);
}

static inline void papi_destroy_set(const Papi *papi, int *set)
{
    papi->stop(*set, NULL);
    papi->cleanup_eventset(*set);
    papi->destroy_eventset(set);
}

#endif
