#include "collector/probe/unseen_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <link.h>

#include "collector/probe/core/observers.h"
#include "collector/probe/host/imports.h"
#include "collector/probe/openmp/runtime.h"

/* clang-format off */
/* libgomp's entry points that need no wrapper, after "GOMP_". */
static const char *const PLAIN_ENTRIES[] = {
    "alloc", "free", "cancel", "cancellation_point", "doacross_*post", "error", "warning", "interop", "offload_*", "PLUGIN_*",
    "scope_*", "single_end", "*masked_*", "*_static_worksharing*", "target", "target_*", "teams", "teams4",
    "taskgroup_start", "*task*_reduction_*", "taskwait_depend_nowait", "taskyield", NULL};

/* MPI's functions that wait for no other rank, after "MPI_" or "MPIX_", in any letter case and with Fortran's endings. */
static const char *const LOCAL_FUNCTIONS[] = {
    "abi_*", "abort*", "add_error_*", "address*", "aint_*", "alloc_mem*", "cancel*", "cart_*", "cartdim_*", "comm_ack_*",
    "comm_compare*", "comm_failure_*", "comm_group*", "comm_is_*", "comm_rank*", "comm_remote_*", "comm_revoke*", "comm_size*",
    "comm_test_*", "delete_error_*", "dims_create*", "dist_graph_neighbors*", "error_*", "f_sync_reg*", "finalized*", "free_mem*", "get_*",
    "gpu_*", "graph_*", "graphdims_*", "grequest_*", "group_*", "info_*", "initialized*", "is_*", "op_*", "pack*", "pcontrol*",
    "query_*", "reduce_local*", "register_datarep*", "remove_error_*", "request_free*", "session_*", "sizeof*", "status_*", "t_*",
    "test_cancelled*", "topo_test*", "type_*", "unpack*", "win_detach*", "win_shared_query*", "win_sync*", "wtick*", "wtime*",
    "*_get_*", "*_set_name*", "*attach*", "*attr*", "*errhandler*", "*keyval*", "*_fn*", "*_c2f*", "*_f2c*", "*_toint",
    "*_fromint", NULL};
/* clang-format on */

static _Atomic bool imports_teams;

static bool matches_one(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool is_part_of_mpi(const char *module)
{
    static const char *const names[] = {"libmpi.*",   "libmpi_*", "libmpich*", "libmpif*",
                                        "libmpicxx*", "libmca_*", "mca_*",     NULL};
    return matches_one(base_name(module), names);
}

static void check_gomp_import(const ImportedSymbol *import)
{
    const Module *library = module_at(import->target);
    if (!is_wrapped_entry(import->name) && !matches_one(import->name + strlen("GOMP_"), PLAIN_ENTRIES))
        process_note_obstacle(OBSTACLE_GOMP_ENTRY, import->name);
    else if (is_wrapped_entry(import->name) && library && !library->is_probe)
        process_note_obstacle(OBSTACLE_BYPASS,
                              import->module[0] ? base_name(import->module) : program_invocation_short_name);
}

/* What is bound to the library itself has no wrapper. */
static void check_mpi_import(const ImportedSymbol *import)
{
    const Module *library = module_at(import->target);
    if (library && is_part_of_mpi(library->name) && !is_part_of_mpi(import->module) &&
        !matches_one(strchr(import->name, '_') + 1, LOCAL_FUNCTIONS))
        process_note_obstacle(OBSTACLE_MPI_FUNCTION, import->name);
}

static void check_import(const ImportedSymbol *import, void *context)
{
    const bool *has_mpi = context;
    if (strncmp(import->name, "GOMP_parallel", strlen("GOMP_parallel")) == 0 ||
        strcmp(import->name, "__kmpc_fork_call") == 0)
        imports_teams = true;
    if (strncmp(import->name, "GOMP_", strlen("GOMP_")) == 0)
        check_gomp_import(import);
    else if (*has_mpi && (strncasecmp(import->name, "MPI_", strlen("MPI_")) == 0 ||
                          strncasecmp(import->name, "MPIX_", strlen("MPIX_")) == 0))
        check_mpi_import(import);
}

static void check_imports(void)
{
    const ProcessRecord *process = process_if_attached();
    bool has_mpi = process && process->nr_ranks;
    if (has_mpi || modules_include("omp"))
        imports_visit(check_import, &has_mpi);
}

void note_unseen_calls(ProcessRecord *process)
{
    check_imports();
    if (imports_teams)
        process_flag(process, PROCESS_IMPORTS_TEAMS);
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_subs;
    return 1;
}

static unsigned long long count_unloads(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_unloads, &count);
    return count;
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = module->dlpi_adds;
    return 1;
}

/* A library may be gone by the end, so it is looked at now, unless nothing has been loaded since the last look. */
EXPORTED int dlclose(void *handle)
{
    static _Atomic unsigned long long nr_checked_loads;
    int saved = errno;
    unsigned long long nr_loads = 0;
    dl_iterate_phdr(count_loads, &nr_loads);
    if (process_settings()->launcher && atomic_exchange(&nr_checked_loads, nr_loads) != nr_loads)
        check_imports();
    errno = saved;
    const unsigned long long nr_unloads = count_unloads();
    const int result = close_library(handle);
    saved = errno;
    modules_forget_closed();
    if (count_unloads() != nr_unloads)
        observers_after_unload();
    errno = saved;
    return result;
}
