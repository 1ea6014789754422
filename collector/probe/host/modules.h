/* The program's executable and libraries, so that an address can be named after the process has gone. */
#ifndef COLLECTOR_PROBE_HOST_MODULES_H
#define COLLECTOR_PROBE_HOST_MODULES_H

#include <string.h>

#include "collector/probe/core/thread.h"

typedef struct Module {
    uintptr_t base, low, high;
    const char *name; /* the loader's; empty for the executable */
    const void *dynamic_section, *build_id;
    uint32_t build_id_size;
    uint64_t identity;
    uint32_t number; /* from 1 */
    _Atomic bool is_loaded, is_runtime;
    bool is_probe;
    const ProcessRecord *_Atomic published_in;
    const struct Runtime *_Atomic runtime; /* that its OpenMP calls go to, once known */
} Module;

Module *module_search(const void *address);

static inline bool module_covers(const Module *module, uintptr_t address)
{
    return address - module->low < module->high - module->low &&
           atomic_load_explicit(&module->is_loaded, memory_order_relaxed);
}

/* False for NULL, as generated code is the program's own. */
static inline bool is_probe_or_runtime(const Module *module)
{
    return module && (module->is_probe || atomic_load_explicit(&module->is_runtime, memory_order_relaxed));
}

static inline const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* NULL for generated code. */
static inline Module *module_at(const void *address)
{
    Module *last = this_thread ? this_thread->last_module : NULL;
    return last && module_covers(last, (uintptr_t)address) ? last : module_search(address);
}
Module *module_mark_runtime(const void *address);
/* Puts a runtime into the tables. One that is loaded but never opens a team stays out. */
void module_note_use(Module *runtime, Thread *thread);
/* Whether the module is linked directly with the library. It takes no lock of the loader's. */
bool module_needs(const Module *module, const Module *library);
bool modules_include(const char *name_part);
/* Calls visit with the name of each loaded library until it returns true. The loader's lock is not held meanwhile. */
void modules_visit(bool (*visit)(const char *name, void *context), void *context);
void modules_after_fork(void);
int close_library(void *handle); /* the real dlclose */

static inline Site site_within(const Module *module, const void *address)
{
    return (Site)module->number << SITE_MODULE_SHIFT | ((uintptr_t)address - module->base);
}

/* The site, if it lies in the program's module that this thread met last, as nearly all do; else 0. */
static inline Site site_at_hand(const Thread *thread, const void *address)
{
    const Module *last = thread->last_module;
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
