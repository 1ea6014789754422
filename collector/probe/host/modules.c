#include "collector/probe/host/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/probe/host/imports.h"
#include "collector/probe/host/next.h"

/* Entries are only added, so readers need no lock. */
static Module modules[MOST_MODULES];
static _Atomic uint32_t nr_modules;
static SpinLock changing;
PER_THREAD Module *last_module;

typedef struct {
    uintptr_t address;
    Module found;
} ModuleSearch;

static void find_build_id(const struct dl_phdr_info *info, const ElfW(Phdr) * notes, Module *module)
{
    const size_t alignment = notes->p_align == 8 ? 8 : 4;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    const char *at = (const char *)(info->dlpi_addr + notes->p_vaddr), *end = at + notes->p_memsz;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        const char *content = at + ((sizeof *note + note->n_namesz + alignment - 1) & ~(alignment - 1));
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && note->n_descsz <= MOST_BUILD_ID_BYTES) {
            module->build_id = content;
            module->build_id_size = note->n_descsz;
        }
        at = content + ((note->n_descsz + alignment - 1) & ~(alignment - 1));
    }
}

static int match_address(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    ModuleSearch *search = context;
    uintptr_t low = UINTPTR_MAX, high = 0;
    /* The kernel leaves the gap before the loader's data free, 2 MiB on RHEL 8, and libraries may come to lie there. */
    const bool has_gap = strncmp(base_name(info->dlpi_name), "ld-", strlen("ld-")) == 0;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(has_gap && segment->p_flags & PF_W)) {
            low = start < low ? start : low;
            high = start + segment->p_memsz > high ? start + segment->p_memsz : high;
        }
    }
    if (search->address < low || search->address >= high)
        return 0;
    search->found.base = info->dlpi_addr;
    search->found.low = low;
    search->found.high = high;
    search->found.name = info->dlpi_name;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            find_build_id(info, segment, &search->found);
        else if (segment->p_type == PT_DYNAMIC) // NOLINTNEXTLINE(performance-no-int-to-ptr): as above
            search->found.dynamic_section = (const void *)(info->dlpi_addr + segment->p_vaddr);
    return 1;
}

static Module *find_known(uintptr_t address)
{
    for (uint32_t i = atomic_load(&nr_modules); i-- > 0;)
        if (module_covers(&modules[i], address))
            return &modules[i];
    return NULL;
}

Module *module_if_known(const void *address)
{
    return find_known((uintptr_t)address);
}

static uint64_t identity_of(const Module *module)
{
    return mix(mix(module->high - module->low, hash_of_text(module->name, strlen(module->name))),
               hash_of_text(module->build_id, module->build_id_size));
}

/* A plug-in that is opened again keeps its number, so that doing so for ever fills no table. */
static Module *add_module(const Module *found)
{
    const uint32_t count = atomic_load(&nr_modules);
    const uint64_t identity = identity_of(found);
    uint32_t index = 0;
    while (index < count && (modules[index].identity != identity || atomic_load(&modules[index].is_loaded)))
        index++;
    if (index == MOST_MODULES)
        return NULL;
    Module *module = &modules[index];
    module->base = found->base;
    module->low = found->low;
    module->high = found->high;
    module->name = found->name;
    module->dynamic_section = found->dynamic_section;
    module->build_id = found->build_id;
    module->build_id_size = found->build_id_size;
    module->identity = identity;
    module->number = index + 1;
    module->is_probe = found->name[0] && (uintptr_t)modules - found->low < found->high - found->low;
    atomic_store(&module->runtime, NULL);
    atomic_store(&module->is_loaded, true);
    if (index == count)
        atomic_store(&nr_modules, count + 1);
    return module;
}

Module *module_search(const void *address)
{
    if (!address)
        return NULL;
    Module *module = find_known((uintptr_t)address);
    ModuleSearch search = {.address = (uintptr_t)address};
    if (!module && dl_iterate_phdr(match_address, &search)) {
        spin_lock(&changing);
        module = find_known(search.address);
        module = module ? module : add_module(&search.found);
        spin_unlock(&changing);
    }
    if (module && !is_probe_or_runtime(module))
        last_module = module;
    return module;
}

static ssize_t read_mapped_path(const Module *module, char *path)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), start = module->low / page * page;
    ssize_t length = -1;
    char link[64];
    for (uintptr_t end = start + page; length < 0 && end < module->high + page && end < start + 4096 * page;
         end += page) {
        snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", (unsigned long)start, (unsigned long)end);
        length = readlink(link, path, PATH_MAX - 1);
    }
    return length;
}

