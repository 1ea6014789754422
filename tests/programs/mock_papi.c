/* Linked with the real PAPI, this is one whose CPU has only two counters. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <papi.h>

int PAPI_add_named_event(int EventSet, const char *EventName)
{
    if (PAPI_num_events(EventSet) == 2 && PAPI_get_multiplex(EventSet) <= 0)
        return PAPI_ECNFLCT;
    return ((__typeof__(&PAPI_add_named_event))dlsym(RTLD_NEXT, "PAPI_add_named_event"))(EventSet, EventName);
}
