#include "collector/probe/mpi/wrappers/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/probe/host/imports.h"

/* An interpreter opens its MPI module locally, and then only that module's scope has the library. */
static void *find(void *scope, const char *name, const void *caller)
{
    const int saved = errno;
    void *found = dlsym(scope, name);
    Dl_info module;
    void *handle = !found && dladdr(caller, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle) {
        found = dlsym(handle, name);
        dlclose(handle);
    }
    dlerror();
    errno = saved;
    return found;
}

/* After a tail call, or through a foreign function interface, the caller is not the module that uses MPI. */
static void *find_in_known_libraries(const char *name)
{
    static const char *const libraries[] = {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12", "libmpi.so"};
    void *found = NULL;
    for (size_t i = 0; !found && i < sizeof libraries / sizeof *libraries; i++) {
        void *handle = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        found = handle ? dlsym(handle, name) : NULL;
        if (handle)
            dlclose(handle);
    }
    dlerror();
    return found;
}

static bool is_wrapper(const void *function)
{
    Dl_info own, other;
    return dladdr(function, &other) && dladdr((void *)find, &own) && own.dli_fbase == other.dli_fbase;
}

static void *find_anywhere(void *scope, const char *name, const void *caller)
{
    void *found = find(scope, name, caller);
    return found && !is_wrapper(found) ? found : find_in_known_libraries(name);
}

void *next_definition(const char *name, const void *caller)
{
    void *function = find_anywhere(RTLD_NEXT, name, caller);
    if (function)
        return function;
    dprintf(STDERR_FILENO, "aslcheck: the program calls %s, which none of its libraries has\n", name);
    _exit(127);
}

typedef struct {
    ImportedSymbol *items;
    size_t count;
} ImportList;

static void collect_weak_import(const ImportedSymbol *import, void *context)
{
    ImportList *list = context;
    if (!import->is_weak || !import->target || strncasecmp(import->name, "MPI", strlen("MPI")) != 0)
        return;
    ImportedSymbol *items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (items)
        (list->items = items)[list->count++] = *import;
}

void hide_what_library_lacks(const void *caller)
{
    const int saved = errno;
    ImportList weak = {0};
    imports_visit(collect_weak_import, &weak);
    for (const ImportedSymbol *import = weak.items; import && import < weak.items + weak.count; import++)
        if (is_wrapper(import->target) && !find_anywhere(RTLD_NEXT, import->name, caller))
            import_unbind(import);
    free(weak.items);
    errno = saved;
}

/* An executable may hold the copies of the library's objects that are in use, so the search begins there. */
#define FIND(place, name) ((place) = (__typeof__(place))find_anywhere(RTLD_DEFAULT, name, caller))

static Word word_of(uint32_t number)
{
    return (Word)(uintptr_t)number; // NOLINT(performance-no-int-to-ptr): MPICH's handles are numbers
}

static Word same_handle(int handle)
{
    return word_of((uint32_t)handle);
}

static bool describe_open_mpi(Library *library, const void *caller)
{
    library->has_pointer_handles = true;
    library->no_process = -2;
    library->status_size = 24;
    return FIND(library->world, "ompi_mpi_comm_world") && FIND(library->no_comm, "ompi_mpi_comm_null") &&
           FIND(library->byte, "ompi_mpi_byte") && FIND(library->no_type, "ompi_mpi_datatype_null") &&
           FIND(library->type_from_fortran, "PMPI_Type_f2c") && FIND(library->comm_from_fortran, "PMPI_Comm_f2c");
}

static bool describe_mpich(Library *library)
{
    library->no_process = -1;
    library->status_size = 20;
    library->source_index = 2;
    library->world = word_of(0x44000000);
    library->no_comm = word_of(0x04000000);
    library->byte = word_of(0x4c00010d);
    library->no_type = word_of(0x0c000000);
    library->ignored_status = word_of(1);
    library->type_from_fortran = library->comm_from_fortran = same_handle;
    return true;
}

static bool describe(Library *library, const void *caller)
{
    static char version[8192 + 1]; /* the most that any of them writes */
    int (*get_version)(char *, int *) = NULL, length = 0;
    Dl_info module;
    /* Both also come in builds for the standard binary interface, whose constants are others. */
    if (!FIND(get_version, "PMPI_Get_library_version") || !dladdr((void *)get_version, &module) ||
        strstr(module.dli_fname, "_abi.so") || get_version(version, &length) != 0)
        return false;
    static const char *const ignored[] = {"MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE", "MPI_F08_STATUS_IGNORE",
                                          "MPI_F08_STATUSES_IGNORE"};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        FIND(library->ignored_in_fortran[i], ignored[i]);
    const bool is_mpich = strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI");
    return (strstr(version, "Open MPI") ? describe_open_mpi(library, caller) : is_mpich && describe_mpich(library)) &&
           FIND(library->type_size, "PMPI_Type_size_x") && FIND(library->type_extent, "PMPI_Type_get_extent_x") &&
           FIND(library->type_true_extent, "PMPI_Type_get_true_extent_x") &&
           FIND(library->comm_size, "PMPI_Comm_size") && FIND(library->comm_rank, "PMPI_Comm_rank") &&
           FIND(library->is_intercomm, "PMPI_Comm_test_inter") && FIND(library->comm_group, "PMPI_Comm_group") &&
           FIND(library->translate_ranks, "PMPI_Group_translate_ranks") &&
           FIND(library->group_free, "PMPI_Group_free") && FIND(library->elements_in, "PMPI_Get_elements_x");
}

const Library *library_of(const void *caller)
{
    static pthread_mutex_t describing = PTHREAD_MUTEX_INITIALIZER;
    static Library library;
    static _Atomic enum { UNTRIED, KNOWN, UNKNOWN } state;
    if (state == UNTRIED) {
        pthread_mutex_lock(&describing);
        if (state == UNTRIED)
            state = describe(&library, caller) ? KNOWN : UNKNOWN;
        pthread_mutex_unlock(&describing);
    }
    return state == KNOWN ? &library : NULL;
}
