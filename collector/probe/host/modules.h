/* The program's executable and libraries, so that an address can be named after the process has gone. */
#ifndef COLLECTOR_PROBE_HOST_MODULES_H
#define COLLECTOR_PROBE_HOST_MODULES_H

#include <string.h>

#include "collector/probe/host/process.h"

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

extern PER_THREAD Module *last_module; /* of the program's, that this thread has met */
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
    Module *last = last_module;
    return last && module_covers(last, (uintptr_t)address) ? last : module_search(address);
}
Module *module_if_known(const void *address); /* without asking the loader */
Module *module_mark_runtime(const void *address);
/* Puts it into the tables, unless it is there or NULL. A runtime that never opens a team stays out. */
void module_publish(Module *module, ProcessRecord *process);
/* Whether the module is linked directly with the library. It takes no lock of the loader's. */
bool module_needs(const Module *module, const Module *library);
bool module_names_runtime(const Module *module); /* by the symbol versions that it asks for; likewise */
bool modules_include(const char *name_part);
/* Calls visit with the name of each loaded library until it returns true. The loader's lock is not held meanwhile. */
void modules_visit(bool (*visit)(const char *name, void *context), void *context);
void modules_after_fork(void);
int close_library(void *handle); /* the real dlclose */
void modules_forget_closed(void);

#endif