/*
 * The loader's name may be relative to a folder that the program has left since, and the kernel's executable may be the
 * loader itself. The mapping knows better. Once the first thread has ended, /proc/self has no executable.
 */
static void find_path(const Module *module, char *path)
{
    const bool is_executable = !module->name[0];
    ssize_t length =
        (is_executable ? !getauxval(AT_BASE) : module->name[0] != '/') ? read_mapped_path(module, path) : -1;
    if (length < 0 && is_executable)
        length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    if (length < 0 && is_executable)
        length = readlink("/proc/thread-self/exe", path, PATH_MAX - 1);
    if (length >= 0)
        path[length] = '\0';
    else if (!realpath(module->name, path))
        snprintf(path, PATH_MAX, "%s", module->name);
}

RARE static void publish(Module *module, ProcessRecord *process)
{
    static char path[PATH_MAX]; /* under the lock, and off a worker's stack, which may be small */
    const int saved = errno;
    spin_lock(&changing);
    if (atomic_load(&module->published_in) != process) {
        find_path(module, path);
        ModuleRecord *record = process_allocate(process, sizeof *record + strlen(path) + 1);
        if (record) {
            struct stat status = {0};
            stat(path, &status);
            record->modified = nanoseconds_of(status.st_mtim);
            record->is_runtime = atomic_load(&module->is_runtime);
            record->is_executable = !module->name[0];
            record->build_id_size = module->build_id_size;
            if (module->build_id)
                memcpy(record->build_id, module->build_id, module->build_id_size);
            memcpy(record->path, path, strlen(path) + 1);
            atomic_store(&process->modules[module->number - 1], process_offset(process, record));
        }
        atomic_store(&module->published_in, process);
    }
    spin_unlock(&changing);
    errno = saved;
}

void module_publish(Module *module, ProcessRecord *process)
{
    if (module && atomic_load_explicit(&module->published_in, memory_order_relaxed) != process)
        publish(module, process);
}

Module *module_mark_runtime(const void *address)
{
    Module *module = module_at(address);
    if (module)
        atomic_store(&module->is_runtime, true);
    return module;
}

typedef struct {
    size_t remaining;
    char name[PATH_MAX];
} Pick;

static int pick_name(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    Pick *pick = context;
    if (pick->remaining-- > 0)
        return 0;
    snprintf(pick->name, sizeof pick->name, "%s", info->dlpi_name);
    return 1;
}

void modules_visit(bool (*visit)(const char *name, void *context), void *context)
{
    Pick pick;
    for (size_t i = 1; pick.remaining = i, dl_iterate_phdr(pick_name, &pick) && !visit(pick.name, context); i++) {
    }
}

static const void *table_of(const Module *module, long tag)
{
    return dynamic_table(module->dynamic_section, module->base, tag);
}

bool module_needs(const Module *module, const Module *library)
{
    const char *strings = table_of(module, DT_STRTAB);
    for (const ElfW(Dyn) *entry = module->dynamic_section; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(strings + entry->d_un.d_val, base_name(library->name)) == 0)
            return true;
    return false;
}

bool module_names_runtime(const Module *module)
{
    const char *strings = table_of(module, DT_STRTAB);
    for (const ElfW(Verneed) *file = table_of(module, DT_VERNEED); strings && file;
         file = file->vn_next ? (const void *)((const char *)file + file->vn_next) : NULL) {
        const char *version = strings + ((const ElfW(Vernaux) *)((const char *)file + file->vn_aux))->vna_name;
        if (strstr(version, "OMP_") || strstr(version, "OACC_") || strcmp(version, "VERSION") == 0)
            return true;
    }
    return false;
}

static int match_name(struct dl_phdr_info *info, size_t size, void *part)
{
    (void)size;
    return strstr(info->dlpi_name, part) != NULL;
}

bool modules_include(const char *name_part)
{
    return dl_iterate_phdr(match_name, (void *)name_part);
}

void modules_after_fork(void)
{
    spin_reset(&changing);
}

#ifndef LINKED_IN

int close_library(void *handle)
{
    return NEXT(dlclose)(handle);
}

/* Another library may be loaded where one was. */
void modules_forget_closed(void)
{
    for (uint32_t i = 0; i < atomic_load(&nr_modules); i++) {
        ModuleSearch search = {.address = modules[i].low};
        if (atomic_load(&modules[i].is_loaded) &&
            (!dl_iterate_phdr(match_address, &search) || identity_of(&search.found) != modules[i].identity))
            atomic_store(&modules[i].is_loaded, false);
    }
}

#endif
