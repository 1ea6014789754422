#include "collector/probe/openmp/llvm/ompt_guest.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/probe/host/modules.h"

enum { MOST_OPEN_REGIONS = 1024, TASK_WORDS = 1 << 16 };

typedef ompt_start_tool_result_t *(*StartTool)(unsigned version, const char *runtime_version);

ompt_start_tool_result_t *guest;
ompt_callback_t guest_callbacks[NR_OMPT_EVENTS];

static ompt_function_lookup_t runtime_lookup;
static const ompt_callback_t *probe_callbacks;

/* A region's word is copied about, so it is found by the guest's value in it. A task's stays where it is. */
static struct {
    uint64_t guest_value;
    void *word;
} open_regions[MOST_OPEN_REGIONS];
static size_t nr_open_regions;
static SpinLock regions_changing;
static _Atomic uint64_t task_words[TASK_WORDS];

static ompt_start_tool_result_t *start_from(void *scope, unsigned version, const char *runtime_version)
{
    const StartTool start = (StartTool)dlsym(scope, "ompt_start_tool");
    const Module *module = start ? module_at((void *)start) : NULL;
    return start && !(module && module->is_probe) ? start(version, runtime_version) : NULL;
}

/* Looks where the runtime would have looked next. */
void guest_find(unsigned version, const char *runtime_version)
{
    guest = start_from(RTLD_NEXT, version, runtime_version);
    for (const char *rest = getenv("OMP_TOOL_LIBRARIES"); !guest && rest && *rest; rest += *rest == ':') {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, ":"), rest);
        rest += strcspn(rest, ":");
        void *library = name[0] ? dlopen(name, RTLD_LAZY) : NULL;
        guest = library ? start_from(library, version, runtime_version) : NULL;
    }
    dlerror();
}

static ompt_set_result_t set_guest_callback(ompt_callbacks_t event, ompt_callback_t callback)
{
    const bool is_shared = (unsigned)event < NR_OMPT_EVENTS && probe_callbacks[event];
    if (is_shared)
        guest_callbacks[event] = callback;
    return ((ompt_set_callback_t)runtime_lookup("ompt_set_callback"))(event,
                                                                      is_shared ? probe_callbacks[event] : callback);
}

static ompt_interface_fn_t look_up_for_guest(const char *name)
{
    return strcmp(name, "ompt_set_callback") == 0 ? (ompt_interface_fn_t)set_guest_callback : runtime_lookup(name);
}

void guest_initialise(ompt_function_lookup_t lookup, int device, const ompt_callback_t *own_callbacks)
{
    runtime_lookup = lookup;
    probe_callbacks = own_callbacks;
    if (!guest || guest->initialize(look_up_for_guest, device, &guest->tool_data))
        return;
    guest = NULL;
    for (ompt_callbacks_t event = 1; event <= ompt_callback_dispatch; event++)
        set_guest_callback(event, NULL);
}

void guest_finalise(void)
{
    if (guest && guest->finalize)
        guest->finalize(&guest->tool_data);
}

/* If the guest gives two open regions one value, the newest is likelier, and a wrong team only skews figures. */
static size_t find_region(uint64_t guest_value)
{
    size_t i = nr_open_regions;
    while (i > 0 && open_regions[i - 1].guest_value != guest_value)
        i--;
    return i ? i - 1 : nr_open_regions;
}

void set_region_word(ompt_data_t *region, void *word)
{
    if (!guest || !guest_callbacks[ompt_callback_parallel_begin]) {
        region->ptr = word;
        return;
    }
    spin_lock(&regions_changing);
    if (nr_open_regions < MOST_OPEN_REGIONS) {
        open_regions[nr_open_regions].guest_value = region->value;
        open_regions[nr_open_regions++].word = word;
    }
    spin_unlock(&regions_changing);
}

__attribute__((cold)) static void *word_beside_guest(const ompt_data_t *region, bool forgets)
{
    spin_lock(&regions_changing);
    const size_t i = find_region(region->value);
    void *word = i < nr_open_regions ? open_regions[i].word : NULL;
    if (forgets && i < nr_open_regions)
        memmove(&open_regions[i], &open_regions[i + 1], (--nr_open_regions - i) * sizeof *open_regions);
    spin_unlock(&regions_changing);
    return word;
}

static inline void *access_region_word(const ompt_data_t *region, bool forgets)
{
    return !region                                                  ? NULL
           : guest && guest_callbacks[ompt_callback_parallel_begin] ? word_beside_guest(region, forgets)
                                                                    : region->ptr;
}

void *region_word(const ompt_data_t *region)
{
    return access_region_word(region, false);
}

void *take_region_word(const ompt_data_t *region)
{
    return access_region_word(region, true);
}

/* Tasks that share an entry may be taken for each other's construct; their time is still work. */
static _Atomic uint64_t *entry_of(const ompt_data_t *task)
{
    return &task_words[((uintptr_t)task * 0x9e3779b97f4a7c15U >> 40) % TASK_WORDS];
}

void set_task_word(ompt_data_t *task, uint64_t word)
{
    if (guest)
        atomic_store_explicit(entry_of(task), word, memory_order_relaxed);
    else
        task->value = word;
}

uint64_t task_word(const ompt_data_t *task)
{
    return guest ? atomic_load_explicit(entry_of(task), memory_order_relaxed) : task->value;
}
