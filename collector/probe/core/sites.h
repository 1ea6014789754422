/* From an address to its site, which is the same in every run. */
#ifndef COLLECTOR_PROBE_CORE_SITES_H
#define COLLECTOR_PROBE_CORE_SITES_H

#include "collector/probe/core/thread.h"
#include "collector/probe/host/modules.h"

static inline Site site_within(const Module *module, const void *address)
{
    return (Site)module->number << SITE_MODULE_SHIFT | ((uintptr_t)address - module->base);
}

/* The site, if it lies in the program's module that this thread met last, as nearly all do; else 0. */
static inline Site site_at_hand(const Thread *thread, const void *address)
{
    const Module *last = last_module;
    const bool is_at_hand = last && module_covers(last, (uintptr_t)address) &&
                            !atomic_load_explicit(&last->is_runtime, memory_order_relaxed) &&
                            atomic_load_explicit(&last->published_in, memory_order_relaxed) == thread->process;
    return is_at_hand ? site_within(last, address) : 0;
}

Site search_site(Thread *thread, const void *address);
Site search_site_of_call(Thread *thread, const void *return_address);

static inline Site site_of_entry(Thread *thread, const void *function)
{
    const Site site = site_at_hand(thread, function);
    return (site ? site : search_site(thread, function)) | SITE_IS_ENTRY;
}

/* After a tail call or within the runtime the address says nothing, and the enclosing region's site stands in. */
static inline Site site_of_call(Thread *thread, const void *return_address)
{
    const Site site = site_at_hand(thread, return_address);
    return site ? site : search_site_of_call(thread, return_address);
}

#endif
