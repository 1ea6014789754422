#include "collector/probe/openmp/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "collector/probe/openmp/events.h"

/* clang-format off */
static const char *const entry_names[NR_ENTRIES] = {
#define ENTRY(name) #name,
    ENTRIES
#undef ENTRY
};
/* clang-format on */

const Runtime *_Atomic initial_runtime;
static _Atomic bool starts_with_runtime;
static const Runtime *_Atomic newest_runtime;

bool has_initial_runtime(void)
{
    const int saved = errno;
    const bool has_one = dlsym(RTLD_NEXT, "GOMP_parallel") != NULL;
    dlerror();
    errno = saved;
    return has_one;
}

bool is_wrapped_entry(const char *name)
{
    EntryPoint entry = 0;
    while (entry < NR_ENTRIES && strcmp(entry_names[entry], name) != 0)
        entry++;
    return entry < NR_ENTRIES;
}

__attribute__((constructor)) static void look_for_initial_runtime(void)
{
    atomic_store(&starts_with_runtime, has_initial_runtime());
}

static void *look_up(void *scope, EntryPoint entry)
{
    /* libgomp has the lock routines in two versions, and before glibc 2.36 dlsym may give the old one. */
    const char *name = entry_names[entry];
    void *function = strstr(name, "_lock") ? dlvsym(scope, name, "OMP_3.0") : NULL;
    function = function ? function : dlsym(scope, name);
    const Module *module = function ? module_at(function) : NULL;
    return module && module->is_probe ? NULL : function;
}

/* All entries are resolved at once, by the master: a worker must not ask the loader while a constructor holds it. */
static bool fill_from(Runtime *runtime, void *scope)
{
    if (!look_up(scope, ENTRY_omp_get_thread_num) && !look_up(scope, ENTRY_omp_set_lock))
        return false;
    for (EntryPoint entry = 0; entry < NR_ENTRIES; entry++)
        if (!runtime->entries[entry])
            runtime->entries[entry] = look_up(scope, entry);
    return true;
}

static bool fill_from_library(const char *name, void *runtime)
{
    void *handle = name[0] ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const bool has_runtime = handle && fill_from(runtime, handle);
    if (handle)
        close_library(handle);
    return has_runtime;
}

RARE static Runtime *resolve(const Module *module)
{
    const int saved = errno;
    Runtime *runtime = allocate_private(sizeof *runtime);
    if (runtime) {
        const bool is_global = fill_from(runtime, RTLD_NEXT),
                   is_local = module && fill_from_library(module->name, runtime);
        if (!is_global && !is_local)
            modules_visit(fill_from_library, runtime);
        runtime->gomp_module = module_mark_runtime(runtime->entries[ENTRY_GOMP_parallel]);
        atomic_store(&newest_runtime, runtime);
    }
    dlerror();
    errno = saved;
    return runtime;
}

static bool is_served_by(const Module *module, const void *function)
{
    const Module *library = module_at(function);
    return library && (library == module || module_needs(module, library));
}

/*
 * A team may call into more libraries than its master has resolved. Mostly they are linked with the same runtime, or
 * with none, and then use that of the library that has brought them.
 */
RARE static const Runtime *share_or_resolve(const Module *module)
{
    const Runtime *newest = atomic_load(&newest_runtime);
    const bool can_share =
        module && newest && this_thread && (this_thread->depth || this_thread->nr_unrecorded) &&
        (is_served_by(module, newest->entries[ENTRY_GOMP_parallel]) ||
         is_served_by(module, newest->entries[ENTRY___kmpc_fork_call]) || !module_names_runtime(module));
    return can_share ? newest : resolve(module);
}

static const Runtime *runtime_of_module(Module *module)
{
    static const Runtime *_Atomic of_generated_code;
    const Runtime *_Atomic *known = module ? &module->runtime : &of_generated_code;
    const Runtime *runtime = atomic_load(known);
    if (!runtime || (runtime->gomp_module && !atomic_load(&runtime->gomp_module->is_loaded)))
        atomic_store(known, runtime = share_or_resolve(module));
    return runtime;
}

const Runtime *search_runtime(const void *code)
{
    if (atomic_load(&starts_with_runtime)) {
        const Runtime *runtime = resolve(NULL);
        atomic_store(&initial_runtime, runtime);
        return runtime;
    }
    /* After a tail call from an outlined function, the caller is the probe. */
    Module *module = module_at(code);
    const Member *member = this_thread ? innermost_member(this_thread) : NULL;
    if ((!module || module->is_probe) && member && member->team->runtime)
        return member->team->runtime;
    return runtime_of_module(module);
}

/* The first runtime lacks it, so the loader would have gone on to the caller's own. */
void *search_entry(EntryPoint entry, const void *code)
{
    Module *module = module_at(code);
    const Runtime *runtime = runtime_of_module(module);
    if (module && runtime && !runtime->entries[entry]) /* it shares one runtime, and has a second */
        atomic_store(&module->runtime, runtime = resolve(module));
    if (runtime && runtime->entries[entry])
        return runtime->entries[entry];
    dprintf(STDERR_FILENO, "aslcheck: the program calls %s, which none of its libraries has\n", entry_names[entry]);
    _exit(127);
}

void loop_describe_runtime_schedule(Thread *thread, const void *caller)
{
    enum { KIND_BITS = 0xff };
    unsigned kind = 0;
    int chunk_size = 0;
    REAL(omp_get_schedule, caller)(&kind, &chunk_size);
    kind &= KIND_BITS; /* omp_sched_t counts as Schedule does */
    loop_describe(thread, kind < NR_SCHEDULES ? kind : SCHEDULE_UNKNOWN, chunk_size);
}
